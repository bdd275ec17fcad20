/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the tasks outside a scope from using its counters. A module cannot make one
 * of perf's cgroup events, nor disable an event in a task switch. So while such a
 * task runs, a CPU's counter is parked: it goes on counting, but towards an overflow
 * that is years away, and afterwards it gets its period and its value back.
 */
#ifndef MIRROR_PARKING_H
#define MIRROR_PARKING_H

#include "counters/event.h"

void mirror_counter_park_new(struct mirror_counter *counter, struct perf_event *event);
void mirror_counter_park_again(struct mirror_counter *counter, struct perf_event *event);
void mirror_parking_switch(struct task_struct *prev, struct task_struct *next);
void mirror_parking_sync_this_cpu(void *stream);

/* Interrupts are off. What the scope's tasks have added to @counter, one of this CPU's. */
static __always_inline u64 mirror_counter_scope_value(struct mirror_counter *counter, bool read_pmu)
{
	struct perf_event *event = READ_ONCE(counter->event);
	u64 value;

	/* Pairs with the barrier in set_parked(), on this CPU. */
	if (unlikely(READ_ONCE(counter->parked) || !event))
		value = counter->parked_count;
	else
		value = mirror_event_count(event, read_pmu) - counter->foreign_count;

	/* An NMI in the middle of set_parked() can see more than that will keep. */
	if (likely((s64)(value - counter->value) > 0))
		counter->value = value;
	return counter->value;
}

#endif /* MIRROR_PARKING_H */
