/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A source is one file or pipe that records are read from. It unpacks those that are compressed. */
#ifndef LIB_SOURCE_H
#define LIB_SOURCE_H

#include <limits.h>

#include "file/read/input.h"

/* All offsets count from the start of the source, which may hold several recordings. */
struct source {
	int fd;
	bool owns_fd;
	/* The path, or a description for messages. */
	char name[PATH_MAX];

	/* It is read by offset, up to @data_end. Otherwise it is read as a pipe, to its end. */
	bool seekable;
	__u64 file_size;
	__u64 read_offset;
	__u64 data_end;
	/* The header has no data size, as when perf was killed. */
	bool unfinished;

	struct input input;
	/* Where the current record starts, or the COMPRESSED one that holds it. */
	__u64 record_offset;
	/* The bytes that followed the last TRACING_DATA record, and a copy of its start. */
	char *payload;
	size_t payload_size;
	struct perf_event_header payload_record;
	struct inflater *inflater;
	/* The inflater's input, for as long as the records come from there. */
	struct input *inflated;

	/* The records have ended, at @record_offset; and whether too early, or at a new header. */
	bool ended;
	bool truncated;
	bool at_header;
};

void perfmirror__source_init(struct source *source, int fd, bool owns_fd);
int perfmirror__source_make_seekable(struct source *source);
int perfmirror__source_update_size(struct source *source);
void perfmirror__source_seek(struct source *source, __u64 offset, __u64 end);
void perfmirror__source_restart(struct source *source);
int perfmirror__source_next(struct source *source, struct perf_event_header **record);
void perfmirror__source_close(struct source *source);

#define fail_damaged(source, what, offset)                                           \
	fail_with(EBADMSG, "%s is damaged: %s at offset %llu", (source)->name, what, \
		  (__u64)(offset))
#define fail_unreadable(source, err) fail_with_errno(err, "cannot read %s", (source)->name)

#endif /* LIB_SOURCE_H */
