/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* perf's feature TRACING_DATA, which has the formats of a recording's tracepoints. */
#ifndef LIB_TRACING_DATA_H
#define LIB_TRACING_DATA_H

#include "decode/cursor.h"

#define TRACING_DATA_MAGIC "\x17\x08\x44tracing"

/* It is held in memory. perf's has some MiB if it has every tracepoint. */
#define MAX_TRACING_DATA_SIZE (64 << 20)

/* A longer one is left out, to bound the length of a line. */
#define MAX_KERNEL_STRING 128

struct perfmirror_tracepoint {
	/* First, to serve as the key. */
	__u64 id;
	struct cursor format;
	const struct tracing_data *data;
	/* Set when it is first printed. */
	bool is_parsed;
	struct tracepoint_field *fields;
	size_t nr_fields;
};

struct tracing_data {
	/* A search tree of struct perfmirror_tracepoint. */
	void *tracepoints;
	/* The kernel's strings that fields can point to, as in the file printk_formats. */
	struct cursor strings;
	/* The same, in a search tree. */
	void *index;
	__u8 long_size;
	struct tracing_data *older;
	size_t size;
	char bytes[];
};

/* Copies @bytes. What is malformed is left out. Returns NULL if out of memory. */
struct tracing_data *perfmirror__tracing_data_parse(const void *bytes, size_t size);
/* The kernel's string at @address, as tracefs spells it. It has an overrun if there is none. */
struct cursor perfmirror__kernel_string(const struct tracing_data *data, __u64 address);
/* With the older ones. */
void perfmirror__tracing_data_free(struct tracing_data *data);

#endif /* LIB_TRACING_DATA_H */
