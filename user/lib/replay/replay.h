/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The processes of a replay. */
#ifndef LIB_REPLAY_H
#define LIB_REPLAY_H

#include "replay/range_tree.h"
#include "replay/replay_gaps.h"

/* An address space as it changes. Processes share one after vfork or CLONE_VM. */
struct vm {
	size_t refs;
	struct range *ranges;
	/* The position at which it was empty. Losses before that did it no harm. */
	__u64 fresh_at;
	/* Those that only an exec or a snapshot removes. */
	__u32 doubts;
};

/* This and the next start with their key. */
struct thread {
	__u32 tid;
	/* What FORK_COPY has set aside, or NULL. */
	struct vm *fork_copy;
};

struct process {
	__u32 pid;
	/* Tells apart the processes that have had one pid. */
	__u64 serial;
	struct vm *vm;
	bool borrows_vm;
	/* What it had at its FORK, until it execs. Only with keeps_inherited. */
	struct range *inherited;
	void *threads;
};

struct perfmirror_replay {
	struct perfmirror_replay_opts opts;
	bool keeps_inherited;
	bool exact;
	void *processes;
	__u64 nr_serials;
	/* What the snapshot is filling, or NULL. It takes one process at a time. */
	struct vm *filling;
	struct gaps gaps;
	__u64 seed;
};

struct process *perfmirror__replay_find(const struct perfmirror_replay *replay, __u32 pid);

/* perf also describes the kernel's own code, and that of guests. */
static inline bool is_user_mapping(const struct perfmirror_record *record)
{
	const unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN) &&
	       record->mmap->pid != ~0U;
}

#endif /* LIB_REPLAY_H */
