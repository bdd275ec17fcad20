/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The state of a merge of perf's file with one of ours. */
#ifndef LIB_MERGE_H
#define LIB_MERGE_H

#include "file/read/file_reader.h"
#include "merge/overlap.h"
#include "naming/pipeline.h"

struct merge_input {
	const char *path;
	struct perfmirror_reader *reader;
	/* The next record, or NULL at the end. */
	const struct perfmirror_record *record;
};

struct merge {
	struct perfmirror_merge_opts opts;
	struct perfmirror_merge_result result;
	struct merge_input perf, mirror;

	/* perf's features, in the order of their numbers, and its build ids. */
	struct raw_feature features[MAX_FEATURES];
	size_t nr_features;
	struct raw_feature id_feature;
	struct perf_ids perf_ids;
	/* The event of perf's file whose sample_id and id our records take. */
	const struct perfmirror_event *tracking;

	/* What a first pass over our file has found. */
	struct perf_event_attr mirror_attr;
	__u64 stream_flags;
	bool fields_inside;
	char boot_id[BOOT_ID_SIZE];

	struct overlap overlap;
	/* A record that the kernel has given perf has been read. */
	bool perf_has_started;

	struct replacement file;
	struct pipeline pipeline;
	/* NULL without build ids. */
	struct file_store *store;
	struct perfmirror_recorder_info info;
	struct decoder decoder;
	size_t used;
	char batch[LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
};

/* Opens both inputs, and refuses them unless they belong together. */
int perfmirror__merge_open_inputs(struct merge *merge,
				  int (*take_tool_record)(void *merge,
							  const struct perf_event_header *record));
int perfmirror__merge_advance(struct merge_input *input);

#endif /* LIB_MERGE_H */
