// SPDX-License-Identifier: GPL-2.0-only
/* Reserves room for records, and reports those that found none as LOST. */
#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "core/prototype.h"
#include "core/switch_demand.h"
#include "record/writer.h"

/* Returns where the record goes in the ring entry that starts at @entry. */
static __always_inline void *put_key(const struct mirror_settings *settings, void *entry, u64 key)
{
	if (unlikely(settings->key_format.prefix))
		*(u64 *)entry = key;
	return entry + settings->key_format.prefix;
}

static noinline void *count_lost_record(struct mirror_writer *writer, u32 type, long unreported)
{
	struct mirror_cpu *cpu = writer->cpu;

	if (writer->event) {
		mirror_event_writer_lose(writer);
		return NULL;
	}
	local_inc(&cpu->lost[mirror_stats_index(type)]);
	WRITE_ONCE(cpu->last_lost_task.pid, writer->pids.pid);
	WRITE_ONCE(cpu->last_lost_task.tid, writer->pids.tid);
	/* Pairs with the exchange in mirror_stage_lost(), which reads last_lost_task. */
	atomic_long_add_return_release(unreported + 1, &cpu->unreported);
	writer->urgency = MIRROR_URGENCY_NOW;
	return NULL;
}

/* LOST carries the ring's id and CPU, not those of the record that follows it. */
static void use_ring_ids(struct mirror_writer *writer, const struct mirror_cpu *cpu)
{
	if (writer->id == cpu->id)
		return;
	writer->id = cpu->id;
	writer->stream_id = cpu->id;
	writer->cpu_nr = cpu->nr;
}

/* Puts a LOST record in the ring, if there is room for @size bytes behind it too. */
static noinline void *reserve_after_loss(struct mirror_writer *writer, u32 type, unsigned int size)
{
	const struct mirror_settings *settings = &writer->stream->settings;
	struct mirror_cpu *cpu = writer->cpu;
	const long count = atomic_long_xchg(&cpu->unreported, 0);
	struct mirror_writer lost_writer;
	unsigned int lost_size = 0;
	struct mirror_lost_body *body;
	void *entry;
	u64 key;

	if (count)
		lost_size = settings->key_format.prefix +
			    mirror_record_size(settings, sizeof(*body));
	entry = mirror_ring_reserve(&cpu->ring, lost_size + size, &key);
	if (!entry)
		return count_lost_record(writer, type, count);

	writer->time = mirror_shown_time(settings, key);
	if (count) {
		lost_writer = *writer;
		use_ring_ids(&lost_writer, cpu);
		local_inc(&cpu->produced[PERF_RECORD_LOST]);
		body = mirror_put_header_and_sample_id(&lost_writer, put_key(settings, entry, key),
						       PERF_RECORD_LOST, 0, sizeof(*body));
		*body = (struct mirror_lost_body){ .id = cpu->id, .lost = count };
	}
	return put_key(settings, entry + lost_size, key);
}

static void count_staged(struct mirror_stage *stage, u32 type)
{
	unsigned long *produced = &stage->produced[mirror_stats_index(type)];

	WRITE_ONCE(*produced, *produced + 1);
}

static void *reserve_staged(struct mirror_writer *writer, u32 type, unsigned int size)
{
	struct mirror_stage *stage = &writer->stream->stage;
	void *record = stage->data + stage->end;

	lockdep_assert_held(&writer->stream->read_lock);

	if (WARN_ON_ONCE(size > MIRROR_STAGE_SIZE - stage->end))
		return NULL;
	stage->end += size;
	writer->time = stage->time;
	count_staged(stage, type);
	return record;
}

static noinline void *add_staged(struct mirror_writer *writer, u32 type, u16 misc,
				 unsigned int body_size)
{
	void *record = reserve_staged(writer, type,
				      mirror_record_size(&writer->stream->settings, body_size));

	return record ? mirror_put_header_and_sample_id(writer, record, type, misc, body_size) :
			NULL;
}

static __always_inline void *reserve(struct mirror_writer *writer, u32 type, unsigned int size)
{
	const struct mirror_settings *settings = &writer->stream->settings;
	struct mirror_cpu *cpu = writer->cpu;
	void *entry;
	u64 key;

	if (writer->event)
		return mirror_event_writer_reserve(writer, type, size);

	size += settings->key_format.prefix;
	local_inc(&cpu->produced[mirror_stats_index(type)]);
	if (unlikely(atomic_long_read(&cpu->unreported)))
		return reserve_after_loss(writer, type, size);

	entry = mirror_ring_reserve(&cpu->ring, size, &key);
	if (unlikely(!entry))
		return count_lost_record(writer, type, 0);
	writer->time = mirror_shown_time(settings, key);
	return put_key(settings, entry, key);
}

/* Like mirror_writer_add(), but the caller writes the whole record. Live writers only. */
void *mirror_writer_reserve(struct mirror_writer *writer, u32 type, unsigned int size)
{
	return reserve(writer, type, size);
}

