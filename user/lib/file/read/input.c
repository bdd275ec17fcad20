// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Refills the input buffer, and hands out one whole record at a time. */
#include "file/perf_data.h"
#include "file/read/input.h"

/* Returns 1 once @size bytes are in the buffer, 0 if the input ends first, or an error. */
static inline int fill_to(struct input *input, size_t size)
{
	while (unlikely(input->end - input->start < size)) {
		ssize_t count;

		input->end -= input->start;
		memmove(input->buffer, input->buffer + input->start, input->end);
		input->start = 0;
		count = input->fill(input->source, input->buffer + input->end,
				    sizeof(input->buffer) - input->end);
		if (count <= 0)
			return count;
		input->end += count;
	}
	return 1;
}

static void consume(struct input *input, size_t size)
{
	input->start += size;
	input->offset += size;
}

/* Returns an enum input_result or an error. The record is aligned, and may be changed. */
int perfmirror__input_next(struct input *input, struct perf_event_header **record)
{
	struct perf_event_header header;
	void *bytes;
	int ret;

	ret = fill_to(input, sizeof(header));
	if (ret <= 0)
		return ret;
	memcpy(&header, input->buffer + input->start, sizeof(header));
	if (unlikely(is_perf_data_magic(&header)))
		return INPUT_MAGIC;
	if (header.size < sizeof(header))
		return INPUT_BAD_SIZE;
	ret = fill_to(input, header.size);
	if (ret <= 0)
		return ret;

	/* The perf tool does not pad all of its own records. */
	bytes = input->buffer + input->start;
	*record = input->start % 8 ? memcpy(input->aligned, bytes, header.size) : bytes;
	consume(input, header.size);
	return INPUT_RECORD;
}

/* Copies the next @size bytes, or as many as there are. Returns their number, or an error. */
int perfmirror__input_peek(struct input *input, void *data, size_t size)
{
	const int ret = fill_to(input, size);

	if (ret < 0)
		return ret;
	size = min_size(size, input->end - input->start);
	memcpy(data, input->buffer + input->start, size);
	return size;
}

/* @to may be NULL. Returns 1, 0 if the bytes ran out, or an error. */
int perfmirror__input_take(struct input *input, char *to, __u64 size)
{
	while (size) {
		const int ret = fill_to(input, 1);
		const size_t step = min_u64(size, input->end - input->start);

		if (ret <= 0)
			return ret;
		if (to)
			to = mempcpy(to, input->buffer + input->start, step);
		consume(input, step);
		size -= step;
	}
	return 1;
}
