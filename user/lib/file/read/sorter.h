/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Puts perf's records in time order. perf writes out its rings one after another, and
 * a FINISHED_ROUND after each pass. No record after it is older than the newest record
 * of the pass before the one that has just ended.
 */
#ifndef LIB_SORTER_H
#define LIB_SORTER_H

#include "base/base.h"

struct sorter {
	/* A binary heap, oldest first. */
	struct sorter_entry *heap;
	size_t count, room;
	/* The bytes that the records in the heap take. */
	__u64 memory;
	__u64 arrivals;
	__u64 newest;
	__u64 newest_of_last_round;
	/* Records up to this time can be handed out. Without rounds, the caller sets it. */
	__u64 safe_time;
	struct perf_event_header *last_taken;
};

int perfmirror__sorter_add(struct sorter *sorter, const struct perf_event_header *record,
			   __u64 time);
void perfmirror__sorter_end_round(struct sorter *sorter);
/* The oldest record, which stays where it is; or NULL if there is none. */
const struct perf_event_header *perfmirror__sorter_peek(const struct sorter *sorter);
const struct perf_event_header *perfmirror__sorter_take(struct sorter *sorter);
void perfmirror__sorter_free(struct sorter *sorter);

#endif /* LIB_SORTER_H */
