/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A moment is a time on our CLOCK_MONOTONIC. A signal handler can read that, and nobody
 * can set it, while a stream may have any clock.
 */
#ifndef LIB_MOMENT_H
#define LIB_MOMENT_H

#include <time.h>

#include "live/live_stream.h"

struct stream_clock {
	/* -1 for perf's own clock, which only the kernel can read. */
	int id;
	__s64 shift;
};

/* One instant, on both clocks. @time is 0 if it is not known. */
struct clock_pair {
	__u64 time, moment;
};

static inline __u64 this_moment(void)
{
	return perfmirror__now(CLOCK_MONOTONIC);
}

static inline struct stream_clock clock_of(const struct perfmirror_stream *stream)
{
	const struct perf_event_attr *attr = perfmirror_stream_event(stream, 0)->attr;

	if (!attr->use_clockid)
		return (struct stream_clock){ .id = -1 };
	return (struct stream_clock){ attr->clockid,
				      perfmirror__clock_shift(attr->clockid, stream->time_offset) };
}

static inline struct clock_pair read_clock_pair(const struct stream_clock *clock)
{
	const __u64 time = clock->id < 0 ? 0 : perfmirror__now(clock->id);

	return (struct clock_pair){ time ? time + clock->shift : 0,
				    clock->id == CLOCK_MONOTONIC ? time : this_moment() };
}

/* For a record that was @read then. If its @time does not tell, it counts as just made. */
static inline __u64 moment_of(const struct clock_pair *read, __u64 time)
{
	if (!time || time > read->time)
		return read->moment;
	return read->moment - min_u64(read->time - time, read->moment);
}

#endif /* LIB_MOMENT_H */
