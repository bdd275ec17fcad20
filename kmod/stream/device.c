// SPDX-License-Identifier: GPL-2.0-only
/* The device's file operations: checks privilege, and copies the ioctls' arguments. */
#include <linux/fs.h>
#include <linux/memcontrol.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/arguments.h"
#include "core/memlock.h"
#include "core/wakeup.h"
#include "core/watch.h"
#include "counters/counters.h"
#include "event/file.h"
#include "proto/ioctl.h"
#include "proto/registry.h"
#include "proto/subscribe.h"
#include "sources/features.h"
#include "stream/config.h"
#include "stream/control.h"
#include "stream/device.h"
#include "stream/open_event.h"
#include "stream/policy.h"
#include "stream/read.h"

/* The sizes that the structures had when they were new. */
#define INFO_MIN_SIZE	      offsetofend(struct perfmirror_info, max_tasks)
#define SETUP_MIN_SIZE	      offsetofend(struct perfmirror_config, time_offset)
#define TARGET_MIN_SIZE	      offsetofend(struct perfmirror_target, id)
#define IDS_MIN_SIZE	      offsetofend(struct perfmirror_ids, ids)
#define STATS_MIN_SIZE	      offsetofend(struct perfmirror_stats, lost)
#define PROTO_LIST_MIN_SIZE   offsetofend(struct perfmirror_proto_list, type_size)
#define PROTO_ENABLE_MIN_SIZE offsetofend(struct perfmirror_proto_enable, name)
#define CLAIM_LIST_MIN_SIZE   offsetofend(struct perfmirror_claim_list, claim)
#define EVENT_STATS_MIN_SIZE  offsetofend(struct perfmirror_event_stats, nr_cpus_lacking)

struct mirror_file {
	/* Those of the task that opened the device. */
	struct pid_namespace *pid_ns;
	struct mem_cgroup *memcg;
	/* Guards the setting of @stream, which never changes afterwards. */
	struct mutex configure_lock;
	struct mirror_stream *stream;
	/* Not in the stream, as poll() can start to wait before there is one. */
	wait_queue_head_t readers;
};

static unsigned int max_streams = 256;
module_param(max_streams, uint, 0644);
MODULE_PARM_DESC(max_streams, "Most streams that can be open at once");

static atomic_t nr_open;

static struct mirror_stream *stream_of(const struct file *file)
{
	struct mirror_file *open = file->private_data;

	/* Pairs with the release in create_stream(). */
	return smp_load_acquire(&open->stream);
}

static noinline int get_event(struct mirror_event_settings *settings,
			      const struct perfmirror_config_event __user *user, u32 event,
			      struct perfmirror_refusal *refusal)
{
	struct perfmirror_config_event entry;
	struct mirror_attr attr;
	int err;

	if (copy_from_user(&entry, user, sizeof(entry)))
		return -EFAULT;
	if (entry.flags & ~(u64)PERFMIRROR_EVENT_F_MEMBER)
		return mirror_refuse(-EINVAL, refusal, event, "flags", "has the unknown bits %#llx",
				     entry.flags & ~(u64)PERFMIRROR_EVENT_F_MEMBER);
	settings->is_member = entry.flags & PERFMIRROR_EVENT_F_MEMBER;
	err = mirror_claims_get_attr(&attr, entry.attr, PERFMIRROR_CLAIM_F_SAMPLING, event,
				     refusal);
	if (err)
		return err;
	settings->attr = attr.stock;
	settings->asked = attr.asked;
	return 0;
}

static int get_events(struct mirror_settings *settings, const struct perfmirror_config *config,
		      struct perfmirror_refusal *refusal)
{
	const struct perfmirror_config_event __user *user = u64_to_user_ptr(config->events);
	struct mirror_event_settings *events;
	unsigned int i;
	int err = 0;

