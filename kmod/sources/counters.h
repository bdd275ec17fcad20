/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream's counters. A counter per task would have to be created in each fork,
 * where a probe cannot sleep. So each event has one kernel counter per CPU. What
 * it counts while a watched task runs there is charged to the stream. That total
 * never falls, which is what perf's tools expect of an id.
 */
#ifndef MIRROR_COUNTERS_H
#define MIRROR_COUNTERS_H

#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "core/stream.h"

/* One event on one CPU. But for @event, only that CPU touches it once it runs. */
struct mirror_counter {
	/* perf frees it after a grace period. */
	struct perf_event *event;
	struct mirror_stream *stream;
	const struct mirror_event_settings *settings;
	u64 id;
	/* While charging, the counter's value is the count in @event minus this. */
	u64 base_count;
	/* The value while not charging. */
	u64 paused_value;
	u64 last_reported;
	/* Overflows since the last sample, for &mirror_event_settings.own_period. */
	u64 since_sample;
	bool throttled;
};

struct mirror_cpu_counters {
	bool charging;
	struct mirror_counter counters[];
};

struct mirror_counters {
	struct mirror_stream *stream;
	struct mirror_cpu_counters __percpu *cpus;
	perf_overflow_handler_t on_overflow;
	/* Without a sample that reads values, a task switch needs no work. */
	bool values_read;
	struct hlist_node hotplug_node;
	bool follows_hotplug;
	/* Guards @event of every counter. */
	struct mutex events_lock;
	struct work_struct reopen_work;
};

int mirror_counters_init(void);
void mirror_counters_exit(void);

int mirror_counters_open(struct mirror_stream *stream, perf_overflow_handler_t on_overflow);
void mirror_counters_close(struct mirror_counters *counters);
void mirror_counters_free(struct mirror_counters *counters);

void mirror_counters_set_charging(struct mirror_counters *counters, bool charging);
void mirror_counters_pause_scopes(void);
u64 mirror_counter_value(struct mirror_counter *counter);

/* Preemption is off. Says whether the task on this CPU is a watched one from now on. */
static inline void mirror_counters_charge(const struct mirror_stream *stream, bool charging)
{
	if (unlikely(stream->counters) && stream->counters->values_read)
		mirror_counters_set_charging(stream->counters, charging);
}

#endif /* MIRROR_COUNTERS_H */
