/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What all the files of one recorder have in common, and the names that they get. */
#ifndef LIB_SERIES_H
#define LIB_SERIES_H

#include <limits.h>

#include "live/live_stream.h"
#include "symbols/file_store.h"
#include "symbols/kernel_layout.h"

/* A path, with room for a timestamp. */
struct file_name {
	char path[PATH_MAX + 32];
};

struct series {
	struct perfmirror_stream *stream;
	struct perfmirror_output_opts output;
	/* The dummy event comes last, since perf script chooses its fields by the first event. */
	const struct perfmirror_event *events[PERFMIRROR_MAX_EVENTS + 1];
	size_t nr_events;
	__u64 flags;
	int compression_level;
	/* NULL without build ids. */
	struct file_store *store;
	struct kernel_map kernel_image;

	struct perfmirror_recorder_info info;
	/* The size of the files that are finished. */
	__u64 finished_size;
	/* The last timestamp in a name, in hundredths of a second. */
	__u64 last_stamp;
	struct file_name last_file;
};

static inline const struct perfmirror_event *dummy_event(const struct series *series)
{
	return series->events[series->nr_events - 1];
}

static inline bool has_samples(const struct series *series)
{
	return series->nr_events > 1;
}

static inline bool wants_bpf_programs(const struct series *series)
{
	return series->stream->flags & PERFMIRROR_F_KERNEL_CODE &&
	       dummy_event(series)->attr->bpf_event;
}

/* @series must be zeroed. The caller closes its store, even after a failure. */
int perfmirror__series_init(struct series *series, struct perfmirror_stream *stream,
			    const struct perfmirror_recorder_opts *opts);
/* Returns PATH.<timestamp>, which no file has yet. */
struct file_name perfmirror__series_stamp(struct series *series);
/*
 * Gives the finished file @fd, which was created as @path, its last name: @path, or with
 * @stamp a stamped one. It gets that even if it has been removed.
 */
int perfmirror__series_name(struct series *series, int fd, const char *path, bool stamp);

#endif /* LIB_SERIES_H */
