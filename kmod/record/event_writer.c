// SPDX-License-Identifier: GPL-2.0-only
/* The writer of an event: its bytes go to the ring that the program has mapped, if any. */
#include "record/event_writer.h"

/* Writers look at a stream's state on their CPU. All events share this, with nothing due. */
DEFINE_PER_CPU(struct mirror_cpu, mirror_event_cpus);

void mirror_event_writer_open_for(struct mirror_writer *writer, struct mirror_event *event,
				  const struct task_struct *task)
{
	mirror_event_writer_open(writer, event, mirror_event_shown_copy(event, task), task);
}

/* So that the code is not in each function that can write to a stream too. */
void mirror_event_writer_close_slowly(struct mirror_writer *writer)
{
	mirror_event_writer_close(writer);
}

/* As in perf, nothing is lost while there are no pages to write to. */
void mirror_event_writer_lose(struct mirror_writer *writer)
{
	if (!writer->mapped || !writer->mapped->memory.size)
		return;
	atomic_long_inc(&writer->mapped->unreported);
	atomic64_inc(&writer->event->counter->lost_samples);
}

static __always_inline void *reserve(struct mirror_writer *writer, u32 type, unsigned int size)
{
	void *room = mirror_event_writer_claim(writer, type, size);

	if (unlikely(!room))
		mirror_event_writer_lose(writer);
	return room;
}

/* Puts a LOST record in the ring, if there is room for @size bytes behind it too. */
static noinline void *reserve_after_loss(struct mirror_writer *writer, u32 type, unsigned int size)
{
	const unsigned int lost_size = mirror_record_size(&writer->stream->settings,
							  sizeof(struct mirror_lost_body));
	void *room = reserve(writer, type, lost_size + size);
	struct mirror_writer lost_writer = *writer;
	struct mirror_lost_body *body;

	if (!room)
		return NULL;
	lost_writer.stream_id = writer->id;
	body = mirror_put_header_and_sample_id(&lost_writer, room, PERF_RECORD_LOST, 0,
					       sizeof(*body));
	body->id = writer->id;
	body->lost = atomic_long_xchg(&writer->mapped->unreported, 0);
	return room + lost_size;
}

void *mirror_event_writer_reserve(struct mirror_writer *writer, u32 type, unsigned int size)
{
	if (unlikely(!writer->mapped || size > PERFMIRROR_MAX_RECORD_SIZE)) {
		mirror_event_writer_lose(writer);
		return NULL;
	}
	if (unlikely(atomic_long_read(&writer->mapped->unreported)))
		return reserve_after_loss(writer, type, size);
	return reserve(writer, type, size);
}
