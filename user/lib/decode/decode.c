// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the record types that the kernel's perf defines. */
#include "decode/mmap2_fields.h"

/* Whether the record has the member's very bytes. */
static bool is_copied(enum field_kind kind)
{
	return kind == FIELD_UNSIGNED || kind == FIELD_SIGNED || kind == FIELD_ADDRESS ||
	       kind == FIELD_NUMBER || kind == FIELD_INT || kind == FIELD_ENUM ||
	       kind == FIELD_ARRAY;
}

static void take_fields(struct decoder *decoder, const struct record_field *field,
			struct cursor *bytes);

static __always_inline void take_field(struct decoder *decoder, const struct record_field *field,
				       struct cursor *bytes)
{
	void *to = decoder->body + field->at.offset;

	if (is_copied(field->kind)) {
		if (is_present(body_of(&decoder->record), field))
			take_copy(bytes, to, field->at.size);
	} else if (field->kind == FIELD_NAME) {
		*(const char **)to = take_string(bytes);
	} else if (field->take) {
		field->take(decoder, bytes);
	} else if (field->misc) {
		*(bool *)to = decoder->record.misc & field->misc;
	} else if (field->kind == FIELD_GROUP && !field->at.size) {
		take_fields(decoder, field->fields, bytes);
	}
}

static void take_fields(struct decoder *decoder, const struct record_field *field,
			struct cursor *bytes)
{
	for (; field->kind; field++)
		take_field(decoder, field, bytes);
}

/* Sets record->event. Returns an attr that gives the record's layout, or NULL if none does. */
static const struct perf_event_attr *find_layout(struct decoder *decoder,
						 const struct event_table *events)
{
	const struct perfmirror_event *first = perfmirror__events_at(events, 0);
	struct perfmirror_record *record = &decoder->record;

	record->event = first;
	if (events->count > 1)
		record->event = perfmirror__events_find(events,
							perfmirror__peek_id(decoder, first->attr,
									    record->raw));
	if (record->event)
		return record->event->attr;
	return first && !events->layouts_differ ? first->attr : NULL;
}

static void decode_body(struct decoder *decoder, const struct record_type *type,
			struct cursor *body)
{
	struct perfmirror_record *record = &decoder->record;

	record->synthetic = type->in_snapshots && record->misc & PERFMIRROR_MISC_SYNTHETIC;
	if (!type->size)
		return;
	record->body = memset(decoder->body, 0, type->size);
	if (record->type == PERF_RECORD_MMAP2) {
		for_each_mmap2_field(i)
			take_field(decoder, &mmap2_fields[i], body);
	} else {
		take_fields(decoder, type->fields, body);
	}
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
	for (size_t i = 0; i < decoder->raw_prototype.type->nr_fields; i++)
		decoder->protos[0].values[i] = (struct perfmirror_proto_value){ .data = "" };
	record->type = PERFMIRROR_RECORD_SYNTH;
	record->subtype = PERFMIRROR_SYNTH_PROTO;
	record->proto = &decoder->protos[0].record;
	record->name = record->proto->type->name;
	record->synthetic = false;
}

static enum decode_result decode_raw_fields(struct decoder *decoder,
					    const struct perfmirror_proto_type *type,
					    struct cursor *body)
{
	char *copies = decoder->insertions.data;

	decoder->record.name = type->name;
	perfmirror__take_packed(type, body, decoder->raw_values, &copies);
	if (type->nr_fields && !body->overrun)
		decoder->raw_prototype.values = decoder->raw_values;
	return DECODE_OK;
}

static void decode_with_insertions(struct decoder *decoder, const struct record_type *type,
				   const struct perf_event_attr *attr, struct cursor *body)
{
	*body = perfmirror__take_early_inserted(decoder, attr, *body);
	decode_body(decoder, type, body);
	/* What pads the name. */
	take_bytes(body, body->left % sizeof(__u64));
	perfmirror__take_inserted(decoder, attr, 0, body);
}

static enum decode_result decode_raw(struct decoder *decoder, const struct event_table *events)
{
	struct perfmirror_record *record = &decoder->record;
	const struct known_type *known = &decoder->raw_types[record->type];
	const struct perfmirror_proto_type *type = description_of(known);
	const struct perf_event_attr *attr = find_layout(decoder, events);
	struct cursor body = cursor_over_body(record->raw);

	if (!attr)
		return DECODE_MALFORMED;
	if (record->type == PERF_RECORD_SAMPLE)
		perfmirror__decode_sample(decoder, attr, &body);
	else
		perfmirror__decode_sample_id(decoder, attr, &body);
	if (body.overrun)
		return DECODE_MALFORMED;

	decoder->raw_prototype = (struct perfmirror_raw_record){ type, body.next, body.left, NULL };
	record->raw_prototype = &decoder->raw_prototype;
	record->role = &known->role;
	if (!record->name)
		return decode_raw_fields(decoder, type, &body);
	decode_body(decoder, perfmirror__record_type(record->type, 0), &body);
	if (body.overrun)
		present_as_proto(decoder);
	return DECODE_OK;
}

static enum decode_result decode(struct decoder *decoder, const struct event_table *events,
				 const struct perf_event_header *header)
{
	struct perfmirror_record *record = &decoder->record;
	const struct record_type *type = perfmirror__record_type(header->type, 0);
	struct cursor body = cursor_over_body(header);
	const struct perf_event_attr *attr;

	*record = (struct perfmirror_record){
		.raw = header,
		.type = header->type,
		.misc = header->misc,
		.pid = -1,
		.tid = -1,
		.cpu = PERFMIRROR_NO_CPU,
		.name = type ? type->name : NULL,
	};
	decoder->insertions.data_used = 0;
	if (header->type == PERFMIRROR_RECORD_SYNTH)
		return perfmirror__decode_synth(decoder, events);
	if (unlikely(has_number(decoder->raw_numbers, header->type)))
		return decode_raw(decoder, events);
	if (!type)
		return DECODE_UNKNOWN;

	attr = find_layout(decoder, events);
	if (header->type == PERF_RECORD_SAMPLE) {
		if (!attr)
			return DECODE_MALFORMED;
		perfmirror__decode_sample(decoder, attr, &body);
	} else {
		if (unlikely(has_number(decoder->insertions.numbers, header->type)) && attr)
			decode_with_insertions(decoder, type, attr, &body);
		else
			decode_body(decoder, type, &body);
		if (attr)
			perfmirror__decode_sample_id(decoder, attr, &body);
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
