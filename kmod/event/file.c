// SPDX-License-Identifier: GPL-2.0-only
/* What concerns the ring is done here, and all else by the file of the event's counter. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "event/counter_attr.h"
#include "event/file.h"
#include "event/lifetime.h"
#include "event/ring_mapping.h"
#include "proto/claims.h"
#include "proto/ioctl.h"
#include "record/site.h"

static const struct file_operations event_fops;

/* Returns a reference, or NULL unless @fd is an event's. */
static struct file *get_event_file(unsigned int fd)
{
	struct file *file = fget(fd);

	if (!file || file->f_op == &event_fops)
		return file;
	fput(file);
	return NULL;
}

static struct file *counter_file_of(const struct file *file)
{
	const struct mirror_event *event = file->private_data;

	return event->counter_file;
}

/* perf has stored @used bytes of values in @buffer, which has room for @size. */
static ssize_t add_words(struct mirror_event *event, char __user *buffer, size_t used, size_t size)
{
	const struct mirror_value_words words = mirror_value_words(&event->stream, &event->sampling,
								   used);
	ssize_t result = used + words.added_size;
	u64 *values;

	if (!words.added_size)
		return used;
	if (result > size)
		return -ENOSPC;
	values = kvzalloc(result, GFP_KERNEL);
	if (!values)
		return -ENOMEM;
	if (copy_from_user(values, buffer, used)) {
		result = -EFAULT;
	} else {
		preempt_disable();
		mirror_add_value_words(values, &words, event->counter);
		preempt_enable();
		if (copy_to_user(buffer, values, result))
			result = -EFAULT;
	}
	kvfree(values);
	return result;
}

static ssize_t event_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct mirror_event *event = file->private_data;
	const ssize_t used = event->counter_file->f_op->read(event->counter_file, buffer, size,
							     position);

	return used > 0 && mirror_has_prototypes(&event->stream) ?
		       add_words(event, buffer, used, size) :
		       used;
}

/* No task is left that has the counter or a copy of it. */
static bool has_hung_up(struct perf_event *counter)
{
	bool no_heirs;

	if (READ_ONCE(counter->state) > PERF_EVENT_STATE_EXIT)
		return false;
	mutex_lock(&counter->child_mutex);
	no_heirs = list_empty(&counter->child_list);
	mutex_unlock(&counter->child_mutex);
	return no_heirs;
}

static __poll_t event_poll(struct file *file, poll_table *table)
{
	struct mirror_event *event = file->private_data;
	struct mirror_mapped_ring *ring;
	__poll_t ready = EPOLLHUP;

	poll_wait(file, &event->user.pollers, table);
	if (vfs_poll(event->counter_file, NULL) & EPOLLERR)
		return EPOLLERR;
	if (has_hung_up(event->counter))
		return EPOLLHUP;

	rcu_read_lock();
	ring = rcu_dereference(event->ring);
	if (ring)
		ready = (__force __poll_t)atomic_xchg(&ring->poll, 0);
	rcu_read_unlock();
	return ready;
}

static int set_output(struct mirror_event *event, unsigned long fd)
{
	struct file *output;
	int err;

	if (fd == -1UL)
		return mirror_event_set_output(event, NULL);
	output = get_event_file(fd);
	if (!output)
		return -EBADF;
	err = mirror_event_set_output(event, output->private_data);
	fput(output);
	return err;
}

typedef long ioctl_function(struct file *file, unsigned int command, unsigned long arg);

/* The command has the size of a pointer in it, which is smaller for a 32-bit task. */
static bool modifies_attr(unsigned int command)
{
	return !((command ^ PERF_EVENT_IOC_MODIFY_ATTRIBUTES) & ~IOCSIZE_MASK);
}

/*
 * perf wants the counter's attr with the changes in it, and takes that only from user
 * memory. The program's own may be read-only, or in use by another thread.
 */