	if (config->nr_events > PERFMIRROR_MAX_EVENTS)
		return mirror_refuse(-ERANGE, refusal, PERFMIRROR_NO_EVENT, "nr_events",
				     "is %u, above the limit of %d", config->nr_events,
				     PERFMIRROR_MAX_EVENTS);
	if (!config->nr_events && config->events)
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "events",
				     "needs nr_events");
	if (!config->nr_events)
		return 0;

	events = kvcalloc(config->nr_events, sizeof(*events), GFP_KERNEL_ACCOUNT);
	if (!events)
		return -ENOMEM;
	for (i = 0; i < config->nr_events && !err; i++)
		err = get_event(&events[i], &user[i], i + 1, refusal);
	err = err ?: mirror_settings_add_events(settings, events, config->nr_events, refusal);
	if (err)
		kvfree(events);
	return err;
}

static int ioctl_info(void __user *user)
{
	struct perfmirror_info info = {
		.abi_version = PERFMIRROR_ABI_VERSION,
		.record_version = PERFMIRROR_RECORD_VERSION,
		.nr_cpus = nr_cpu_ids,
		.features = mirror_features(),
		.max_ring_size = mirror_max_ring_size(),
		.max_streams = READ_ONCE(max_streams),
		.max_tasks = READ_ONCE(mirror_max_tasks),
	};
	const long lockable = mirror_memlock_largest_ring(info.max_ring_size);

	if (lockable < 0)
		return lockable;
	info.lockable_ring_size = lockable;
	return mirror_put_struct(user, &info, sizeof(info), INFO_MIN_SIZE);
}

static int create_stream(struct mirror_file *open, struct mirror_settings *settings,
			 struct perfmirror_refusal *refusal)
{
	struct mirror_stream *stream;
	struct mem_cgroup *old_memcg;

	lockdep_assert_held(&open->configure_lock);

	if (open->stream)
		return -EBUSY;

	old_memcg = set_active_memcg(open->memcg);
	stream = mirror_stream_create(settings, open->pid_ns, open->memcg, &open->readers, refusal);
	set_active_memcg(old_memcg);
	if (stream == ERR_PTR(-EPERM) && !refusal->message[0])
		return mirror_policy_refuse_rings(settings->ring_size, refusal);
	if (IS_ERR(stream))
		return PTR_ERR(stream);

	/* Pairs with the acquire in stream_of(). */
	smp_store_release(&open->stream, stream);
	/* With a WALL_CLOCK the stream is ready already, and epoll may be waiting. */
	wake_up_interruptible_all(&open->readers);
	return 0;
}

static noinline int get_settings(struct mirror_settings *settings, struct file *file,
				 const struct perfmirror_config *config,
				 struct perfmirror_refusal *refusal)
{
	struct mirror_attr attr;
	const int err = mirror_claims_get_attr(&attr, config->attr, PERFMIRROR_CLAIM_F_TRACKING, 0,
					       refusal);

	if (err)
		return err;
	return stream_of(file) ? -EBUSY : mirror_settings_init(settings, config, &attr, refusal);
}

static int configure(struct file *file, const struct perfmirror_config *config,
		     struct perfmirror_refusal *refusal)
{
	struct mirror_file *open = file->private_data;
	struct mirror_settings settings;
	int err;

	err = get_settings(&settings, file, config, refusal);
	err = err ?: get_events(&settings, config, refusal);
	if (err)
		return err;

	err = mirror_settings_add_cpus(&settings, u64_to_user_ptr(config->cpus), config->cpus_size,
				       refusal);
	err = err ?: mirror_policy_check_settings(&settings, refusal);
	err = err ?: mutex_lock_killable(&open->configure_lock);
	if (!err) {
		err = create_stream(open, &settings, refusal);
		mutex_unlock(&open->configure_lock);
	}
	mirror_settings_free(&settings);
	return err;
}

