/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Splits a side-band record into named fields, so that a difference can be named. */
#ifndef LIB_FIELDS_H
#define LIB_FIELDS_H

#include "base/base.h"

#define MAX_FIELDS 25

/* How the comparison uses a field. TIME, ID and STREAM_ID need not be equal on both sides. */
enum role {
	PLAIN,
	TIME,
	ID,
	STREAM_ID,
	CPU,
	WRITER, /* the tid of the task that wrote the record */
};

struct field {
	const char *name;
	unsigned int size;
	enum role role;
};

/* A record cut into fields, which cover every byte of it. */
struct layout {
	struct field fields[MAX_FIELDS];
	const char *bytes[MAX_FIELDS];
	const char *end;
	unsigned int nr;
};

/* The PERF_SAMPLE_* bits of the fields that @attr puts in a record's sample_id. */
__u64 perfmirror__sample_id_type(const struct perf_event_attr *attr);

/* @sample_type comes from the function above. Returns false if the record is too short. */
bool perfmirror__split_record(__u64 sample_type, const struct perf_event_header *record,
			      struct layout *layout);

/* @size is at most 8. This is for a little-endian machine. */
static inline __u64 read_number(const void *bytes, size_t size)
{
	__u64 number = 0;

	memcpy(&number, bytes, size);
	return number;
}

#endif /* LIB_FIELDS_H */
