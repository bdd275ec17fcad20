/* SPDX-License-Identifier: GPL-2.0-only */
/* What record/writer.h does for an event. */
#ifndef MIRROR_EVENT_WRITER_H
#define MIRROR_EVENT_WRITER_H

#include "core/event.h"
#include "record/frame.h"

DECLARE_PER_CPU(struct mirror_cpu, mirror_event_cpus);

void mirror_event_writer_open_for(struct mirror_writer *writer, struct mirror_event *event,
				  const struct task_struct *task);
void *mirror_event_writer_reserve(struct mirror_writer *writer, u32 type, unsigned int size);
void mirror_event_writer_close_slowly(struct mirror_writer *writer);
void mirror_event_writer_lose(struct mirror_writer *writer);

/* Finding @task's copy of the counter takes time, and only STREAM_ID would show the difference. */
static inline const struct perf_event *mirror_event_shown_copy(const struct mirror_event *event,
							       const struct task_struct *task)
{
	if (event->stream.settings.sample_id_fields & PERF_SAMPLE_STREAM_ID)
		return mirror_event_copy(event, task);
	return event->counter;
}

/* @ring is the event's, or about to be. It may be NULL. */
static __always_inline void mirror_event_writer_open_on(struct mirror_writer *writer,
							struct mirror_event *event,
							struct mirror_mapped_ring *ring,
							const struct perf_event *copy,
							const struct task_struct *task)
{
	writer->stream = &event->stream;
	writer->cpu = this_cpu_ptr(&mirror_event_cpus);
	writer->event = event;
	writer->mapped = ring;
	writer->pids = mirror_task_pids(&event->stream, task);
	writer->id = event->counter->id;
	writer->stream_id = copy->id;
	writer->cpu_nr = smp_processor_id();
	if (writer->mapped)
		mirror_mapped_ring_enter(writer->mapped);
}

/* As mirror_writer_open(). The stream id is that of @copy, one of @event's counters. */
static __always_inline void mirror_event_writer_open(struct mirror_writer *writer,
						     struct mirror_event *event,
						     const struct perf_event *copy,
						     const struct task_struct *task)
{
	mirror_event_writer_open_on(writer, event, rcu_dereference_sched(event->ring), copy, task);
}

/* The writer has a ring. Returns NULL if that has no room, and counts no loss. */
static __always_inline void *mirror_event_writer_claim(struct mirror_writer *writer, u32 type,
						       unsigned int size)
{
	struct mirror_event *event = writer->event;

	writer->time = event->counter->clock();
	return mirror_mapped_ring_reserve(writer->mapped, size,
					  type == PERF_RECORD_SAMPLE ? NULL :
								       &event->user.signal_due);
}

/* For a sample that is in the ring. */
static inline void mirror_event_count_sample(const struct mirror_writer *writer)
{
	const struct perf_event_attr *attr = &writer->stream->settings.attr;
	struct mirror_mapped_ring *ring = writer->mapped;

	if (attr->watermark || !attr->wakeup_events ||
	    atomic_inc_return(&ring->nr_samples) < (int)attr->wakeup_events)
		return;
	atomic_sub(attr->wakeup_events, &ring->nr_samples);
	/* As in perf, this also moves the next watermark by a byte. */
	atomic_long_inc(&ring->woken_at);
	mirror_mapped_ring_wake_later(ring);
}

static __always_inline void mirror_event_writer_close(struct mirror_writer *writer)
{
	if (writer->mapped)
		mirror_mapped_ring_leave(writer->mapped);
}

#endif /* MIRROR_EVENT_WRITER_H */
