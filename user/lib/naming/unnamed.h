/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Counts the samples that stock perf will find no mapping for. It is told only of the
 * processes that are not described yet, and takes its steps in the order in which perf will.
 */
#ifndef LIB_UNNAMED_H
#define LIB_UNNAMED_H

#include "replay/range_tree.h"

enum step_kind {
	/* The process maps @start to @end. */
	STEP_MAP,
	/* It has a sample at @start. */
	STEP_SAMPLE,
	/* It is born with the mappings of the process @start. */
	STEP_FORK,
	/* A snapshot takes away its mappings. */
	STEP_CLEAR,
	/* It is of no more interest. */
	STEP_FORGET,
};

struct step {
	/* As in the file. */
	__u64 time;
	__u64 start;
	__u64 end;
	__u32 pid;
	enum step_kind kind;
	/* Keeps steps of equal time in the file's order. */
	__u64 arrival;
};

struct unnamed {
	/* The counts go here. The caller sets it, and zeroes the rest. */
	struct perfmirror_recorder_info *info;

	struct step *queue;
	size_t count;
	size_t room;
	__u64 arrivals;
	/* A tsearch() tree of struct followed_process. */
	void *followed;
};

int perfmirror__unnamed_add(struct unnamed *unnamed, struct step step);
/* Takes the steps up to @time, as perf does at the end of a round. */
int perfmirror__unnamed_flush(struct unnamed *unnamed, __u64 time);
void perfmirror__unnamed_free(struct unnamed *unnamed);

#endif /* LIB_UNNAMED_H */
