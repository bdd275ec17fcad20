// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds each tracepoint's format in the feature. */
#include <ctype.h>

#include "base/search.h"
#include "decode/tracing_data.h"

struct kernel_string {
	/* First, to serve as the key. */
	__u64 address;
	struct cursor text;
};

static struct cursor take_part(struct cursor *bytes, __u64 size)
{
	const void *part = take_bytes(bytes, size);

	return cursor_over(part ?: "", part ? size : 0);
}

static __u64 id_of(struct cursor format)
{
	static const char label[] = "\nID: ";
	const char *next = memmem(format.next, format.left, label, strlen(label));
	const char *end = format.next + format.left;
	__u64 id = 0;

	for (next = next ? next + strlen(label) : end; next < end && isdigit((__u8)*next); next++)
		id = 10 * id + *next - '0';
	return id;
}

static bool take_formats(struct tracing_data *data, struct cursor *bytes)
{
	for (__u32 left = take_u32(bytes); left && !bytes->overrun; left--) {
		const struct cursor format = take_part(bytes, take_u64(bytes));
		const struct perfmirror_tracepoint tracepoint = {
			.id = id_of(format),
			.format = format,
			.data = data,
		};

		if (tracepoint.id && !search_put(&data->tracepoints, &tracepoint, compare_u64))
			return false;
	}
	return true;
}

/* A line is such as: 0xffffffff82000000 : "text" */
static bool index_string(struct tracing_data *data, struct cursor line)
{
	char start[sizeof("0xffffffff82000000 : \"")] = "", *end;
	struct kernel_string string;

	memcpy(start, line.next, min_size(line.left, sizeof(start) - 1));
	string.address = strtoull(start, &end, 16);
	if (strncmp(end, " : \"", 4) != 0)
		return true;
	take_bytes(&line, end + 4 - start);
	if (!line.left || line.left > MAX_KERNEL_STRING)
		return true;
	string.text = take_part(&line, line.left - 1);
	return search_put(&data->index, &string, compare_u64);
}

static bool index_strings(struct tracing_data *data)
{
	struct cursor rest = data->strings;
	const char *end;

	while ((end = memchr(rest.next, '\n', rest.left))) {
		if (!index_string(data, take_part(&rest, end - rest.next)))
			return false;
		take_bytes(&rest, 1);
	}
	return true;
}

static bool take_all(struct tracing_data *data, struct cursor *bytes)
{
	const char *magic = take_bytes(bytes, strlen(TRACING_DATA_MAGIC));
	bool ok;

	if (!magic || strncmp(magic, TRACING_DATA_MAGIC, strlen(TRACING_DATA_MAGIC)) != 0)
		return true;
	/* The version and the byte order come first, and the size of a page follows. */
	take_string(bytes);
	take_bytes(bytes, 1);
	take_copy(bytes, &data->long_size, 1);
	take_u32(bytes);
	/* header_page and header_event. */
	for (int i = 0; i < 2; i++) {
		take_string(bytes);
		take_bytes(bytes, take_u64(bytes));
	}
	/* Those of ftrace itself, and then those of each system. */
	ok = take_formats(data, bytes);
	for (__u32 left = take_u32(bytes); ok && left && take_string(bytes); left--)
		ok = take_formats(data, bytes);
	/* The kernel's symbols. */
	take_bytes(bytes, take_u32(bytes));
	data->strings = take_part(bytes, take_u32(bytes));
	return ok && index_strings(data);
}

struct tracing_data *perfmirror__tracing_data_parse(const void *bytes, size_t size)
{
	struct tracing_data *data = malloc(sizeof(*data) + size);
	struct cursor copy;

	if (!data)
		return NULL;
	*data = (struct tracing_data){ .size = size };
	copy = cursor_over(memcpy(data->bytes, bytes, size), size);
	if (!take_all(data, &copy)) {
		perfmirror__tracing_data_free(data);
		return NULL;
	}
	return data;
}

struct cursor perfmirror__kernel_string(const struct tracing_data *data, __u64 address)
{
	const struct kernel_string *found = search_find(&data->index, &address, compare_u64);

	return found ? found->text : (struct cursor){ .overrun = true };
}

static void free_tracepoint(void *entry)
{
	struct perfmirror_tracepoint *tracepoint = entry;

	free(tracepoint->fields);
	free(tracepoint);
}

void perfmirror__tracing_data_free(struct tracing_data *data)
{
	while (data) {
		struct tracing_data *older = data->older;

		tdestroy(data->tracepoints, free_tracepoint);
		tdestroy(data->index, free);
		free(data);
		data = older;
	}
}

const char *perfmirror_tracepoint_format(const struct perfmirror_tracepoint *tracepoint,
					 size_t *size)
{
	*size = tracepoint->format.left;
	return tracepoint->format.next;
}