static int ioctl_configure(struct file *file, const void __user *user)
{
	struct perfmirror_refusal refusal = { .event = PERFMIRROR_NO_EVENT };
	struct perfmirror_config config;
	int err;

	err = mirror_get_struct(&config, sizeof(config), user, SETUP_MIN_SIZE);
	if (err)
		return err;
	err = configure(file, &config, &refusal);
	return err ? mirror_put_refusal(config.refusal, &refusal, err) : 0;
}

/* Counts the id in @count, and stores it if there is room. */
static int put_id(const struct mirror_stream *stream, const struct perfmirror_ids *ids,
		  unsigned int *count, unsigned int event, unsigned int cpu)
{
	struct perfmirror_id __user *entries = u64_to_user_ptr(ids->ids);
	const unsigned int index = (*count)++;
	const struct perfmirror_id id = {
		.id = mirror_stream_id(stream, event, cpu),
		.cpu = cpu < nr_cpu_ids ? cpu : PERFMIRROR_NO_CPU,
		.event = event,
	};

	return index < ids->nr && copy_to_user(&entries[index], &id, sizeof(id)) ? -EFAULT : 0;
}

static int ioctl_ids(const struct mirror_stream *stream, struct perfmirror_ids __user *user)
{
	unsigned int event, nr, count = 0;
	struct perfmirror_ids ids;
	int err;

	err = mirror_get_struct(&ids, sizeof(ids), user, IDS_MIN_SIZE);
	for (event = 0; event <= stream->settings.nr_events; event++) {
		for_each_possible_cpu(nr)
			err = err ?: put_id(stream, &ids, &count, event, nr);
		if (!event)
			err = err ?: put_id(stream, &ids, &count, event, nr_cpu_ids);
	}
	return err ?: put_user(count, &user->nr);
}

static int ioctl_stats(struct mirror_stream *stream, void __user *user)
{
	struct perfmirror_stats *stats = kzalloc(sizeof(*stats), GFP_KERNEL);
	int err;

	if (!stats)
		return -ENOMEM;
	mirror_stream_stats(stream, stats);
	err = mirror_put_struct(user, stats, sizeof(*stats), STATS_MIN_SIZE);
	kfree(stats);
	return err;
}

static int ioctl_event_stats(struct mirror_stream *stream, void __user *user)
{
	struct perfmirror_event_stats stats;
	int err;

	err = mirror_get_struct(&stats, sizeof(stats), user, EVENT_STATS_MIN_SIZE);
	if (err)
		return err;
	if (!stats.event || stats.event > stream->settings.nr_events)
		return -ENOENT;
	err = mirror_counters_stats(stream->counters,
				    array_index_nospec(stats.event - 1, stream->settings.nr_events),
				    &stats);
	return err ?: mirror_put_struct(user, &stats, sizeof(stats), EVENT_STATS_MIN_SIZE);
}

static int ioctl_proto_list(struct perfmirror_proto_list __user *user)
{
	struct perfmirror_proto_type *description;
	struct perfmirror_proto_list list;
	size_t size;
	int err;

	err = mirror_get_struct(&list, sizeof(list), user, PROTO_LIST_MIN_SIZE);
	if (err)
		return err;
	description = mirror_prototype_describe(&list);
	if (IS_ERR(description))
		return PTR_ERR(description);

	size = struct_size(description, fields, description->nr_fields);
	if (size > list.type_size)
		err = -EMSGSIZE;
	else if (copy_to_user(u64_to_user_ptr(list.type), description, size))
		err = -EFAULT;
	else if (copy_to_user(user, &list, min_t(size_t, list.size, sizeof(list))))
		err = -EFAULT;
	kfree(description);
	return err;
}

static int ioctl_claim_list(void __user *user)
{
	struct perfmirror_claim_list list;
	int err = mirror_get_struct(&list, sizeof(list), user, CLAIM_LIST_MIN_SIZE);

	if (!err)
		err = mirror_claims_next(&list);
	return err ?: mirror_put_struct(user, &list, sizeof(list), CLAIM_LIST_MIN_SIZE);
}

