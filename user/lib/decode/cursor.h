/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Reads fields from a buffer. A read past the end returns zero or NULL, and sets overrun. */
#ifndef LIB_CURSOR_H
#define LIB_CURSOR_H

#include "base/base.h"

struct cursor {
	const char *next;
	size_t left;
	bool overrun;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .next = data, .left = size };
}

/* What follows a record's header. */
static inline struct cursor cursor_over_body(const struct perf_event_header *header)
{
	return cursor_over(header + 1, header->size - sizeof(*header));
}

static inline const void *take_bytes(struct cursor *cursor, __u64 size)
{
	const char *start = cursor->next;

	if (unlikely(size > cursor->left)) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	cursor->next += size;
	cursor->left -= size;
	return start;
}

static inline const void *take_u64_array(struct cursor *cursor, __u64 count)
{
	return take_bytes(cursor, count > cursor->left ? ~0ULL : count * sizeof(__u64));
}

/* If the bytes run out, @to stays as it is. */
static inline void take_copy(struct cursor *cursor, void *to, size_t size)
{
	const void *bytes = take_bytes(cursor, size);

	if (bytes)
		memcpy(to, bytes, size);
}

static inline __u32 take_u32(struct cursor *cursor)
{
	__u32 value = 0;

	take_copy(cursor, &value, sizeof(value));
	return value;
}

static inline __u64 take_u64(struct cursor *cursor)
{
	__u64 value = 0;

	take_copy(cursor, &value, sizeof(value));
	return value;
}

static inline __u64 take_u64_if(struct cursor *cursor, bool present)
{
	return present ? take_u64(cursor) : 0;
}

/* Takes a string with its NUL, but not the padding after that. */
static inline const char *take_string(struct cursor *cursor)
{
	return take_bytes(cursor, strnlen(cursor->next, cursor->left) + 1);
}

#endif /* LIB_CURSOR_H */
