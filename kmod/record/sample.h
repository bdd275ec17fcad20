/* SPDX-License-Identifier: GPL-2.0-only */
/* The encoder of samples, for streams and events alike. */
#ifndef MIRROR_RECORD_SAMPLE_H
#define MIRROR_RECORD_SAMPLE_H

#include "arch/callchain.h"
#include "record/writer.h"

struct mirror_sample {
	/* That of a &struct mirror_event_settings. */
	const struct perf_event_attr *attr;
	/* Of the header, the fields of one word, and the values. */
	unsigned int size;
	struct pt_regs *regs;
	const struct perf_sample_data *data;
	/* NULL unless @attr asks for it. */
	const struct mirror_callchain *callchain;
	/* For PERF_SAMPLE_READ: writes the counters' @values, and returns their end. */
	u64 *(*put_values)(u64 *field, const void *values);
	const void *values;
};

/* Which user registers a sample gets, and how many bytes of their stack. */
struct mirror_user_state {
	struct pt_regs *regs;
	u32 stack_size;
	/* Then it gets neither. */
	bool is_of_other_task;
};

bool mirror_write_sample(struct mirror_writer *writer, const struct mirror_sample *sample);

/* Its steps, and where the fields are, for record/sample_site.c. */
size_t mirror_sample_measure(const struct mirror_sample *sample, size_t limit,
			     struct mirror_user_state *user);
void mirror_sample_put(const struct mirror_writer *writer, void *body,
		       const struct mirror_sample *sample, const struct mirror_user_state *user);
size_t mirror_sample_offset(const struct mirror_sample *sample,
			    const struct mirror_user_state *user, u64 field);
u16 mirror_sample_position(u64 field);
u64 mirror_sample_field_at(u16 position);

void mirror_write_throttling(struct mirror_writer *writer, bool *was_throttled, bool throttled);
u64 *mirror_put_ids_and_address(const struct mirror_writer *writer, u64 *field, u64 fields,
				const struct perf_sample_data *data);

/* A hardware interrupt can come late, and must not show a kernel address then. */
static __always_inline bool mirror_sample_is_wanted(const struct perf_event_attr *attr,
						    struct pt_regs *regs)
{
	return !attr->exclude_kernel || user_mode(regs);
}

static __always_inline u16 mirror_sample_misc(struct pt_regs *regs)
{
	return user_mode(regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
}

/* Only the output of BPF programs has more than one fragment. */
static __always_inline u32 mirror_raw_length(const struct perf_sample_data *data)
{
	return data->sample_flags & PERF_SAMPLE_RAW && data->raw ? data->raw->frag.size : 0;
}

/* With its size in front, raw data fills whole words. */
static __always_inline u32 mirror_raw_size(const struct perf_sample_data *data)
{
	return ALIGN(sizeof(u32) + mirror_raw_length(data), sizeof(u64));
}

static __always_inline u64 *mirror_put_raw(u64 *field, const struct perf_sample_data *data)
{
	const u32 length = mirror_raw_length(data), size = mirror_raw_size(data);
	u64 *end = (void *)field + size;

	end[-1] = 0;
	*(u32 *)field = size - sizeof(u32);
	if (length)
		memcpy((u32 *)field + 1, data->raw->frag.data, length);
	return end;
}

/* Those before the values. Returns their end. */
static __always_inline u64 *mirror_put_first_fields(const struct mirror_writer *writer, u64 *field,
						    u64 fields, struct pt_regs *regs,
						    const struct perf_sample_data *data)
{
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*field++ = writer->id;
	if (fields & PERF_SAMPLE_IP)
		*field++ = instruction_pointer(regs);
	if (unlikely(fields & PERF_SAMPLE_ADDR))
		field = mirror_put_ids_and_address(writer, field, fields, data);
	else
		field = mirror_put_id_fields(writer, field, fields);
	if (fields & PERF_SAMPLE_PERIOD)
		*field++ = data->period;
	return field;
}

#endif /* MIRROR_RECORD_SAMPLE_H */
