/* SPDX-License-Identifier: GPL-2.0-only */
/* Streams that hold samples, throttling, wall clocks or prototypes' records. */
#ifndef SELFTESTS_SAMPLE_LOG_H
#define SELFTESTS_SAMPLE_LOG_H

#include "verify/perf_rings.h"
#include "stream.h"

#define MAX_VALUES 4

/* A software event that agrees with ATTR(), and has @fields_ beside the sample_id. */
#define EVENT(config_, fields_, ...)                                          \
	((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,                \
				   .size = sizeof(struct perf_event_attr),    \
				   .config = PERF_COUNT_SW_##config_,         \
				   .sample_type = FULL_SAMPLE_ID | (fields_), \
				   .sample_id_all = 1,                        \
				   .use_clockid = 1,                          \
				   .clockid = CLOCK_MONOTONIC,                \
				   __VA_ARGS__ })

/* An event with no period is a member of the group before it. */
struct events {
	unsigned int nr;
	struct perf_event_attr at[PERFMIRROR_MAX_EVENTS + 1];
};

#define EVENTS(...)                                                                  \
	(&(const struct events){ sizeof((struct perf_event_attr[]){ __VA_ARGS__ }) / \
					 sizeof(struct perf_event_attr),             \
				 { __VA_ARGS__ } })

/* What a SAMPLE has beside the fields in &record.sample. */
struct sample {
	__u64 ip, period, nr_values, nr_frames;
	struct {
		__u64 value, id;
	} values[MAX_VALUES];
	const __u64 *frames;
	__u64 addr, abi, nr_regs, stack_size, stack_used, data_src, cgroup;
	const __u64 *regs;
	const char *stack;
};

struct sampler {
	struct stream stream;
	struct events events;
};

/* Returns an errno, or 0. */
int try_configure_events(int fd, struct perf_event_attr attr, struct perfmirror_config config,
			 const struct events *events);
/* @events may be NULL. */
struct sampler sampler_open(struct perf_event_attr attr, struct perfmirror_config config,
			    const struct events *events);
struct sampler sampler_watch(pid_t tid, struct perf_event_attr attr,
			     struct perfmirror_config config, const struct events *events);
/* @event counts as in the IDS ioctl. */
__u64 sampler_id(struct sampler *sampler, __u32 event, __u32 cpu);
struct perfmirror_event_stats sampler_event_stats(struct sampler *sampler, __u32 event);
/* As log_append(), stream_drain() and stream_finish(). */
void sampler_append(struct sampler *sampler, const void *data, size_t size);
void sampler_drain(struct sampler *sampler);
void sampler_finish(struct sampler *sampler);
/* Moves what real perf has in @rings to the log. */
void sampler_take(struct sampler *sampler, struct perf_rings *rings);

bool is_sample(const struct record *r);
const struct sample *sample_of(const struct record *r);
const void *payload_of(const struct record *r);
size_t payload_size_of(const struct record *r);

/* An action: faults once on each of @count new pages. */
long touch_pages(long count);

#endif
