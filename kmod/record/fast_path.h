/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fast path, for the frequent records of a stream like that of "perfmirror
 * record", or of an event. All of it is inlined, so the writer stays in registers,
 * and for a stream the tests for the sample_id's fields are compiled away.
 *
 * It leaves everything unusual to the general writer: its functions then return
 * false, and have changed nothing.
 */
#ifndef MIRROR_FAST_PATH_H
#define MIRROR_FAST_PATH_H

#include <linux/timekeeping.h>

#include "record/site.h"
#include "record/writer.h"

#define MIRROR_USUAL_SAMPLE_ID_SIZE (HWEIGHT32(MIRROR_USUAL_FIELDS) * sizeof(u64))

static inline bool mirror_fast_path_fits(const struct mirror_settings *settings)
{
	return settings->sample_id_fields == MIRROR_USUAL_FIELDS && !settings->key_format.prefix &&
	       settings->order_clock == ktime_get_mono_fast_ns && !settings->shown_clock;
}

static __always_inline bool mirror_has_fast_path(const struct mirror_stream *stream)
{
	return likely(READ_ONCE(stream->fast_path));
}

/*
 * Opens @writer and returns room for @size bytes, or NULL. Needs mirror_has_fast_path().
 * Close it with mirror_stream_writer_close().
 */
static __always_inline void *mirror_fast_claim(struct mirror_writer *writer,
					       const struct mirror_watch *watch,
					       const struct task_struct *task, unsigned int size)
{
	struct mirror_cpu *cpu = this_cpu_ptr(watch->stream->cpus);
	unsigned long position;
	u64 key;

	if (unlikely(READ_ONCE(cpu->itrace_start_due) | atomic_long_read(&cpu->unreported)))
		return NULL;

	mirror_ring_enter(&cpu->ring);
	if (!mirror_ring_claim(&cpu->ring, size, ktime_get_mono_fast_ns, &position, &key)) {
		mirror_ring_leave(&cpu->ring);
		return NULL;
	}
	mirror_writer_init(writer, cpu, watch, task);
	writer->time = key + writer->stream->settings.key_format.time_offset;
	return mirror_ring_at(&cpu->ring, position);
}

/* The same for one record. Sets @body to what follows its header. */
static __always_inline bool mirror_fast_reserve(struct mirror_writer *writer,
						const struct mirror_watch *watch,
						const struct task_struct *task, u32 type, u16 misc,
						unsigned int size, void **body)
{
	struct perf_event_header *header = mirror_fast_claim(writer, watch, task, size);

	if (!header)
		return false;
	local_inc(&writer->cpu->produced[type]);
	*header = (struct perf_event_header){ .type = type, .misc = misc, .size = size };
	*body = header + 1;
	return true;
}

/* The same for a record that ends in a sample_id, which this writes. */
static __always_inline bool mirror_fast_add(struct mirror_writer *writer,
					    const struct mirror_watch *watch,
					    const struct task_struct *task, u32 type, u16 misc,
					    unsigned int body_size, void **body)
{
	const unsigned int size = sizeof(struct perf_event_header) + body_size +
				  MIRROR_USUAL_SAMPLE_ID_SIZE;

	if (!mirror_fast_reserve(writer, watch, task, type, misc, size, body))
		return false;
	mirror_put_sample_id(writer, *body + body_size, MIRROR_USUAL_FIELDS);
	return true;
}

/* The same for any event that has no prototypes. @copy is as for mirror_event_writer_open(). */
static __always_inline bool mirror_event_fast_add(struct mirror_writer *writer,
						  struct mirror_event *event,
						  const struct perf_event *copy,
						  const struct task_struct *task, u32 type,
						  u16 misc, unsigned int body_size, void **body)
{
	void *record = NULL;

	if (mirror_has_prototypes(&event->stream))
		return false;
	mirror_event_writer_open(writer, event, copy, task);
	if (likely(writer->mapped && !atomic_long_read(&writer->mapped->unreported)))
		record = mirror_event_writer_claim(writer, type,
						   mirror_record_size(&event->stream.settings,
								      body_size));
	if (unlikely(!record)) {
		mirror_event_writer_close(writer);
		return false;
	}
	*body = mirror_put_header_and_sample_id(writer, record, type, misc, body_size);
	return true;
}

#endif /* MIRROR_FAST_PATH_H */
