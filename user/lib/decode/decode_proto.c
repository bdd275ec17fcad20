// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Remembers the prototypes that PROTO_TYPE records describe, and decodes their fields. */
#include "decode/decoder.h"

#define IDENTIFIER_CHARS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

const char *perfmirror_field_kind_name(__u32 kind)
{
	static const char *const names[] = {
		[PERFMIRROR_FIELD_UNSIGNED] = "unsigned", [PERFMIRROR_FIELD_SIGNED] = "signed",
		[PERFMIRROR_FIELD_ADDRESS] = "address",	  [PERFMIRROR_FIELD_STRING] = "string",
		[PERFMIRROR_FIELD_STRINGS] = "strings",
	};

	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "bytes";
}

/* These names are printed without escaping, so a file must not put arbitrary bytes in them. */
static bool is_identifier(const char name[PERFMIRROR_NAME_SIZE])
{
	return name[0] && memchr(name, 0, PERFMIRROR_NAME_SIZE) &&
	       !name[strspn(name, IDENTIFIER_CHARS)];
}

static struct known_type *find_type(struct decoder *decoder, __u32 type_id)
{
	for (size_t i = 0; i < min_size(decoder->nr_types_seen, MAX_KNOWN_TYPES); i++) {
		if (description_of(&decoder->types[i])->type_id == type_id)
			return &decoder->types[i];
	}
	return NULL;
}

static bool is_valid_role(const struct perfmirror_proto_role *role)
{
	if (role->kind == PERFMIRROR_PROTO_INSERT && !role->record_type)
		return true;
	if (role->kind < PERFMIRROR_PROTO_EXTENSION || role->kind > PERFMIRROR_PROTO_INSERT)
		return true;
	return role->record_type && role->record_type < NR_KERNEL_TYPES &&
	       role->record_type != PERF_RECORD_LOST;
}

/* False if it is not valid. */
static bool note_role(struct decoder *decoder, const struct known_type *known)
{
	const __u32 number = known->role.record_type;

	if (known->role.kind == PERFMIRROR_PROTO_RAW) {
		decoder->raw_numbers |= 1ULL << number;
		decoder->raw_types[number] = *known;
	} else if (known->role.kind == PERFMIRROR_PROTO_EXTENSION) {
		decoder->extended_numbers |= numbers_with(number);
		if (number == PERF_RECORD_MMAP2)
			decoder->extended_numbers |= 1ULL << PERF_RECORD_MMAP;
	}
	return known->role.kind != PERFMIRROR_PROTO_INSERT ||
	       perfmirror__note_insertion(decoder, known);
}

enum decode_result perfmirror__decode_proto_type(struct decoder *decoder, struct cursor *payload)
{
	static const struct perfmirror_proto_role plain;
	static const struct perfmirror_proto_place anywhere;
	const struct perfmirror_proto_type *type = take_bytes(payload, sizeof(*type));
	const struct perfmirror_proto_place *place;
	const struct perfmirror_proto_role *role;
	struct known_type *known;

	if (type->nr_fields > PERFMIRROR_MAX_FIELDS || !is_identifier(type->name) ||
	    !take_bytes(payload, type->nr_fields * sizeof(type->fields[0])))
		return DECODE_MALFORMED;
	for (size_t i = 0; i < type->nr_fields; i++) {
		if (!is_identifier(type->fields[i].name) || !type->fields[i].kind)
			return DECODE_MALFORMED;
	}
	role = take_bytes(payload, sizeof(*role)) ?: &plain;
	place = take_bytes(payload, sizeof(*place)) ?: &anywhere;
	if (!is_valid_role(role) || (place->when.kind && !is_identifier(place->when.name)))
		return DECODE_MALFORMED;

	known = find_type(decoder, type->type_id);
	if (!known)
		known = &decoder->types[decoder->nr_types_seen++ % MAX_KNOWN_TYPES];
	memcpy(known->description, type, sizeof(*type) + type->nr_fields * sizeof(type->fields[0]));
	known->role = *role;
	known->place = *place;
	decoder->record.role = &known->role;
	decoder->record.place = &known->place;
	return note_role(decoder, known) ? DECODE_OK : DECODE_MALFORMED;
}

static bool take_values(struct decoder *decoder, const struct perfmirror_proto_type *type,
			struct cursor *payload, struct proto_fields *fields)
{
	for (size_t i = 0; i < type->nr_fields; i++) {
		struct perfmirror_proto_value *value = &fields->values[i];
		char *copy = decoder->proto_data + decoder->proto_data_used;
		const void *data;

		*value = (struct perfmirror_proto_value){ .number = take_u64(payload) };
		if (type->fields[i].kind < PERFMIRROR_FIELD_STRING)
			continue;
		data = take_bytes(payload, value->number);
		if (payload->overrun)
			return false;
		take_bytes(payload, -value->number % sizeof(__u64));
		value->data = memcpy(copy, data, value->number);
		copy[value->number] = '\0';
		decoder->proto_data_used += value->number + 1;
	}
	fields->record = (struct perfmirror_proto_record){ type, fields->values };
	return !payload->overrun;
}

enum decode_result perfmirror__decode_proto(struct decoder *decoder, struct cursor *payload)
{
	const struct perfmirror_proto *start = take_bytes(payload, sizeof(*start));
	const struct known_type *known = find_type(decoder, start->type_id);

	if (!known)
		return DECODE_UNKNOWN;
	decoder->proto_data_used = 0;
	if (!take_values(decoder, description_of(known), payload, decoder->protos))
		return DECODE_MALFORMED;
	decoder->record.proto = &decoder->protos[0].record;
	decoder->record.name = description_of(known)->name;
	decoder->record.role = &known->role;
	return DECODE_OK;
}

/* Adds a PROTO item to the companion that is being decoded. */
enum decode_result perfmirror__decode_extension(struct decoder *decoder, struct cursor *item)
{
	const struct perfmirror_proto *start = take_bytes(item, sizeof(*start));
	const size_t nr = decoder->companion.nr_extensions;
	const struct known_type *known;

	if (!start || nr == ARRAY_SIZE(decoder->protos))
		return DECODE_MALFORMED;
	known = find_type(decoder, start->type_id);
	if (!known)
		return DECODE_UNKNOWN;
	if (!take_values(decoder, description_of(known), item, &decoder->protos[nr]))
		return DECODE_MALFORMED;
	decoder->extensions[nr] = &decoder->protos[nr].record;
	decoder->companion.nr_extensions++;
	return DECODE_OK;
}
