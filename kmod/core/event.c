// SPDX-License-Identifier: GPL-2.0-only
/* The table of events, and which of them want the side-band of a task. */
#include <linux/percpu.h>

#include "core/event.h"

#define LONGEST_HANGUP_DELAY (60 * HZ)

struct hlist_head mirror_events[1 << MIRROR_EVENT_HASH_BITS];
DEFINE_PER_CPU(struct hlist_head, mirror_cpu_events);

/* Guards changes to both. */
static DEFINE_RAW_SPINLOCK(table_lock);

static bool is_on_cpu_list(const struct mirror_event *event)
{
	return event->watch && !(event->counter->attach_state & PERF_ATTACH_TASK);
}

/* Of the events that have the same task and CPU as @counter. */
static unsigned int count_watches_beside(const struct perf_event *counter)
{
	const struct perf_event_context *context = READ_ONCE(counter->ctx);
	const struct mirror_event *event;
	const struct perf_event *other;
	unsigned int count = 0;

	list_for_each_entry_rcu(other, &context->event_list, event_entry, !preemptible()) {
		event = mirror_event_of(mirror_counter_origin(other));
		if (event && event->watch && other->cpu == counter->cpu)
			count++;
	}
	return count;
}

/* EBUSY if its counter has an event already, and ENOSPC past MIRROR_MAX_EVENT_WATCHES. */
int mirror_event_insert(struct mirror_event *event)
{
	const struct perf_event *counter = event->counter;
	int err = 0;

	raw_spin_lock(&table_lock);
	if (mirror_event_of(counter)) {
		err = -EBUSY;
	} else if (event->watch && count_watches_beside(counter) >= MIRROR_MAX_EVENT_WATCHES) {
		err = -ENOSPC;
	} else {
		hlist_add_head_rcu(&event->table_node, mirror_event_bucket(counter));
		if (is_on_cpu_list(event))
			hlist_add_head_rcu(&event->cpu_node,
					   per_cpu_ptr(&mirror_cpu_events, counter->cpu));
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

/* perf serves the events of a CPU before those of a task, and of each kind the newest first. */
static u64 rank_of(const struct mirror_event *event)
{
	return event->counter->id | (u64)is_on_cpu_list(event) << 63;
}

struct watch_search {
	u64 below, found_rank;
	struct mirror_watch *found;
};

static __always_inline void consider(struct mirror_event *event, const struct perf_event *copy,
				     void *context)
{
	struct watch_search *search = context;
	const u64 rank = rank_of(event);

	if (rank < search->below && rank > search->found_rank) {
		search->found = event->watch;
		search->found_rank = rank;
	}
}

/*
 * Preemption is off. Returns the watch on @task that comes after that of @last, which is NULL
 * at first. Going by ranks needs no place in perf's lists, from which @last can have vanished.
 */
struct mirror_watch *mirror_event_next_watch(const struct mirror_event *last,
					     struct task_struct *task)
{
	struct watch_search search = { .below = last ? rank_of(last) : U64_MAX };

	mirror_events_visit(task, consider, &search);
	return search.found;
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
