/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The preamble: all that a perf.data file holds before the stream's first record. */
#ifndef LIB_PREAMBLE_H
#define LIB_PREAMBLE_H

#include "base/claims.h"
#include "file/write/builder.h"

#define MAX_FEATURES 64

/* A feature that is copied from another file. */
struct raw_feature {
	__u32 id;
	void *data;
	size_t size;
};

/* What the preamble says about a recording. */
struct recording_info {
	const struct perfmirror_event *const *events;
	size_t nr_events;
	char *const *argv;
	/* One more than the highest CPU number; 0 to ask the C library. */
	__u32 nr_cpus;
	__u64 stream_flags;
	/* Some type inserts fields, or is raw and has them. */
	bool fields_inside;
	/* If its wall_ns is 0, the clocks are read now. */
	struct perfmirror_wall_clock clock;
	/* When appending, the size of the earlier runs. The preamble then ends before the data. */
	__u64 earlier_size;
	/* Those of their raw prototypes. The dummy event is the last. */
	struct raw_attr_flags earlier_flags;
	/* NULL for the running kernel's. */
	const char *boot_id;
	/* 0 if no record is compressed. */
	__u32 compression_level;
	/*
	 * In a merge, perf's features take the place of ours, and its attrs stay as they are.
	 * They are sorted by number.
	 */
	const struct raw_feature *foreign_features;
	size_t nr_foreign_features;
};

/* What follows the last record until more are appended. Pipe mode has only the round. */
struct file_tail {
	struct perf_event_header round;
	struct file_section features[MAX_FEATURES];
};

/* What is kept of it. The header and the features are for file mode only. */
struct preamble {
	struct file_header header;
	struct file_tail tail;
	size_t nr_features;
};

struct format_record perfmirror__format_record(const struct recording_info *facts);
int perfmirror__check_events(const struct perfmirror_event *const *events, size_t nr_events);
/* In file mode, and without earlier runs, the bytes in @out are a complete file. */
int perfmirror__preamble_build(struct preamble *preamble, const struct recording_info *facts,
			       bool pipe_mode, struct builder *out);

#endif /* LIB_PREAMBLE_H */
