/* SPDX-License-Identifier: GPL-2.0-only */
/* A twin is a stream and a real perf event with the same attr, and the records of both. */
#ifndef SELFTESTS_TWIN_H
#define SELFTESTS_TWIN_H

#include "actor.h"
#include "verify/perf_rings.h"
#include "stream.h"

#define TWIN_RING_SIZE (256 << 10)

struct twin {
	struct perf_rings *rings;
	struct log perf;
	struct stream mirror;
};

/* Watches the thread @tid, which must be asleep. @ring_size is for both sides. */
struct twin twin_watch(pid_t tid, struct perf_event_attr attr, size_t ring_size);
/* Joins @mirror with real perf, which gets the other arguments. */
struct twin twin_of(struct stream mirror, struct perf_event_attr attr, int pid, unsigned long flags,
		    size_t ring_size);
/* The same for the thread @tid, on a test-only PMU that makes perf write ITRACE_START. */
struct twin twin_with_itrace(struct stream mirror, struct perf_event_attr attr, pid_t tid);
void twin_enable(struct twin *twin, bool enable);
/* Moves what both sides have to their logs. */
void twin_read(struct twin *twin);
/*
 * Compares the logs, prints the differences, and returns their number. Those
 * that a race explains count too, unless they are few.
 */
size_t twin_compare(struct twin *twin);
/* twin_read(), then twin_compare(). A loss is fatal. */
size_t twin_differences(struct twin *twin);

/* One actor under the three forms of mapping record, with inheritance and switches. */
struct scene {
	struct actor actor;
	struct twin mmap2, mmap, build_id;
	/* Like @mmap2, on the module's fast path. */
	struct twin usual;
};

void scene_start(struct scene *scene, struct actor actor);
size_t scene_differences(struct scene *scene);
/* Starts a scene, runs @function as the actor's last, and counts the differences. */
size_t scene_play(struct scene *scene, action function, long arg);

#endif
