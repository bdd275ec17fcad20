/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Sorts one side's records into lanes. A lane is the records of one kind that
 * one task wrote. Only within a lane must perf and the mirror agree on the order.
 */
#ifndef LIB_LANES_H
#define LIB_LANES_H

#include "base/base.h"

enum lane {
	LANE_STATE, /* mappings, names, forks and exits */
	LANE_SWITCH,
	LANE_SWITCH_OUT, /* only for tasks that have no tid of their own */
	LANE_ITRACE,
	LANE_LOST,
	LANE_OTHER /* a raw prototype can be at another place than the kernel's own code */
};

/* A record, with the values by which it is sorted and matched. */
struct entry {
	__u64 key; /* identifies the lane; first, as entries are searched by it */
	const struct perf_event_header *record;
	__u64 id, stream_id;
	__u64 first_time, last_time; /* 0 without a time; FORK and EXIT have two */
	__u32 tid, cpu;
};

/* Consecutive entries: all of one side, or one lane. */
struct span {
	struct entry *at;
	size_t nr;
};

/* Makes an entry for each record. The caller frees @span->at, even after a failure. */
int perfmirror__index_records(__u64 sample_type, const char *data, size_t size, struct span *span);
void perfmirror__sort_by_lane(struct span all);
/* @all must be sorted. */
struct span perfmirror__find_lane(struct span all, __u64 key);

static inline bool is_switch(const struct entry *entry)
{
	return entry->record->type == PERF_RECORD_SWITCH ||
	       entry->record->type == PERF_RECORD_SWITCH_CPU_WIDE;
}

static inline __u64 task_key(__u32 tid, enum lane lane)
{
	return (__u64)tid << 32 | lane;
}

#endif /* LIB_LANES_H */
