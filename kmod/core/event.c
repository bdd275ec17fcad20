// SPDX-License-Identifier: GPL-2.0-only
/* The table of events, and which of them want the side-band of a task. */
#include <linux/cgroup.h>
#include <linux/percpu.h>

#include "compat/perf_context.h"
#include "core/event.h"

#define LONGEST_HANGUP_DELAY (60 * HZ)

struct hlist_head mirror_events[1 << MIRROR_EVENT_HASH_BITS];
/* Those that have a watch, and are for a whole CPU or for a cgroup on it. */
static DEFINE_PER_CPU(struct hlist_head, cpu_events);

/* Guards changes to both. */
static DEFINE_RAW_SPINLOCK(table_lock);

static bool is_on_cpu_list(const struct mirror_event *event)
{
	return event->watch && !(event->counter->attach_state & PERF_ATTACH_TASK);
}

/* EBUSY if its counter has an event already. */
int mirror_event_insert(struct mirror_event *event)
{
	const struct perf_event *counter = event->counter;
	int err = 0;

	raw_spin_lock(&table_lock);
	if (mirror_event_of(counter)) {
		err = -EBUSY;
	} else {
		hlist_add_head_rcu(&event->table_node, mirror_event_bucket(counter));
		if (is_on_cpu_list(event))
			hlist_add_head_rcu(&event->cpu_node,
					   per_cpu_ptr(&cpu_events, counter->cpu));
	}
	raw_spin_unlock(&table_lock);
	return err;
}

void mirror_event_remove(struct mirror_event *event)
{
	raw_spin_lock(&table_lock);
	hlist_del_init_rcu(&event->table_node);
	hlist_del_init_rcu(&event->cpu_node);
	raw_spin_unlock(&table_lock);
}

static bool is_enabled(const struct perf_event *counter)
{
	return READ_ONCE(counter->state) >= PERF_EVENT_STATE_INACTIVE;
}

static bool cgroup_matches(const struct perf_event *counter, struct task_struct *task)
{
#ifdef CONFIG_CGROUP_PERF
	const struct perf_cgroup *wanted = READ_ONCE(counter->cgrp);

	return !wanted ||
	       cgroup_is_descendant(task_css_check(task, perf_event_cgrp_id, true)->cgroup,
				    wanted->css.cgroup);
#else
	return true;
#endif
}

/*
 * Preemption is off. Of the enabled events that cover @task on this CPU, returns the
 * watch of the one whose id comes next after @last_id, or NULL. Going by ids needs no
 * place in perf's lists, from which an event can vanish between two calls.
 */
struct mirror_watch *mirror_event_next_watch(u64 last_id, struct task_struct *task)
{
	const struct perf_event *copy, *counter;
	const int cpu = smp_processor_id();
	struct mirror_watch *found = NULL;
	const struct mirror_event *event;
	u64 found_id = U64_MAX;

	compat_for_each_task_counter(copy, task) {
		if (copy->cpu != cpu && copy->cpu != -1)
			continue;
		counter = mirror_counter_origin(copy);
		if (counter->id <= last_id || counter->id >= found_id || !is_enabled(copy))
			continue;
		event = mirror_event_of(counter);
		if (event && event->watch) {
			found = event->watch;
			found_id = counter->id;
		}
	}
	hlist_for_each_entry_rcu(event, this_cpu_ptr(&cpu_events), cpu_node, !preemptible()) {
		counter = event->counter;
		if (counter->id > last_id && counter->id < found_id && is_enabled(counter) &&
		    cgroup_matches(counter, task)) {
			found = event->watch;
			found_id = counter->id;
		}
	}
	return found;
}

/* Preemption is off. @task's copy of the counter, or the counter itself if it has none. */
const struct perf_event *mirror_event_copy(const struct mirror_event *event,
					   const struct task_struct *task)
{
	const struct perf_event *copy;

	compat_for_each_task_counter(copy, task) {
		if (copy->parent == event->counter)
			return copy;
	}
	return event->counter;
}

static void wake_for_hangup(struct work_struct *work)
{
	struct mirror_event *event = container_of(to_delayed_work(work), typeof(*event),
						  hangup_work);
	const unsigned long delay = READ_ONCE(event->hangup_delay);

	wake_up_all(&event->user.pollers);
	if (delay > LONGEST_HANGUP_DELAY)
		return;
	WRITE_ONCE(event->hangup_delay, 2 * delay);
	queue_delayed_work(system_highpri_wq, &event->hangup_work, delay);
}

/*
 * perf is about to end what may be the last copy of the counter. No probe runs when it
 * has, so pollers are woken to look, at longer and longer intervals.
 */
void mirror_event_expect_hangup(struct mirror_event *event)
{
	WRITE_ONCE(event->hangup_delay, 1);
	mod_delayed_work(system_highpri_wq, &event->hangup_work, 1);
}

void mirror_event_init_hangup(struct mirror_event *event)
{
	INIT_DELAYED_WORK(&event->hangup_work, wake_for_hangup);
}