static long modify_attr(struct mirror_event *event, unsigned int command, unsigned long arg,
			ioctl_function *of_counter)
{
	struct mirror_attr attr;
	unsigned long page;
	long err;

	/* perf has its own answer to these. */
	if (mirror_claims_get_attr(&attr, arg, PERFMIRROR_CLAIM_F_BOTH, 0, NULL) ||
	    !mirror_attr_has_same_records(&attr.stock, &event->stream.settings.attr))
		return of_counter(event->counter_file, command, arg);

	mirror_attr_for_counter(&attr.stock);
	page = vm_mmap(NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, 0);
	if (IS_ERR_VALUE(page))
		return page;
	if (copy_to_user((void __user *)page, &attr.stock, sizeof(attr.stock)))
		err = -EFAULT;
	else
		err = of_counter(event->counter_file, command, page);
	vm_munmap(page, PAGE_SIZE);
	return err;
}

static long do_ioctl(struct file *file, unsigned int command, unsigned long arg,
		     ioctl_function *of_counter)
{
	struct mirror_event *event = file->private_data;
	const long result = mirror_claimed_ioctl(&event->stream, command, arg);

	if (result != -ENOIOCTLCMD)
		return result;
	if (modifies_attr(command))
		return modify_attr(event, command, arg, of_counter);
	switch (command) {
	case PERF_EVENT_IOC_SET_OUTPUT:
		return set_output(event, arg);
	case PERF_EVENT_IOC_PAUSE_OUTPUT:
		return mirror_event_pause_output(event, arg);
	case PERFMIRROR_IOC_PROTO_STATS:
		return mirror_ioctl_proto_stats(&event->stream, (void __user *)arg);
	default:
		return of_counter(event->counter_file, command, arg);
	}
}

static long event_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	return do_ioctl(file, command, arg, counter_file_of(file)->f_op->unlocked_ioctl);
}

static long event_compat_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	return do_ioctl(file, command, arg, counter_file_of(file)->f_op->compat_ioctl);
}

/* A program reads a hardware counter by its control page alone, which only perf can keep. */
static bool is_for_reading_pmu(struct mirror_event *event, struct vm_area_struct *vma)
{
	return vma_pages(vma) == 1 && !event->is_tracking && !is_sampling_event(event->counter) &&
	       !is_software_event(event->counter) && !rcu_access_pointer(event->ring);
}

static int event_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct mirror_event *event = file->private_data;
	struct file *counter_file = event->counter_file;

	if (!is_for_reading_pmu(event, vma))
		return mirror_event_mmap(event, vma);
	vma_set_file(vma, counter_file);
	return counter_file->f_op->mmap(counter_file, vma);
}

/* On the counter's list, so that perf itself signals its overflows. */
static int event_fasync(int fd, struct file *file, int on)
{
	struct mirror_event *event = file->private_data;

	return min(fasync_helper(fd, file, on, event->user.signal_owners), 0);
}

/* A mapping holds the file, so there is none. */
static int event_release(struct inode *inode, struct file *file)
{
	mirror_event_set_output(file->private_data, NULL);
	mirror_event_destroy(file->private_data);
	return 0;
}

static const struct file_operations event_fops = {
	.owner = THIS_MODULE,
	.release = event_release,
	.read = event_read,
	.poll = event_poll,
	.unlocked_ioctl = event_ioctl,
	.compat_ioctl = event_compat_ioctl,
	.mmap = event_mmap,
	.fasync = event_fasync,
};

/* Returns a new descriptor, which owns @event, or an error. */
int mirror_event_install(struct mirror_event *event)
{
	return anon_inode_getfd("[perfmirror_event]", &event_fops, event, O_RDWR | O_CLOEXEC);
}

/* Returns a new descriptor of the counter of @event_fd, or an error. */
int mirror_event_install_counter(int event_fd)
{
	struct file *file = get_event_file(event_fd);
	int fd;

	if (!file)
		return -EBADF;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd >= 0)
		fd_install(fd, get_file(counter_file_of(file)));
	fput(file);
	return fd;
}
