/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A flight recorder's memory: the latest batches of a stream. Its window is measured by
 * the times of the records, so it does not matter when they were read.
 *
 * The batches form segments, each of which starts with a full snapshot. The oldest segment
 * is kept although it lies before the window, since it tells what the window starts with.
 */
#ifndef LIB_WINDOW_H
#define LIB_WINDOW_H

#include "recorder/requests.h"

struct window;

/* The window is the shorter of @size bytes and @time nanoseconds. @time can be 0 for no limit. */
int perfmirror__window_open(struct perfmirror_stream *stream, __u64 size, __u64 time,
			    struct window **window);
/* Keeps a copy of @batch. */
int perfmirror__window_keep(struct window *window, const struct batch *batch);
/* The moment of the last record that does not come from a snapshot. */
__u64 perfmirror__window_newest(const struct window *window);
/* The moment at which the last full snapshot began, or 0. */
__u64 perfmirror__window_last_snapshot(const struct window *window);
/* Whether the caller should ask for a full snapshot now. It says so only once. */
bool perfmirror__window_wants_snapshot(struct window *window);
/* Drops what no window that ends at @moment or later needs. Not while it is being played. */
void perfmirror__window_trim(struct window *window, __u64 moment);

/*
 * Starts to play a file that stands alone, and has each window that ends in @ends. It goes
 * up to the last full snapshot, or if the stream @has_ended, to the last record.
 */
void perfmirror__window_rewind(struct window *window, struct period ends, bool has_ended);
/* Gives the next records, perhaps none, which the caller may change. False after the last. */
bool perfmirror__window_play(struct window *window, struct batch *batch);
void perfmirror__window_close(struct window *window);

#endif /* LIB_WINDOW_H */
