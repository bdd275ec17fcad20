/* SPDX-License-Identifier: GPL-2.0-only */
/* Uses events in a random order from two threads, for the stress test. */
#ifndef SELFTESTS_EVENT_STORM_H
#define SELFTESTS_EVENT_STORM_H

#include <stdint.h>
#include <sys/types.h>

struct event_storm {
	/* What its events can be for, besides a CPU and the caller. */
	const pid_t *tasks;
	unsigned int nr_tasks, nr_cpus;
	const char *cgroup;
	/* It adds to these, which can be in shared memory. */
	long *events, *rings_read;
};

/* Leaves some events open and mapped, for the process's exit to end. */
void event_storm_play(const struct event_storm *storm, uint64_t seed);
/* 1,000 threads each have an event for each CPU, and must all show in the rings. */
void event_storm_crowd(long nr_cpus);
/* The module must stay while a ring is mapped, even with no descriptor left. */
void event_storm_try_unloading(void);

#endif
