/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A flight recorder's memory: the latest batches of a stream, which are its window.
 *
 * The batches form segments, each of which starts with a full snapshot. The oldest segment
 * is kept although it lies before the window, since it tells what the window starts with.
 */
#ifndef LIB_FLIGHT_H
#define LIB_FLIGHT_H

#include "io/io_loop.h"

struct flight;

/* The window is the shorter of @size bytes and @time nanoseconds. @time can be 0 for no limit. */
int perfmirror__flight_open(__u64 size, __u64 time, struct flight **flight);
/* Keeps a copy of @batch, and drops what is no longer needed. */
int perfmirror__flight_keep(struct flight *flight, const struct batch *batch);
/*
 * The window's clock stands still in between. Slow work would otherwise push out the records
 * from just before a signal or a crash that the caller has yet to notice.
 */
void perfmirror__flight_pause(struct flight *flight);
void perfmirror__flight_resume(struct flight *flight);
/* Whether the caller should ask for a full snapshot now. It says so only once. */
bool perfmirror__flight_wants_snapshot(struct flight *flight);
/* Calls @write for each batch of a file that stands alone. It may change the batch. */
int perfmirror__flight_play(struct flight *flight, int (*write)(void *context, struct batch batch),
			    void *context);
void perfmirror__flight_close(struct flight *flight);

#endif /* LIB_FLIGHT_H */