/* Counts a record that cannot be made as one that found no room. Live writers only. */
void mirror_writer_lose(struct mirror_writer *writer, u32 type)
{
	local_inc(&writer->cpu->produced[mirror_stats_index(type)]);
	count_lost_record(writer, type, 0);
}

/*
 * Returns the body of a new record, of which the caller must write every byte,
 * or NULL if the record is lost. @body_size is a multiple of 8.
 */
void *mirror_writer_add(struct mirror_writer *writer, u32 type, u16 misc, unsigned int body_size)
{
	void *record;

	if (unlikely(!writer->cpu))
		return add_staged(writer, type, misc, body_size);

	record = reserve(writer, type, mirror_record_size(&writer->stream->settings, body_size));
	return likely(record) ?
		       mirror_put_header_and_sample_id(writer, record, type, misc, body_size) :
		       NULL;
}

/*
 * Like mirror_writer_add(), but a SYNTH record follows, whose body is returned
 * in @synth_body. The two are one entry of the ring: they have the same time,
 * nothing can come between them, and they are lost together.
 */
void *mirror_writer_add_pair(struct mirror_writer *writer, u32 type, u16 misc,
			     unsigned int body_size, unsigned int synth_body_size,
			     void **synth_body)
{
	const struct mirror_settings *settings = &writer->stream->settings;
	const unsigned int size = mirror_record_size(settings, body_size);
	const unsigned int both = size + mirror_record_size(settings, synth_body_size);
	void *record;

	if (writer->cpu) {
		local_inc(&writer->cpu->produced[PERFMIRROR_STATS_SYNTH]);
		record = mirror_writer_reserve(writer, type, both);
		if (!record)
			return count_lost_record(writer, PERFMIRROR_RECORD_SYNTH, 0);
	} else {
		record = reserve_staged(writer, type, both);
		if (!record)
			return NULL;
		count_staged(&writer->stream->stage, PERFMIRROR_RECORD_SYNTH);
	}
	*synth_body = mirror_put_header_and_sample_id(writer, record + size,
						      PERFMIRROR_RECORD_SYNTH, 0, synth_body_size);
	return mirror_put_header_and_sample_id(writer, record, type, misc, body_size);
}

void mirror_writer_add_itrace_start(struct mirror_writer *writer)
{
	struct mirror_pids *body;
	unsigned long flags;

	/* An interrupt's record must not get in between. */
	local_irq_save(flags);
	if (mirror_take_itrace_start(writer->cpu) &&
	    !mirror_is_replaced(writer->stream, PERF_RECORD_ITRACE_START)) {
		body = mirror_writer_add(writer, PERF_RECORD_ITRACE_START, 0, sizeof(*body));
		if (body)
			*body = writer->pids;
	}
	local_irq_restore(flags);
}

/* Needs no closing. The records go at the end of the current batch. */
void mirror_writer_open_staged(struct mirror_writer *writer, struct mirror_stream *stream,
			       struct mirror_pids pids)
{
	*writer = (struct mirror_writer){
		.stream = stream,
		.pids = pids,
		.id = mirror_stream_id(stream, 0, nr_cpu_ids),
		.stream_id = mirror_stream_id(stream, 0, nr_cpu_ids),
		.cpu_nr = PERFMIRROR_NO_CPU,
	};
}

/* For a live record that comes from no task and no CPU, and so needs no ITRACE_START. */
void mirror_writer_open_taskless(struct mirror_writer *writer, struct mirror_stream *stream)
{
	mirror_writer_open_staged(writer, stream, MIRROR_NO_TASK);
	writer->cpu = this_cpu_ptr(stream->cpus);
	writer->urgency = MIRROR_URGENCY_SOON;
	mirror_ring_enter(&writer->cpu->ring);
}

/* Stages a LOST record for @cpu's unreported losses, once its ring has been emptied. */
void mirror_stage_lost(struct mirror_cpu *cpu)
{
	/* Pairs with the release in count_lost_record(): records before the loss are seen. */
	long count = atomic_long_read_acquire(&cpu->unreported);
	struct mirror_writer writer;
	struct mirror_lost_body *body;
	struct mirror_pids task;

	if (!count || mirror_ring_fill(&cpu->ring))
		return;
	if (!atomic_long_try_cmpxchg(&cpu->unreported, &count, 0))
		return;

	task.pid = READ_ONCE(cpu->last_lost_task.pid);
	task.tid = READ_ONCE(cpu->last_lost_task.tid);
	mirror_writer_open_staged(&writer, cpu->stream, task);
	use_ring_ids(&writer, cpu);
	body = mirror_writer_add(&writer, PERF_RECORD_LOST, 0, sizeof(*body));
	if (body)
		*body = (struct mirror_lost_body){ .id = cpu->id, .lost = count };
}
