/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The state of a perf.data reader, shared by reader.c and the files named after it. */
#ifndef LIB_FILE_READER_H
#define LIB_FILE_READER_H

#include "decode/decoder.h"
#include "file/perf_data.h"
#include "file/read/deferred.h"
#include "file/read/folder.h"
#include "file/read/sorter.h"
#include "file/read/source.h"

/* One perf.data file. The input has several if files were joined, as by cat. */
struct recording {
	/* The offset of its header in the input. Those that it holds count from there. */
	__u64 start;
	/* Most of its records are in the parts of a folder. */
	bool needs_parts;

	/* File mode only: where the last of its sections ends, and the table of features. */
	__u64 end;
	struct file_section table;
	/* The input ends inside its features. */
	bool features_truncated;
};

/* For a user inside the library that needs what the reader itself passes over. */
struct reader_listener {
	void *context;
	/* Each feature of the header, and each of the perf tool's records. Either may be NULL. */
	int (*feature)(void *context, __u32 id, const void *data, size_t size);
	int (*tool_record)(void *context, const struct perf_event_header *record);
};

struct perfmirror_reader {
	struct reader_listener listener;
	struct perfmirror_reader_info info;
	/* The input, or in a folder the file with the header. */
	struct source main;
	bool is_folder;
	struct folder folder;
	/* The source that is being read: @main, or a part of @folder. */
	struct source *source;
	/* From all sources, before decompression. */
	__u64 bytes_read;

	struct recording recording;
	struct event_table events;
	/* The size of all the lists of ids that headers have pointed to. */
	__u64 id_bytes;

	struct sorter sorter;
	/* Those inside the library that only copy records leave this off. */
	bool joins_deferred;
	struct deferrals deferrals;
	/* The last call returned PERFMIRROR_STEP_IDLE, so the next one may block. */
	bool reported_idle;

	/* What is left of the current recording is in the sorter. */
	bool recording_ended;
	bool at_end;
	/* An error is held back until the sorter has handed out the records before it. */
	int error;
	char error_message[PATH_MAX + 256];

	struct decoder decoder;
	/* A copy of the decoded record, as looking for its companion can move the input. */
	__u64 held[RECORD_SIZE_LIMIT / sizeof(__u64)];
};

/* @listener may be NULL. */
int perfmirror__reader_open_with(const struct perfmirror_reader_opts *opts,
				 const struct reader_listener *listener,
				 struct perfmirror_reader **reader);
int perfmirror__read_header(struct perfmirror_reader *reader);
int perfmirror__read_next_recording(struct perfmirror_reader *reader);
int perfmirror__read_feature(struct perfmirror_reader *reader, __u64 feature, struct cursor body);
int perfmirror__read_tool_record(struct perfmirror_reader *reader,
				 const struct perf_event_header *record);
int perfmirror__read_format_record(struct perfmirror_reader *reader,
				   const struct perf_event_header *record);
bool perfmirror__feature_is_used(__u64 feature);
bool perfmirror__is_header(const void *bytes);

#endif /* LIB_FILE_READER_H */
