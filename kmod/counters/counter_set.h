/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel counters that are made for one thread. If the stream inherits, so do they:
 * fork gives each child a copy, with the same handler and context. Those tasks are the
 * set's heirs. Only releasing the set reaches their copies, and that ends them all.
 */
#ifndef MIRROR_COUNTER_SET_H
#define MIRROR_COUNTER_SET_H

#include "compat/perf_context.h"
#include "core/watch.h"
#include "counters/event.h"

/* One of the stream's events in a set. It is the context of that event's kernel counters. */
struct mirror_task_counter {
	struct mirror_stream *stream;
	struct mirror_cpu_counters __percpu *cpus;
	unsigned long set_id;
	/* With these sizes, mirror_task_counter_index() needs no division. */
	u16 index;
	/* Its kernel counters in &mirror_counter_set.events: at most one for each CPU. */
	u16 nr_events;
	u32 first_event;
};

struct mirror_counter_set {
	unsigned long id;
	/* It is about to be released, and its threads need another. */
	bool retired;
	unsigned int nr_events;
	struct perf_event **events;
	struct rcu_head rcu;
	/* One for each of the stream's events, and a last one for the set's clock. */
	unsigned int nr_counters;
	struct mirror_task_counter counters[];
};

struct mirror_counter_set *mirror_counter_set_create(struct mirror_counters *counters,
						     struct task_struct *task, bool enable_on_exec);
void mirror_counter_set_release(struct mirror_counter_set *set);
void mirror_counter_set_take_over(struct mirror_counter_set *set,
				  const struct mirror_counter_set *old,
				  const struct mirror_watch *watch);
void mirror_counter_set_enable(struct mirror_counter_set *set, bool enable);
void mirror_counter_set_bequeath(struct mirror_counter_set *set);
int mirror_counter_set_retry(struct mirror_counter_set *set);
bool mirror_counter_set_has_heirs(const struct mirror_counter_set *set);
struct mirror_counter_times mirror_counter_set_times(const struct mirror_counter_set *set,
						     unsigned int index);

/* How many places after @first the context of @event is. Very many, if it is another's event. */
static __always_inline size_t mirror_task_counter_index(const struct perf_event *event,
							const struct mirror_task_counter *first)
{
	return ((uintptr_t)event->overflow_handler_context - (uintptr_t)first) / sizeof(*first);
}

typedef void mirror_event_visitor(struct perf_event *event, size_t index, void *data);

/* Needs RCU. Calls @visit for @task's copy of each kernel counter of @nr events from @first on. */
static __always_inline void mirror_task_events_visit(struct task_struct *task,
						     const struct mirror_task_counter *first,
						     size_t nr, mirror_event_visitor *visit,
						     void *data)
{
	struct perf_event *event;
	size_t index;

	compat_for_each_task_counter(event, task) {
		index = mirror_task_counter_index(event, first);
		if (index < nr)
			visit(event, index, data);
	}
}

#endif /* MIRROR_COUNTER_SET_H */
