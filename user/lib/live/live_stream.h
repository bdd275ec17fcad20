/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The state of a live stream, shared by the files of this folder. */
#ifndef LIB_LIVE_STREAM_H
#define LIB_LIVE_STREAM_H

#include "decode/decoder.h"
#include "io/io_loop.h"

struct perfmirror_stream {
	int fd;
	struct perfmirror_info info;
	__u64 flags;
	__s64 time_offset;
	struct event_table events;
	/* The types that are on, and what they do. */
	char types[PERFMIRROR_MAX_PROTOTYPES][PERFMIRROR_NAME_SIZE];
	size_t nr_types;
	struct raw_attr_flags raw_flags;
	/* A bit for each record number that has a layout of theirs. */
	__u64 raw_numbers;
	bool has_replaced_records;
	bool has_fields_inside;

	/* When perfmirror_stream_stop() ended it, on CLOCK_MONOTONIC; or 0. No record tells. */
	volatile __u64 stopped_at;

	struct io_loop *loop;
	int uring_error;

	/* The part of the current batch that perfmirror_stream_next() has not handed out yet. */
	struct batch unread;
	__u64 skipped;
	struct decoder decoder;
};

int perfmirror__stream_configure(struct perfmirror_stream *stream,
				 const struct perfmirror_stream_opts *given);
int perfmirror__device_ioctl(const struct perfmirror_stream *stream, unsigned long request,
			     unsigned long argument);
int perfmirror__stream_hook_all_and_self(struct perfmirror_stream *stream);
int perfmirror__stream_next_batch(struct perfmirror_stream *stream, struct batch *batch);

/* Whether the @left bytes at @header start with a whole record. */
static inline bool record_fits(const struct perf_event_header *header, size_t left)
{
	return header->size >= sizeof(*header) && header->size <= left;
}

#define fail_bad_record() fail_with(EPROTO, "the module delivered a malformed record")

#endif /* LIB_LIVE_STREAM_H */
