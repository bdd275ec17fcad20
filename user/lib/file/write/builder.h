/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Puts together, in memory, the records and sections that do not come from the module. */
#ifndef LIB_BUILDER_H
#define LIB_BUILDER_H

#include "file/perf_data.h"

/* All zeros is empty. The caller frees @data. Failures are remembered, to be checked at the end. */
struct builder {
	char *data;
	size_t size, room;
	/* Where the last record begins. */
	size_t record;
	bool out_of_memory, has_oversized_record;
};

struct sample_id {
	__u32 pid, tid;
	__u64 time;
	__u64 id;
	__u32 cpu;
};

/* Adds zeros if @data is NULL. */
void perfmirror__add_bytes(struct builder *out, const void *data, size_t size);
void perfmirror__begin_record(struct builder *out, __u32 type, __u16 misc);
/* Pads the record, and sets its size. */
void perfmirror__end_record(struct builder *out);
/* For a record of the kernel's kind. @event is the stream's dummy event, and decides the sample_id. */
void perfmirror__end_own_record(struct builder *out, const struct perfmirror_event *event,
				__u32 pid, __u32 tid, __u64 time);
/* Backdates the last record to @time, as a copy, which our own reader leaves out. */
void perfmirror__keep_for_perf(struct builder *out, const struct perf_event_attr *attr, __u64 time);
/* Writes the fields of @id that @attr asks for, and returns their end. */
__u64 *perfmirror__put_sample_id(__u64 *word, const struct perf_event_attr *attr,
				 const struct sample_id *id);

#define add_value(out, type, value) perfmirror__add_bytes(out, &(type){ value }, sizeof(type))
#define add_u16(out, value)	    add_value(out, __u16, value)
#define add_u32(out, value)	    add_value(out, __u32, value)
#define add_u64(out, value)	    add_value(out, __u64, value)

/* Adds @length bytes, and from 1 to 8 zeros that make them a multiple of 8. */
static inline void add_padded(struct builder *out, const char *text, size_t length)
{
	perfmirror__add_bytes(out, text, length);
	perfmirror__add_bytes(out, NULL, align8(length + 1) - length);
}

static inline void add_name(struct builder *out, const char *name)
{
	add_padded(out, name, strlen(name));
}

static inline void add_alignment(struct builder *out)
{
	perfmirror__add_bytes(out, NULL, align8(out->size) - out->size);
}

#endif /* LIB_BUILDER_H */
