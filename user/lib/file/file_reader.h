/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The state of a perf.data reader, shared by reader.c, reader_header.c and reader_meta.c. */
#ifndef LIB_FILE_READER_H
#define LIB_FILE_READER_H

#include <limits.h>

#include "decode/decoder.h"
#include "file/input.h"
#include "file/perf_data.h"
#include "file/sorter.h"

struct perfmirror_reader {
	int fd;
	bool owns_fd;
	/* The path, or a description for messages. */
	char name[PATH_MAX];
	struct perfmirror_reader_info info;
	struct event_table events;

	/* File mode only. */
	__u64 file_size;
	__u64 read_offset;
	__u64 data_end;
	/* The header has no data size, as when perf was killed. */
	bool unfinished;
	/* The file ends inside its features. */
	bool features_truncated;

	struct input input;
	/* Where the current record starts in the file, or the COMPRESSED one that holds it. */
	__u64 record_offset;
	struct inflater *inflater;
	bool inflating;
	struct sorter sorter;
	/* The last call returned PERFMIRROR_STEP_IDLE, so the next one may block. */
	bool reported_idle;

	bool at_end;
	/* An error is held back until the sorter has handed out the records before it. */
	int error;
	char error_message[PATH_MAX + 256];

	struct decoder decoder;
};

int perfmirror__read_header(struct perfmirror_reader *reader);
int perfmirror__read_feature(struct perfmirror_reader *reader, __u64 feature, struct cursor *body);
int perfmirror__read_tool_record(struct perfmirror_reader *reader,
				 const struct perf_event_header *record);
int perfmirror__read_format_record(struct perfmirror_reader *reader,
				   const struct perf_event_header *record);
bool perfmirror__feature_is_used(__u64 feature);

#define fail_damaged(reader, what, offset)                                           \
	fail_with(EBADMSG, "%s is damaged: %s at offset %llu", (reader)->name, what, \
		  (__u64)(offset))
#define fail_unreadable(reader, err) fail_with_errno(err, "cannot read %s", (reader)->name)

#endif /* LIB_FILE_READER_H */
