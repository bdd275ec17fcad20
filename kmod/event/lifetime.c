// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/slab.h>

#include "core/switch_demand.h"
#include "core/watch.h"
#include "event/counter_attr.h"
#include "event/lifetime.h"
#include "proto/claims.h"
#include "proto/ioctl.h"
#include "proto/subscribe.h"
#include "record/event_writer.h"
#include "sources/features.h"
#include "sources/probe_attach.h"

struct workqueue_struct *mirror_free_queue;

/* perf's file operations are not exported. No user can choose the name of such a file. */
static struct perf_event *counter_of(const struct file *file)
{
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp(file->f_path.dentry->d_name.name, "[perf_event]"))
		return NULL;
	return file->private_data;
}

static int attach_probes(struct mirror_event *event, struct perfmirror_refusal *refusal)
{
	const struct perf_event_attr *attr = &event->stream.settings.attr;
	unsigned long probes = mirror_probes_for(&event->stream.settings);

	if (attr->sample_period && !mirror_attr_is_dummy(attr))
		probes |= BIT(MIRROR_PROBE_SAMPLE);
	if (attr->remove_on_exec)
		probes |= BIT(MIRROR_PROBE_EXEC);
	return mirror_probes_get_or_refuse(&event->stream, probes, refusal);
}

/* Call it once the prototypes are on. An ioctl can turn more on, whose probes need it then. */
int mirror_event_add_watch(struct mirror_event *event)
{
	const struct mirror_subscriptions *all = event->stream.subscriptions;

	if (!event->is_tracking && !(all && all->needs_watch) && !mirror_ioctls_need_watch())
		return 0;
	event->watch = mirror_watch_alloc(&event->stream, GFP_KERNEL);
	if (!event->watch)
		return -ENOMEM;
	event->watch->enable_on_exec = false;
	event->watch->cpu_wide = !(event->counter->attach_state & PERF_ATTACH_TASK);
	return 0;
}

static void init_event(struct mirror_event *event, const struct mirror_settings *settings,
		       struct file *counter_file)
{
	struct perf_event *counter = counter_file->private_data;
	struct mirror_stream *stream = &event->stream;

	event->counter = counter;
	event->counter_file = get_file(counter_file);
	event->sampling.attr = settings->attr;
	event->sampling.asked = settings->asked;
	event->is_tracking = mirror_attr_has_side_band(&settings->attr) ||
			     mirror_attr_is_dummy(&settings->attr);
	event->sampling.sample_size = mirror_sample_fixed_size(&settings->attr);
	init_waitqueue_head(&event->user.pollers);
	event->user.signal_owners = &counter->fasync;
	mirror_event_init_hangup(event);

	stream->settings = *settings;
	stream->event = event;
	stream->cpus = &mirror_event_cpus;
	stream->pid_ns = counter->ns;
	stream->in_initial_pid_ns = !counter->ns->level;
	mutex_init(&stream->control_lock);
	mirror_switch_demand_begin(stream);
	mirror_watch_events_begin();
}

/* Takes a reference of its own to @counter_file. mirror_event_insert() lets probes reach it. */
struct mirror_event *mirror_event_create(const struct mirror_settings *settings,
					 struct file *counter_file,
					 struct perfmirror_refusal *refusal)
{
	struct perf_event *counter = counter_of(counter_file);
	struct mirror_event *event;
	int err;

	if (!counter)
		return ERR_PTR(-EBADF);
	err = mirror_counter_check(counter, &settings->attr, refusal);
	if (err)
		return ERR_PTR(err);
	event = kzalloc(sizeof(*event), GFP_KERNEL_ACCOUNT);
	if (!event)
		return ERR_PTR(-ENOMEM);

	init_event(event, settings, counter_file);
	err = attach_probes(event, refusal);
	if (!err)
		err = mirror_claims_follow(&event->stream, refusal);
	if (!err)
		return event;
	mirror_event_destroy(event);
	return ERR_PTR(err);
}

static void free_event(struct work_struct *work)
{
	struct mirror_event *event = container_of(to_rcu_work(work), typeof(*event), free_work);

	cancel_delayed_work_sync(&event->hangup_work);
	mirror_prototypes_unsubscribe(&event->stream);
	mirror_probes_put(event->stream.probes);
	mirror_switch_demand_end(&event->stream);
	mirror_watch_events_end();
	mirror_watch_put(event->watch);
	kfree(event);
}

/* @event has no ring. The counter ends before the caller is back in user space. */
void mirror_event_destroy(struct mirror_event *event)
{
	mirror_event_remove(event);
	fput(event->counter_file);
	INIT_RCU_WORK(&event->free_work, free_event);
	queue_rcu_work(mirror_free_queue, &event->free_work);
}

int __init mirror_events_init(void)
{
	mirror_free_queue = alloc_workqueue("perfmirror_free", WQ_UNBOUND, 0);
	return mirror_free_queue ? 0 : -ENOMEM;
}

void mirror_events_free_all(void)
{
	rcu_barrier();
	destroy_workqueue(mirror_free_queue);
}
