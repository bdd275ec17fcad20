/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sees to it that each watched thread has counters, which run while its watch is enabled
 * and the stream's samples are not paused.
 *
 * A watch names the one set whose samples count, so a thread that has been left
 * with copies of another is still sampled once. A thread that lacks its set, or
 * has it in the wrong state, is queued, and gets a new set of its own.
 */
#ifndef MIRROR_TASK_COUNTERS_H
#define MIRROR_TASK_COUNTERS_H

#include "counters/counter_set.h"

void mirror_task_counters_queue(struct mirror_watch *watch);
void mirror_task_counters_fork(const struct mirror_watch *parent, struct task_struct *child);

/* These need &mirror_counters.events_lock. */
int mirror_task_counters_serve(struct mirror_counters *counters);
void mirror_task_counters_review(struct mirror_counters *counters);
int mirror_task_counters_try(struct mirror_counters *counters, struct perfmirror_refusal *refusal);
struct mirror_counter_times mirror_task_counters_times(struct mirror_counters *counters,
						       unsigned int index);

static __always_inline void mirror_add_count(struct perf_event *event, size_t index, void *counts)
{
	((u64 *)counts)[index] += mirror_event_count(event, true);
}

/* On any kernel, a thread's plain events are all in one context. */
static __always_inline void mirror_add_plain_counts(const struct perf_event_context *context,
						    const struct mirror_task_counter *first,
						    size_t nr, u64 *counts)
{
	struct perf_event *event;
	size_t index;

	list_for_each_entry_rcu(event, &context->event_list, event_entry, !preemptible()) {
		index = mirror_task_counter_index(event, first);
		if (index < nr)
			counts[index] += mirror_event_count(event, false);
	}
}

/*
 * Interrupts are off. Adds what the current thread has counted since its last sample to the
 * values of this CPU's @counter and its members. So from one sample to the next, a value
 * grows by what the later sample's thread has counted, and by nothing of another's.
 * @event is the one that has overflowed.
 */
static __always_inline void mirror_task_counters_collect(struct mirror_watch *watch,
							 const struct perf_event *event,
							 const struct mirror_task_counter *leader,
							 struct mirror_counter *counter,
							 u64 *counts, bool read_pmu)
{
	const unsigned int nr = counter->settings->nr_values;
	u64 *reported = &watch->reported[counter->settings->first_value];
	unsigned int i = 0;

	do {
		WRITE_ONCE(counts[i], 0);
	} while (++i < nr);
	if (read_pmu)
		mirror_task_events_visit(current, leader, nr, mirror_add_count, counts);
	else
		mirror_add_plain_counts(event->ctx, leader, nr, counts);
	do {
		i--;
		/* A new set can start behind the one that it has replaced. */
		if (likely(counts[i] > reported[i]))
			counter[i].value += counts[i] - reported[i];
		reported[i] = counts[i];
	} while (i);
}

#endif /* MIRROR_TASK_COUNTERS_H */
