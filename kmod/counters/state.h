/* SPDX-License-Identifier: GPL-2.0-only */
/* What a stream keeps of its counters. */
#ifndef MIRROR_COUNTERS_STATE_H
#define MIRROR_COUNTERS_STATE_H

#include <linux/cred.h>
#include <linux/llist.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "core/stream.h"

/* In nanoseconds, as in PERF_FORMAT_TOTAL_TIME_ENABLED and PERF_FORMAT_TOTAL_TIME_RUNNING. */
struct mirror_counter_times {
	u64 enabled;
	u64 running;
};

/* How far a kernel counter is from its next overflow. */
struct mirror_period {
	u64 period;
	u64 last_period;
	s64 left;
	/* What it has counted since perf last adapted the period to a frequency. */
	u64 since_adapted;
};

/* One event on one CPU. */
struct mirror_counter {
	/* Counts for a scope. For threads, it only shows what the CPU has. Freed by RCU. */
	struct perf_event *event;
	struct mirror_stream *stream;
	const struct mirror_event_settings *settings;
	u64 id;

	/* Only its CPU writes the fields of this group. */
	u64 value;
	u64 throttles;
	/* The last of its THROTTLE and UNTHROTTLE records was a THROTTLE. */
	bool throttled;
	/* What @event counts now is not the scope's. */
	bool parked;
	/* The part of the count in @event that was not, up to the last unparking. */
	u64 foreign_count;
	/* The rest of it, and the period, at the last parking. */
	u64 parked_count;
	struct mirror_period parked_period;

	/* &mirror_counters.events_lock guards this group, and changes to @event. */
	/* Why @event is missing or out of date, or 0. ENODEV until the CPU has been online. */
	int error;
	bool started;
	u64 start_time;
	/* What @event showed at the last start, and the totals up to the last stop. */
	struct mirror_counter_times at_start;
	struct mirror_counter_times past;
};

struct mirror_cpu_counters {
	/* Whether the scope covered the two tasks of the last switch. */
	bool prev_covered;
	bool next_covered;
	/* One for each of task, softirq, hardirq and NMI, whose handlers can nest. */
	void *callchains;
	/* A tracepoint or a breakpoint can fire within a handler of the same context. */
	bool callchain_in_use[PERF_NR_CONTEXTS];
	/* One for each event. */
	struct mirror_counter *counters;
};

/* The context of the first is a &struct mirror_counter, and of the other a mirror_task_counter. */
struct mirror_handlers {
	perf_overflow_handler_t on_cpu;
	perf_overflow_handler_t on_task;
};

struct mirror_counters {
	struct mirror_stream *stream;
	struct mirror_cpu_counters __percpu *cpus;
	const struct mirror_handlers *handlers;
	/* Those of CONFIGURE. perf checks them whenever a counter is made. */
	const struct cred *cred;
	/* Watches whose threads may lack counters. Each holds a reference. */
	struct llist_head waiting;
	struct work_struct update_work;
	struct hlist_node hotplug_node;
	bool follows_hotplug;

	/* Guards changes to what follows, and see &struct mirror_counter. Inside control_lock. */
	struct mutex events_lock;
	/* CONFIGURE has opened the counters, so an error can no longer refuse the stream. */
	bool opened;
	/* The stream is for threads, which need the few slots that a CPU has for breakpoints. */
	bool threads_have_breakpoints;
	/* An ioctl is changing the stream's state, and will review the sets when it is done. */
	bool review_due;
	/* Of &struct mirror_counter_set, by ids that are never used again. */
	struct xarray sets;
	unsigned long last_set_id;
	unsigned long nr_sets;
	/* For each event, the times of the sets that are gone. */
	struct mirror_counter_times past[];
};

static inline struct mirror_counter *mirror_counter_at(const struct mirror_counters *counters,
						       unsigned int index, unsigned int nr)
{
	return &per_cpu_ptr(counters->cpus, nr)->counters[index];
}

/* Whether the counters of @stream's enabled watches run. */
static inline bool mirror_stream_samples(const struct mirror_stream *stream)
{
	return !READ_ONCE(stream->samples_paused);
}

/* For those who cannot sleep. Samples are missing until the work has run. */
static inline void mirror_counters_update_later(struct mirror_counters *counters)
{
	queue_work(system_highpri_wq, &counters->update_work);
}

#endif /* MIRROR_COUNTERS_STATE_H */
