// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes SYNTH records, and remembers the prototypes that PROTO_TYPE records describe. */
#include "decode/decoder.h"

#define IDENTIFIER_CHARS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static enum decode_result decode_wall_clock(struct decoder *decoder, struct cursor *payload)
{
	const struct perfmirror_wall_clock *pair = take_bytes(payload, sizeof(*pair));

	decoder_set_clock(decoder, pair->clock_ns, pair->wall_ns);
	decoder->wall_clock = (struct perfmirror_wall_clock_record){
		.clock_ns = pair->clock_ns,
		.wall_ns = pair->wall_ns,
		.clockid = pair->clockid,
		.boot_id = decoder->boot_id[0] ? decoder->boot_id : NULL,
	};
	decoder->record.wall_clock = &decoder->wall_clock;
	return DECODE_OK;
}

/* These names are printed without escaping, so a file must not put arbitrary bytes in them. */
static bool is_identifier(const char name[PERFMIRROR_NAME_SIZE])
{
	return name[0] && memchr(name, 0, PERFMIRROR_NAME_SIZE) &&
	       !name[strspn(name, IDENTIFIER_CHARS)];
}

static struct perfmirror_proto_type *find_type(struct decoder *decoder, __u32 type_id)
{
	for (size_t i = 0; i < min_size(decoder->nr_types_seen, MAX_KNOWN_TYPES); i++) {
		struct perfmirror_proto_type *type = (void *)decoder->types[i];

		if (type->type_id == type_id)
			return type;
	}
	return NULL;
}

static enum decode_result decode_proto_type(struct decoder *decoder, struct cursor *payload)
{
	const struct perfmirror_proto_type *type = take_bytes(payload, sizeof(*type));
	void *copy;

	if (type->nr_fields > PERFMIRROR_MAX_FIELDS || !is_identifier(type->name) ||
	    !take_bytes(payload, type->nr_fields * sizeof(type->fields[0])))
		return DECODE_MALFORMED;
	for (size_t i = 0; i < type->nr_fields; i++) {
		if (!is_identifier(type->fields[i].name) || !type->fields[i].kind)
			return DECODE_MALFORMED;
	}

	copy = find_type(decoder, type->type_id);
	if (!copy)
		copy = decoder->types[decoder->nr_types_seen++ % MAX_KNOWN_TYPES];
	memcpy(copy, type, sizeof(*type) + type->nr_fields * sizeof(type->fields[0]));
	return DECODE_OK;
}

static enum decode_result decode_proto(struct decoder *decoder, struct cursor *payload)
{
	const struct perfmirror_proto *start = take_bytes(payload, sizeof(*start));
	const struct perfmirror_proto_type *type = find_type(decoder, start->type_id);
	char *copy = decoder->proto_data;

	if (!type)
		return DECODE_UNKNOWN;

	for (size_t i = 0; i < type->nr_fields; i++) {
		struct perfmirror_proto_value *value = &decoder->proto_values[i];
		const void *data;

		*value = (struct perfmirror_proto_value){ .number = take_u64(payload) };
		if (type->fields[i].kind < PERFMIRROR_FIELD_STRING)
			continue;
		data = take_bytes(payload, value->number);
		if (!data)
			return DECODE_MALFORMED;
		take_bytes(payload, -value->number % sizeof(__u64));
		value->data = copy;
		copy = mempcpy(copy, data, value->number);
		*copy++ = '\0';
	}
	decoder->proto = (struct perfmirror_proto_record){ type, decoder->proto_values };
	decoder->record.proto = &decoder->proto;
	decoder->record.name = type->name;
	return payload->overrun ? DECODE_MALFORMED : DECODE_OK;
}

/* In record version 1 it has no payload. */
static enum decode_result decode_fork_copy(struct decoder *decoder, struct cursor *payload)
{
	static const struct perfmirror_fork_copy empty;

	decoder->record.fork_copy = take_bytes(payload, sizeof(empty)) ?: &empty;
	return DECODE_OK;
}

