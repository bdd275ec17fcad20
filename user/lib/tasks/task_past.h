/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The part of the model that outlives the tasks: a few bytes for each pid or tid, where a
 * recorder could not afford to keep each struct task that has ended. A user has an array of
 * NR_PASTS structures that start with struct task_past. Only its written pages take memory.
 */
#ifndef LIB_TASK_PAST_H
#define LIB_TASK_PAST_H

#include "tasks/task_event.h"

/* The kernel's PID_MAX_LIMIT. */
#define MAX_PIDS (4U << 20)
/* The last is for what is not a pid. */
#define NR_PASTS (MAX_PIDS + 1)

struct task_past {
	/* The time of its process's birth or exec, or of its EXIT, whichever was last. */
	__u64 since;
	/* It has had one of those three. */
	bool used : 1;
	/* It has got its parent's mappings at a birth. */
	bool forked : 1;
	/* A FORK or a COMM has told of it: since its last EXIT, and at any time. */
	bool known : 1;
	bool was_known : 1;
} __attribute__((packed));

static inline size_t past_index(__u32 id)
{
	return id < MAX_PIDS ? id : MAX_PIDS;
}

/* For each record, in order. @size is that of an element. A new process's data starts as zeros. */
static inline void pasts_feed(void *pasts, size_t size, struct task_event event, __u64 time)
{
	struct task_past *past = (void *)((char *)pasts + past_index(event.tid) * size);
	const bool is_birth = is_of_leader(event, TASK_BORN);

	if (event.kind == TASK_NONE || event.kind == TASK_MAPS || event.kind == TASK_SEEN)
		return;
	if (is_birth) {
		memset(past, 0, size);
		past->forked = true;
	}
	if (is_birth || event.kind == TASK_EXECS || event.kind == TASK_EXITS) {
		past->since = time;
		past->used = true;
	}
	past->known = event.kind != TASK_EXITS;
	past->was_known |= past->known;
}

#endif /* LIB_TASK_PAST_H */