static int ioctl_proto_enable(struct mirror_stream *stream, const void __user *user)
{
	struct perfmirror_proto_enable enable;
	int err = mirror_get_struct(&enable, sizeof(enable), user, PROTO_ENABLE_MIN_SIZE);

	if (err)
		return err;
	if (enable.flags & ~PERFMIRROR_PROTO_F_DESCRIBE ||
	    !memchr(enable.name, 0, sizeof(enable.name)))
		return -EINVAL;
	err = mirror_policy_check_prototypes() ?: mutex_lock_killable(&stream->control_lock);
	if (err)
		return err;
	err = mirror_prototype_subscribe(stream, enable.name,
					 enable.flags & PERFMIRROR_PROTO_F_DESCRIBE);
	mutex_unlock(&stream->control_lock);
	return err;
}

static int control_locked(struct mirror_stream *stream, unsigned int command, unsigned long flags,
			  const struct perfmirror_target *target)
{
	int err;

	switch (command) {
	case PERFMIRROR_IOC_HOOK:
		err = mirror_policy_check_target(&stream->settings, target);
		if (err)
			return err;
		return mirror_stream_hook(stream, target);
	case PERFMIRROR_IOC_UNHOOK:
		return mirror_stream_unhook(stream, target);
	case PERFMIRROR_IOC_ENABLE:
		return flags ? -EINVAL : mirror_stream_enable(stream);
	case PERFMIRROR_IOC_DISABLE:
		return flags ? -EINVAL : mirror_stream_disable(stream);
	case PERFMIRROR_IOC_SNAPSHOT:
		return flags ? -EINVAL : mirror_stream_snapshot(stream);
	case PERFMIRROR_IOC_PAUSE_SAMPLES:
		return flags > 1 ? -EINVAL : mirror_stream_pause_samples(stream, flags);
	case PERFMIRROR_IOC_STOP:
		if (flags & ~(unsigned long)PERFMIRROR_STOP_ABANDON)
			return -EINVAL;
		mirror_stream_stop(stream, flags);
		return 0;
	default:
		return -ENOTTY;
	}
}

static int ioctl_control(struct mirror_stream *stream, unsigned int command, unsigned long arg)
{
	struct perfmirror_target target = {};
	int err;

	/* Copy before taking the lock, as a page fault can block for ever. */
	if (command == PERFMIRROR_IOC_HOOK || command == PERFMIRROR_IOC_UNHOOK) {
		err = mirror_get_struct(&target, sizeof(target), (void __user *)arg,
					TARGET_MIN_SIZE);
		if (err)
			return err;
	}

	if (mutex_lock_killable(&stream->control_lock))
		return -EINTR;
	err = control_locked(stream, command, arg, &target);
	mutex_unlock(&stream->control_lock);
	return err;
}

