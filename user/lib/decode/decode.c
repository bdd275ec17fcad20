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

static const void *decode_namespaces(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_namespaces_record *namespaces = &decoder->namespaces;

	namespaces->pid = take_u32(body);
	namespaces->tid = take_u32(body);
	/* No record holds more, and the count must not overflow below. */
	namespaces->nr_links = min_size(take_u64(body), RECORD_SIZE_LIMIT);
	namespaces->links = take_bytes(body, namespaces->nr_links * sizeof(*namespaces->links));
	return namespaces;
}

static const void *decode_cgroup(struct decoder *decoder, struct cursor *body)
{
	decoder->cgroup.id = take_u64(body);
	decoder->cgroup.path = take_string(body);
	return &decoder->cgroup;
}

static const void *decode_ksymbol(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_ksymbol_record *ksymbol = &decoder->ksymbol;

	ksymbol->addr = take_u64(body);
	ksymbol->len = take_u32(body);
	ksymbol->type = take_u16(body);
	ksymbol->flags = take_u16(body);
	ksymbol->name = take_string(body);
	return ksymbol;
}

static const void *decode_bpf(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_bpf_record *bpf = &decoder->bpf;
	__u64 tag;

	bpf->type = take_u16(body);
	bpf->flags = take_u16(body);
	bpf->id = take_u32(body);
	tag = take_u64(body);
	memcpy(bpf->tag, &tag, sizeof(bpf->tag));
	return bpf;
}

static const void *decode_text_poke(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_text_poke_record *poke = &decoder->text_poke;

	poke->addr = take_u64(body);
	poke->old_len = take_u16(body);
	poke->new_len = take_u16(body);
	poke->old_bytes = take_bytes(body, poke->old_len);
	poke->new_bytes = take_bytes(body, poke->new_len);
	return poke;
}

static const void *decode_deferred(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_deferred_record *deferred = &decoder->deferred;

	deferred->cookie = take_u64(body);
	deferred->nr_callchain = min_size(take_u64(body), RECORD_SIZE_LIMIT);
	deferred->callchain = take_u64_array(body, deferred->nr_callchain);
	return deferred;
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
	[16] = { "NAMESPACES", decode_namespaces, true },
	[17] = { "KSYMBOL", decode_ksymbol, true },
	[18] = { "BPF_EVENT", decode_bpf, true },
	[19] = { "CGROUP", decode_cgroup, true },
	[20] = { "TEXT_POKE", decode_text_poke, false },
	[21] = { .name = "AUX_OUTPUT_HW_ID" },
	[22] = { "CALLCHAIN_DEFERRED", decode_deferred, false },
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

static void decode_body(struct decoder *decoder, struct cursor *body)
{
	struct perfmirror_record *record = &decoder->record;
	const struct record_type *type = &record_types[record->type];

	record->synthetic = type->in_snapshots && record->misc & PERFMIRROR_MISC_SYNTHETIC;
	if (type->decode)
		record->body = type->decode(decoder, body);
}

/*
 * A prototype may give one of perf's records any layout, but callers count on the body
 * that a type promises. So a record that is too short for it becomes a PROTO.
 */
static void present_as_proto(struct decoder *decoder)
{
	struct perfmirror_record *record = &decoder->record;

	decoder->protos[0].record = (struct perfmirror_proto_record){
		.type = decoder->raw_prototype.type,
		.values = decoder->protos[0].values,
	};
	record->type = PERFMIRROR_RECORD_SYNTH;
	record->subtype = PERFMIRROR_SYNTH_PROTO;
	record->proto = &decoder->protos[0].record;
	record->name = record->proto->type->name;
	record->synthetic = false;
}

static enum decode_result decode_raw(struct decoder *decoder, const struct event_table *events)
{
	struct perfmirror_record *record = &decoder->record;
	const struct known_type *known = &decoder->raw_types[record->type];
	const struct perfmirror_proto_type *type = (const void *)known->description;
	const struct perf_event_attr *attr = find_layout(record, events);
	struct cursor body = cursor_over_body(record->raw);

	if (!attr)
		return DECODE_MALFORMED;
	if (record->type == PERF_RECORD_SAMPLE) {
		perfmirror__decode_sample(decoder, attr, &body);
	} else {
		perfmirror__decode_sample_id(record, attr, &body);
		body.left -= record->fields ? perfmirror__sample_id_size(attr) : 0;
	}
	if (body.overrun)
		return DECODE_MALFORMED;

	decoder->raw_prototype = (struct perfmirror_raw_record){ type, body.next, body.left };
	record->raw_prototype = &decoder->raw_prototype;
	record->role = &known->role;
	if (record->name)
		decode_body(decoder, &body);
	else
		record->name = type->name;
	if (body.overrun)
		present_as_proto(decoder);
	return DECODE_OK;
}

static enum decode_result decode(struct decoder *decoder, const struct event_table *events,
				 const struct perf_event_header *header)
{
	struct perfmirror_record *record = &decoder->record;
	struct cursor body = cursor_over_body(header);
	const struct perf_event_attr *attr;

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
	if (unlikely(has_number(decoder->raw_numbers, header->type)))
		return decode_raw(decoder, events);
	if (!record->name)
		return DECODE_UNKNOWN;

	attr = find_layout(record, events);
	if (header->type == PERF_RECORD_SAMPLE) {
		if (!attr)
			return DECODE_MALFORMED;
		perfmirror__decode_sample(decoder, attr, &body);
	} else {
		decode_body(decoder, &body);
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
