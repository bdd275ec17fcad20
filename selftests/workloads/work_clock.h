/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Times a loop that is to be sampled. In a guest, a thread's CPU time includes the spells in
 * which the host ran something else, and however long one is, it gets a single sample.
 */
#ifndef WORK_CLOCK_H
#define WORK_CLOCK_H

#include <time.h>

/* Starts as all zeros. */
struct work_clock {
	double last_reading, last_round, worked;
};

/* Call it after each round. None counts for more than the one before it took. */
static inline double seconds_worked(struct work_clock *clock)
{
	struct timespec time;
	double now, round;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
	round = clock->last_reading > 0 ? now - clock->last_reading : 0;
	clock->worked += round < clock->last_round ? round : clock->last_round;
	clock->last_round = round;
	clock->last_reading = now;
	return clock->worked;
}

#endif /* WORK_CLOCK_H */
