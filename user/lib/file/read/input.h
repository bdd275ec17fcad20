/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Cuts a sequence of bytes into records, in a buffer of fixed size. */
#ifndef LIB_INPUT_H
#define LIB_INPUT_H

#include <zstd.h>

#include "base/base.h"

#define INPUT_BUFFER_SIZE (4 * RECORD_SIZE_LIMIT)

enum input_result {
	/* No more bytes, for now; any part of a record stays in the buffer. */
	INPUT_EMPTY,
	INPUT_RECORD,
	/* The record's size is smaller than a header, so the next record cannot be found. */
	INPUT_BAD_SIZE,
	/* Another perf.data file starts here. */
	INPUT_MAGIC,
};

struct input {
	/* Returns a count, 0 if there is nothing more, or a negative errno. */
	ssize_t (*fill)(void *source, char *buffer, size_t size);
	void *source;
	/* The offset in the source of the first byte that has not been consumed. */
	__u64 offset;
	size_t start;
	size_t end;
	char buffer[INPUT_BUFFER_SIZE] __attribute__((aligned(8)));
	char aligned[RECORD_SIZE_LIMIT] __attribute__((aligned(8)));
};

int perfmirror__input_next(struct input *input, struct perf_event_header **record);
int perfmirror__input_peek(struct input *input, void *data, size_t size);
int perfmirror__input_take(struct input *input, char *to, __u64 size);

static inline bool input_has_leftover(const struct input *input)
{
	return input->start != input->end;
}

/* Yields the records inside COMPRESSED records. One record may span several of those. */
struct inflater {
	ZSTD_DStream *zstd;
	ZSTD_inBuffer compressed;
	struct input input;
};

int perfmirror__inflater_feed(struct inflater **inflater,
			      const struct perf_event_header *compressed);
size_t perfmirror__inflater_memory(const struct inflater *inflater);
void perfmirror__inflater_free(struct inflater *inflater);

#endif /* LIB_INPUT_H */