#define SYNTH_TYPE(name, payload, decode) \
	[PERFMIRROR_SYNTH_##name] = { #name, sizeof(struct payload), decode }

static const struct synth_type {
	const char *name;
	size_t min_payload;
	/* If this is NULL, the payload itself serves as the decoded body. */
	enum decode_result (*decode)(struct decoder *decoder, struct cursor *payload);
} synth_types[] = {
	SYNTH_TYPE(MISSED_TASK, perfmirror_missed_task, NULL),
	SYNTH_TYPE(SNAPSHOT_BEGIN, perfmirror_snapshot, NULL),
	SYNTH_TYPE(SNAPSHOT_END, perfmirror_snapshot, NULL),
	SYNTH_TYPE(WALL_CLOCK, perfmirror_wall_clock, decode_wall_clock),
	SYNTH_TYPE(UNMAP, perfmirror_range, NULL),
	SYNTH_TYPE(REMAP, perfmirror_remap, NULL),
	[PERFMIRROR_SYNTH_FORK_COPY] = { .name = "FORK_COPY", .decode = decode_fork_copy },
	SYNTH_TYPE(FORK_OMIT, perfmirror_range, NULL),
	SYNTH_TYPE(SHARE_VM, perfmirror_share_vm, NULL),
	[PERFMIRROR_SYNTH_PROCESS_END] = { .name = "PROCESS_END" },
	SYNTH_TYPE(PROTO_TYPE, perfmirror_proto_type, decode_proto_type),
	SYNTH_TYPE(PROTO, perfmirror_proto, decode_proto),
	SYNTH_TYPE(UNWATCHED, perfmirror_unwatched, NULL),
	[PERFMIRROR_SYNTH_COMPANION] = { "COMPANION", 0, perfmirror__decode_stray_companion },
};

const char *perfmirror_field_kind_name(__u32 kind)
{
	static const char *const names[] = {
		[PERFMIRROR_FIELD_UNSIGNED] = "unsigned", [PERFMIRROR_FIELD_SIGNED] = "signed",
		[PERFMIRROR_FIELD_ADDRESS] = "address",	  [PERFMIRROR_FIELD_STRING] = "string",
		[PERFMIRROR_FIELD_STRINGS] = "strings",
	};

	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "bytes";
}

const char *perfmirror_unwatched_reason_name(__u32 reason)
{
	static const char *const names[] = {
		[PERFMIRROR_UNWATCHED_EXEC] = "exec",
		[PERFMIRROR_UNWATCHED_LEFT_CGROUP] = "left_cgroup",
		[PERFMIRROR_UNWATCHED_CGROUP_REMOVED] = "cgroup_removed",
		[PERFMIRROR_UNWATCHED_UNHOOK] = "unhook",
		[PERFMIRROR_UNWATCHED_DISABLE] = "disable",
		[PERFMIRROR_UNWATCHED_STOP] = "stop",
		[PERFMIRROR_UNWATCHED_OUTSIDE] = "outside",
		[PERFMIRROR_UNWATCHED_EXITING] = "exiting",
	};

	return reason < ARRAY_SIZE(names) ? names[reason] : NULL;
}

const char *perfmirror__synth_name(__u32 subtype)
{
	return subtype < ARRAY_SIZE(synth_types) ? synth_types[subtype].name : NULL;
}

enum decode_result perfmirror__decode_synth(struct decoder *decoder,
					    const struct event_table *events)
{
	struct perfmirror_record *record = &decoder->record;
	struct cursor body = cursor_over(record->raw, record->raw->size), payload;
	const struct perfmirror_synth *synth = take_bytes(&body, sizeof(*synth));
	const struct synth_type *type;

	if (!synth)
		return DECODE_MALFORMED;
	record->name = perfmirror__synth_name(synth->subtype);
	if (!record->name)
		return DECODE_UNKNOWN;

	type = &synth_types[synth->subtype];
	record->body = take_bytes(&body, synth->payload_size);
	if (!record->body || synth->payload_size < type->min_payload)
		return DECODE_MALFORMED;

	record->event = perfmirror__events_find(events, synth->id);
	if (record->event)
		perfmirror__decode_sample_id(record, record->event->attr, &body);
	record->subtype = synth->subtype;
	record->fields |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_ID;
	record->pid = synth->pid;
	record->tid = synth->tid;
	record->time = synth->time;
	record->cpu = synth->cpu;
	record->id = synth->id;

	payload = cursor_over(record->body, synth->payload_size);
	return type->decode ? type->decode(decoder, &payload) : DECODE_OK;
}
