/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* All that a perf.data file holds before the stream's first record. */
#ifndef LIB_PREAMBLE_H
#define LIB_PREAMBLE_H

#include "file/perf_data.h"

#define MAX_FEATURES 16

struct recording_facts {
	const struct perfmirror_event *const *events;
	size_t nr_events;
	char *const *argv;
	/* One more than the highest CPU number; 0 to ask the C library. */
	__u32 nr_cpus;
	__u64 stream_flags;
	/* If its wall_ns is 0, the clocks are read now. */
	struct perfmirror_wall_clock clock;
	/* Bytes of earlier runs. If there are any, the preamble ends where they are to go. */
	__u64 earlier_size;
};

/* What ends a file's data, for now. Pipe mode has only the round. */
struct file_tail {
	struct perf_event_header round;
	struct file_section features[MAX_FEATURES];
};

struct preamble {
	/* From malloc(). In file mode they are a complete file. */
	char *bytes;
	size_t size;
	/* File mode only. */
	struct file_header header;
	struct file_tail tail;
	size_t nr_features;
};

struct format_record perfmirror__format_record(const struct recording_facts *facts);
int perfmirror__check_events(const struct perfmirror_event *const *events, size_t nr_events);
int perfmirror__preamble_build(struct preamble *preamble, const struct recording_facts *facts,
			       bool pipe_mode);

#endif /* LIB_PREAMBLE_H */
