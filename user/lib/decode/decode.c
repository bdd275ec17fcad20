// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the record types that the kernel's perf defines. */
#include <sys/mman.h>

#include "decode/decoder.h"

#define BUILD_ID_MAX_SIZE 20

static void decode_mmap_range(struct perfmirror_mmap_record *map, struct cursor *body)
{
	memset(map, 0, sizeof(*map));
	map->pid = take_u32(body);
	map->tid = take_u32(body);
	map->addr = take_u64(body);
	map->len = take_u64(body);
	map->pgoff = take_u64(body);
}

static const void *decode_mmap(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_mmap_record *map = &decoder->mmap;

	decode_mmap_range(map, body);
	map->prot = decoder->record.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC;
	map->filename = take_string(body);
	return map;
}

static const void *decode_mmap2(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_mmap_record *map = &decoder->mmap;

	decode_mmap_range(map, body);
	if (decoder->record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		/* One byte of size, and three that are reserved. */
		const __u8 *size = take_bytes(body, 4);

		map->build_id_size = size ? min_size(*size, BUILD_ID_MAX_SIZE) : 0;
		map->build_id = take_bytes(body, BUILD_ID_MAX_SIZE);
	} else {
		map->maj = take_u32(body);
		map->min = take_u32(body);
		map->ino = take_u64(body);
		map->ino_generation = take_u64(body);
	}
	map->prot = take_u32(body);
	map->flags = take_u32(body);
	map->filename = take_string(body);
	return map;
}

static const void *decode_comm(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_comm_record *comm = &decoder->comm;

	comm->pid = take_u32(body);
	comm->tid = take_u32(body);
	comm->comm = take_string(body);
	comm->exec = decoder->record.misc & PERF_RECORD_MISC_COMM_EXEC;
	return comm;
}

static const void *decode_task(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_task_record *task = &decoder->task;

	task->pid = take_u32(body);
	task->ppid = take_u32(body);
	task->tid = take_u32(body);
	task->ptid = take_u32(body);
	task->time = take_u64(body);
	return task;
}

static const void *decode_itrace_start(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_task_record *task = &decoder->task;

	memset(task, 0, sizeof(*task));
	task->pid = take_u32(body);
	task->tid = take_u32(body);
	return task;
}

static const void *decode_switch(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_switch_record *context_switch = &decoder->context_switch;
	const bool wide = decoder->record.type == PERF_RECORD_SWITCH_CPU_WIDE;

	context_switch->next_prev_pid = wide ? take_u32(body) : 0;
	context_switch->next_prev_tid = wide ? take_u32(body) : 0;
	context_switch->out = decoder->record.misc & PERF_RECORD_MISC_SWITCH_OUT;
	context_switch->preempt = decoder->record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	return context_switch;
}

static const void *decode_lost(struct decoder *decoder, struct cursor *body)
{
	decoder->lost.id = take_u64_if(body, decoder->record.type == PERF_RECORD_LOST);
	decoder->lost.lost = take_u64(body);
	return &decoder->lost;
}

static const void *decode_throttle(struct decoder *decoder, struct cursor *body)
{
	decoder->throttle.time = take_u64(body);
	decoder->throttle.id = take_u64(body);
	decoder->throttle.stream_id = take_u64(body);
	return &decoder->throttle;
}

/* Indexed by number, since the system's headers may not name the newest types. */
static const struct record_type {
	const char *name;
	const void *(*decode)(struct decoder *decoder, struct cursor *body);
	bool in_snapshots;
} record_types[] = {
	[1] = { "MMAP", decode_mmap, true },
	[2] = { "LOST", decode_lost, false },
	[3] = { "COMM", decode_comm, true },
	[4] = { "EXIT", decode_task, true },
	[5] = { "THROTTLE", decode_throttle, false },
	[6] = { "UNTHROTTLE", decode_throttle, false },
	[7] = { "FORK", decode_task, true },
	[8] = { .name = "READ" },
	[9] = { .name = "SAMPLE" },
	[10] = { "MMAP2", decode_mmap2, true },
	[11] = { .name = "AUX" },
	[12] = { "ITRACE_START", decode_itrace_start, false },
	[13] = { "LOST_SAMPLES", decode_lost, false },
	[14] = { "SWITCH", decode_switch, false },
	[15] = { "SWITCH_CPU_WIDE", decode_switch, false },
	[16] = { .name = "NAMESPACES" },
	[17] = { .name = "KSYMBOL" },
	[18] = { .name = "BPF_EVENT" },
	[19] = { .name = "CGROUP" },
	[20] = { .name = "TEXT_POKE" },
	[21] = { .name = "AUX_OUTPUT_HW_ID" },
	[22] = { .name = "CALLCHAIN_DEFERRED" },
};

const char *perfmirror_type_name(__u32 type, __u32 subtype)
{
	if (type == PERFMIRROR_RECORD_SYNTH)
		return perfmirror__synth_name(subtype);
	return type < ARRAY_SIZE(record_types) ? record_types[type].name : NULL;
}

/* Sets record->event. Returns an attr that gives the record's layout, or NULL if none does. */
static const struct perf_event_attr *find_layout(struct perfmirror_record *record,
						 const struct event_table *events)
{
	const struct perfmirror_event *first = perfmirror__events_at(events, 0);

	record->event = first;
	if (events->count > 1)
		record->event = perfmirror__events_find(events, perfmirror__peek_id(first->attr,
										    record->raw));
	if (record->event)
		return record->event->attr;
	return first && !events->layouts_differ ? first->attr : NULL;
}

static enum decode_result decode(struct decoder *decoder, const struct event_table *events,
				 const struct perf_event_header *header)
{
	struct perfmirror_record *record = &decoder->record;
	struct cursor body = cursor_over_body(header);
	const struct perf_event_attr *attr;
	const struct record_type *type;

	*record = (struct perfmirror_record){
		.raw = header,
		.type = header->type,
		.misc = header->misc,
		.pid = -1,
		.tid = -1,
		.cpu = PERFMIRROR_NO_CPU,
	};
	if (header->type == PERFMIRROR_RECORD_SYNTH)
		return perfmirror__decode_synth(decoder, events);
	record->name = perfmirror_type_name(header->type, 0);
	if (!record->name)
		return DECODE_UNKNOWN;

	attr = find_layout(record, events);
	if (header->type == PERF_RECORD_SAMPLE) {
		if (!attr)
			return DECODE_MALFORMED;
		perfmirror__decode_sample(decoder, attr, &body);
	} else {
		type = &record_types[header->type];
		record->synthetic = type->in_snapshots && header->misc & PERFMIRROR_MISC_SYNTHETIC;
		if (type->decode)
			record->body = type->decode(decoder, &body);
		if (attr)
			perfmirror__decode_sample_id(record, attr, &body);
	}
	return body.overrun ? DECODE_MALFORMED : DECODE_OK;
}

enum decode_result perfmirror__decode(struct decoder *decoder, const struct event_table *events,
				      const struct perf_event_header *header)
{
	const enum decode_result result = decode(decoder, events, header);

	/* The perf tool gives a time of 0 to the records that it generates from /proc. */
	if (decoder->has_clock && decoder->record.time)
		decoder->record.wall_ns = decoder->record.time + decoder->wall_minus_clock;
	return result;
}
