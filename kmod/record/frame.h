/* SPDX-License-Identifier: GPL-2.0-only */
/* What every writer puts around the body of a record: the header and the sample_id. */
#ifndef MIRROR_FRAME_H
#define MIRROR_FRAME_H

#include "record/words.h"

struct mirror_writer {
	struct mirror_stream *stream;
	/* NULL in a staged writer. */
	struct mirror_cpu *cpu;
	/* In an event's writer. @mapped is NULL if the event has no ring. */
	struct mirror_event *event;
	struct mirror_mapped_ring *mapped;
	/* How soon to wake the reader if the ring stays below its watermark. */
	enum mirror_urgency urgency;

	/* The sample_id. The time is that of the last record added. */
	struct mirror_pids pids;
	u64 time;
	u64 id;
	u64 stream_id;
	u32 cpu_nr;
};

/* Writes the fields that a sample and a sample_id have in common. Returns their end. */
static __always_inline u64 *mirror_put_id_fields(const struct mirror_writer *writer, u64 *field,
						 u64 fields)
{
	if (fields & PERF_SAMPLE_TID)
		*(struct mirror_pids *)field++ = writer->pids;
	if (fields & PERF_SAMPLE_TIME)
		*field++ = writer->time;
	if (fields & PERF_SAMPLE_ID)
		*field++ = writer->id;
	if (fields & PERF_SAMPLE_STREAM_ID)
		*field++ = writer->stream_id;
	if (fields & PERF_SAMPLE_CPU) {
		u32 *cpu_and_zero = (u32 *)field++;

		cpu_and_zero[0] = writer->cpu_nr;
		cpu_and_zero[1] = 0;
	}
	return field;
}

static __always_inline void mirror_put_sample_id(const struct mirror_writer *writer, u64 *field,
						 u64 fields)
{
	field = mirror_put_id_fields(writer, field, fields);
	if (unlikely(fields & ~MIRROR_SAMPLE_ID_FIELDS))
		field = mirror_put_id_words(writer->stream, writer->pids, field);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*field = writer->id;
}

struct mirror_lost_body {
	u64 id;
	u64 lost;
};

static inline unsigned int mirror_record_size(const struct mirror_settings *settings,
					      unsigned int body_size)
{
	return sizeof(struct perf_event_header) + body_size + settings->sample_id_size;
}

/* Writes all of a record but its body, which it returns. */
static __always_inline void *mirror_put_header_and_sample_id(const struct mirror_writer *writer,
							     void *record, u32 type, u16 misc,
							     unsigned int body_size)
{
	const struct mirror_settings *settings = &writer->stream->settings;
	struct perf_event_header *header = record;
	void *body = header + 1;

	header->type = type;
	header->misc = misc;
	header->size = mirror_record_size(settings, body_size);

	/* With a constant, the test for each field is compiled away. */
	if (likely(settings->sample_id_fields == MIRROR_USUAL_FIELDS))
		mirror_put_sample_id(writer, body + body_size, MIRROR_USUAL_FIELDS);
	else if (type != PERF_RECORD_SAMPLE)
		mirror_put_sample_id(writer, body + body_size, settings->sample_id_fields);
	return body;
}

#endif /* MIRROR_FRAME_H */
