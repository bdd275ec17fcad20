/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives encoders room for a record, with the header and the sample_id filled
 * in. A live writer puts it in this CPU's ring, and deals with ITRACE_START,
 * loss and waking the reader. A staged writer is the reader's own. That of an
 * event is a live one, whose ring is the program's.
 */
#ifndef MIRROR_WRITER_H
#define MIRROR_WRITER_H

#include "core/wakeup.h"
#include "core/watch.h"
#include "record/event_writer.h"

void mirror_writer_open_taskless(struct mirror_writer *writer, struct mirror_stream *stream);
void *mirror_writer_reserve(struct mirror_writer *writer, u32 type, unsigned int size);
void mirror_writer_lose(struct mirror_writer *writer, u32 type);
void *mirror_writer_add(struct mirror_writer *writer, u32 type, u16 misc, unsigned int body_size);
void *mirror_writer_add_pair(struct mirror_writer *writer, u32 type, u16 misc,
			     unsigned int body_size, unsigned int synth_body_size,
			     void **synth_body);
void mirror_writer_add_itrace_start(struct mirror_writer *writer);

void mirror_writer_open_staged(struct mirror_writer *writer, struct mirror_stream *stream,
			       struct mirror_pids pids);
void mirror_stage_lost(struct mirror_cpu *cpu);

static __always_inline void mirror_writer_init(struct mirror_writer *writer, struct mirror_cpu *cpu,
					       const struct mirror_watch *watch,
					       const struct task_struct *task)
{
	struct mirror_stream *stream = watch->stream;

	writer->stream = stream;
	writer->cpu = cpu;
	writer->event = NULL;
	writer->urgency = MIRROR_URGENCY_SOON;
	writer->pids = mirror_task_pids(stream, task);
	writer->id = cpu->id;
	writer->stream_id = watch->first_stream_id ? watch->first_stream_id + cpu->nr : cpu->id;
	writer->cpu_nr = cpu->nr;
}

/* mirror_writer_open() without the ITRACE_START that may be due. */
static __always_inline struct mirror_cpu *mirror_writer_open_bare(struct mirror_writer *writer,
								  const struct mirror_watch *watch,
								  const struct task_struct *task)
{
	struct mirror_cpu *cpu = this_cpu_ptr(watch->stream->cpus);

	mirror_writer_init(writer, cpu, watch, task);
	mirror_ring_enter(&cpu->ring);
	return cpu;
}

/*
 * Starts writing as @task, which runs on this CPU or is about to. The reader
 * spins until mirror_writer_close(), so do slow work before.
 */
static __always_inline void mirror_writer_open(struct mirror_writer *writer,
					       const struct mirror_watch *watch,
					       const struct task_struct *task)
{
	struct mirror_cpu *cpu;

	if (watch->stream->event) {
		mirror_event_writer_open_for(writer, watch->stream->event, task);
		return;
	}
	cpu = mirror_writer_open_bare(writer, watch, task);
	if (unlikely(READ_ONCE(cpu->itrace_start_due)))
		mirror_writer_add_itrace_start(writer);
}

static __always_inline void mirror_stream_writer_close(struct mirror_writer *writer)
{
	struct mirror_cpu *cpu = writer->cpu;
	enum mirror_urgency urgency = writer->urgency;
	unsigned long watermark = writer->stream->settings.watermark;

	if (unlikely(urgency == MIRROR_URGENCY_NONE))
		watermark = max(watermark, cpu->ring.size / 2);
	if (mirror_ring_fill(&cpu->ring) >= watermark)
		urgency = MIRROR_URGENCY_NOW;
	if (unlikely(urgency > READ_ONCE(cpu->signalled)))
		mirror_wakeup_from_ring(cpu, urgency);
	mirror_ring_leave(&cpu->ring);
}

static __always_inline void mirror_writer_close(struct mirror_writer *writer)
{
	if (writer->event)
		mirror_event_writer_close_slowly(writer);
	else
		mirror_stream_writer_close(writer);
}

/* Whether a staged writer is sure to have room for a few records of any kind. */
static inline bool mirror_stage_has_room(const struct mirror_stream *stream)
{
	return MIRROR_STAGE_SIZE - stream->stage.end >= PATH_MAX + 512 + MIRROR_STAGE_ADDITIONS;
}

#endif /* MIRROR_WRITER_H */