static long mirror_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct mirror_stream *stream = stream_of(file);
	void __user *user = (void __user *)arg;
	int err;

	if (command < PERFMIRROR_IOC_INFO || command > PERFMIRROR_IOC_PAUSE_SAMPLES)
		return stream ? mirror_claimed_ioctl(stream, command, arg) : -ENOTTY;
	if (command == PERFMIRROR_IOC_CLAIM_LIST)
		return ioctl_claim_list(user);
	/* A descriptor can be handed on, so the opener's privilege is not enough. */
	if (command == PERFMIRROR_IOC_CONFIGURE || command == PERFMIRROR_IOC_HOOK ||
	    command == PERFMIRROR_IOC_PROTO_ENABLE ||
	    (command >= PERFMIRROR_IOC_COUNTER_ATTR && command <= PERFMIRROR_IOC_EVENT_COUNTER)) {
		err = mirror_policy_check_caller();
		if (err)
			return err;
	}

	switch (command) {
	case PERFMIRROR_IOC_INFO:
		return ioctl_info(user);
	case PERFMIRROR_IOC_CONFIGURE:
		return ioctl_configure(file, user);
	case PERFMIRROR_IOC_PROTO_LIST:
		return ioctl_proto_list(user);
	case PERFMIRROR_IOC_COUNTER_ATTR:
		return mirror_ioctl_counter_attr(user);
	case PERFMIRROR_IOC_EVENT_OPEN:
		return mirror_ioctl_event_open(user);
	case PERFMIRROR_IOC_EVENT_COUNTER:
		return mirror_event_install_counter(arg);
	}
	if (!stream)
		return -EBADFD;

	switch (command) {
	case PERFMIRROR_IOC_PROTO_ENABLE:
		return ioctl_proto_enable(stream, user);
	case PERFMIRROR_IOC_PROTO_STATS:
		return mirror_ioctl_proto_stats(stream, user);
	case PERFMIRROR_IOC_IDS:
		return ioctl_ids(stream, user);
	case PERFMIRROR_IOC_STATS:
		return ioctl_stats(stream, user);
	case PERFMIRROR_IOC_EVENT_STATS:
		return ioctl_event_stats(stream, user);
	case PERFMIRROR_IOC_FLUSH:
		if (arg)
			return -EINVAL;
		mirror_wakeup_now(stream);
		return 0;
	default:
		return ioctl_control(stream, command, arg);
	}
}

static ssize_t mirror_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct mirror_stream *stream = stream_of(iocb->ki_filp);
	enum mirror_read_mode mode = MIRROR_READ_WAIT;

	if (!stream)
		return -EBADFD;

	/* io_uring keeps to the watermark, or it would take the records one by one. */
	if (iocb->ki_filp->f_flags & O_NONBLOCK)
		mode = MIRROR_READ_NOW;
	else if (iocb->ki_flags & IOCB_NOWAIT)
		mode = MIRROR_READ_IF_READY;
	return mirror_read(stream, to, mode);
}

static __poll_t mirror_poll(struct file *file, poll_table *table)
{
	struct mirror_file *open = file->private_data;
	struct mirror_stream *stream;

	poll_wait(file, &open->readers, table);
	stream = stream_of(file);
	return stream ? mirror_read_poll(stream) : EPOLLERR;
}

static int mirror_open(struct inode *inode, struct file *file)
{
	struct mirror_file *open;
	int err;

	err = mirror_policy_check_caller();
	if (err)
		return err;

	open = kzalloc(sizeof(*open), GFP_KERNEL_ACCOUNT);
	if (!open)
		return -ENOMEM;
	if (atomic_inc_return(&nr_open) > READ_ONCE(max_streams)) {
		atomic_dec(&nr_open);
		kfree(open);
		return -EUSERS;
	}

	open->pid_ns = get_pid_ns(task_active_pid_ns(current));
	open->memcg = get_mem_cgroup_from_mm(current->mm);
	mutex_init(&open->configure_lock);
	init_waitqueue_head(&open->readers);
	file->private_data = open;
	file->f_mode |= FMODE_NOWAIT;
	return stream_open(inode, file);
}

static int mirror_release(struct inode *inode, struct file *file)
{
	struct mirror_file *open = file->private_data;

	if (open->stream)
		mirror_stream_destroy(open->stream);
	mem_cgroup_put(open->memcg);
	put_pid_ns(open->pid_ns);
	kfree(open);
	atomic_dec(&nr_open);
	return 0;
}

static const struct file_operations mirror_fops = {
	.owner = THIS_MODULE,
	.open = mirror_open,
	.release = mirror_release,
	.read_iter = mirror_read_iter,
	.poll = mirror_poll,
	.unlocked_ioctl = mirror_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

struct miscdevice mirror_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "perfmirror",
	.fops = &mirror_fops,
	.mode = 0600,
};
