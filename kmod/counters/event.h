/* SPDX-License-Identifier: GPL-2.0-only */
/* One of perf's kernel counters, be it a thread's or a CPU's. */
#ifndef MIRROR_COUNTERS_EVENT_H
#define MIRROR_COUNTERS_EVENT_H

#include "counters/state.h"

struct perf_event_attr mirror_event_attr(const struct mirror_event_settings *settings);
struct perf_event *mirror_counter_create(struct perf_event_attr *attr, int cpu,
					 struct task_struct *task, perf_overflow_handler_t handler,
					 void *context);
struct mirror_counter_times mirror_event_times(struct perf_event *event);
struct mirror_period mirror_event_period(const struct perf_event *event);
void mirror_event_set_period(struct perf_event *event, const struct mirror_period *period);

/* Such an event has no timer and no PMU: the kernel adds to its count as things happen. */
static inline bool mirror_event_is_plain(const struct mirror_event_settings *settings)
{
	return mirror_attr_is_software(&settings->attr) && !settings->is_clock;
}

/* For a counter with perf's own handler, which has no use for a context. */
static inline bool mirror_event_is_own_breakpoint(const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_BREAKPOINT &&
	       READ_ONCE(event->overflow_handler_context);
}

static inline bool mirror_event_is_throttled(const struct perf_event *event)
{
	return READ_ONCE(event->hw.interrupts) == U64_MAX;
}

/* perf gives up on a pinned event then, until it is enabled again. */
static inline bool mirror_event_found_no_room(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
}

/* Interrupts are off, on @event's CPU. Only a plain event can do without @read_pmu. */
static __always_inline u64 mirror_event_count(struct perf_event *event, bool read_pmu)
{
	/* An NMI or a tracepoint can find it marked as active when perf has yet to start it. */
	if (read_pmu && READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE &&
	    !raw_spin_is_locked(&event->ctx->lock))
		event->pmu->read(event);
	return local64_read(&event->count);
}

#endif /* MIRROR_COUNTERS_EVENT_H */
