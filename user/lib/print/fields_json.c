// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats each kind of field as JSON. */
#include "decode/mmap2_fields.h"
#include "print/json.h"

/* The string ends at its first NUL. If more bytes follow, KEY_hex has them all. */
static char *put_string(char *out, const char *key, const char *string, size_t size)
{
	bool lossless = strlen(string) == size;

	out = json_escaped_string(out, NULL, string, &lossless);
	return lossless ? out : json_hex_member(out, key, string, size);
}

static char *put_strings(char *out, const char *key, const char *strings, size_t size)
{
	bool lossless = true;

	out = json_begin_array(out, NULL);
	for (const char *next = strings; next < strings + size; next += strlen(next) + 1)
		out = json_escaped_string(out, NULL, next, &lossless);
	out = json_end_array(out);
	return lossless ? out : json_hex_member(out, key, strings, size);
}

static char *put_counter_words(char *out, const struct perfmirror_sample_record *sample,
			       size_t index)
{
	if (!sample->nr_counter_types)
		return out;
	out = json_begin_object(out, "extensions");
	for (size_t i = 0; i < sample->nr_counter_types; i++) {
		struct perfmirror_proto_value values[2];
		const struct perfmirror_proto_record word = counter_word(sample, index, i, values);

		out = perfmirror__json_proto(out, word.type->name, &word);
	}
	return json_end_object(out);
}

static char *put_counters(char *out, const struct perfmirror_sample_record *sample)
{
	out = json_begin_array(out, NULL);
	for (size_t i = 0; i < sample->nr_counters; i++) {
		out = json_u64(json_begin_object(out, NULL), "value", sample->counters[i].value);
		if (sample->read_format & PERF_FORMAT_ID)
			out = json_u64(out, "id", sample->counters[i].id);
		out = json_end_object(put_counter_words(out, sample, i));
	}
	return json_end_array(out);
}

static char *put_callchain(char *out, const __u64 *callchain, size_t count)
{
	out = json_begin_array(out, NULL);
	for (size_t i = 0; i < count; i++)
		out = json_address(out, NULL, callchain[i]);
	return json_end_array(out);
}

static char *put_namespaces(char *out, const struct perf_ns_link_info *links, size_t count)
{
	out = json_begin_array(out, NULL);
	for (size_t i = 0; i < count; i++) {
		out = json_begin_object(out, NULL);
		if (namespace_name(i))
			out = json_plain_string(out, "name", namespace_name(i));
		out = json_u64(out, "dev", links[i].dev);
		out = json_end_object(json_u64(out, "ino", links[i].ino));
	}
	return json_end_array(out);
}

static char *put_role(char *out, const struct perfmirror_proto_role *role,
		      const struct perfmirror_proto_place *place)
{
	const char *record = record_of_role(role, place);

	if (place->when.kind)
		out = json_plain_string(out, "when", place->when.name);
	if (record)
		return json_plain_string(out, verb_of_role(role), record);
	if (role->kind != PERFMIRROR_PROTO_RAW)
		return out;
	out = json_number(json_begin_object(out, "raw"), "number", role->record_type);
	if (role->attr_bit)
		out = json_number(out, "attr_bit", role->attr_bit);
	return json_end_object(json_bool(out, "replaces", role->flags & PERFMIRROR_ROLE_REPLACES));
}

char *perfmirror__json_proto_type(char *out, const struct perfmirror_proto_type *type,
				  const struct perfmirror_proto_role *role,
				  const struct perfmirror_proto_place *place)
{
	out = json_begin_object(json_string(out, "name", type->name), "fields");
	for (size_t i = 0; i < type->nr_fields; i++)
		out = json_plain_string(out, type->fields[i].name,
					perfmirror_field_kind_name(type->fields[i].kind));
	out = json_end_object(out);
	return put_role(out, role, place);
}

static char *put_key(char *out, const struct record_field *field)
{
	memcpy(put_char(out, '"'), field->name, sizeof(field->name));
	return put_text(out + 1 + field->name_length, "\":");
}

static char *put_group(char *out, const struct record_field *group, struct field_source from)
{
	if (!from.body)
		return out;
	if (!group->name_length)
		return perfmirror__json_fields(out, group->fields, from);
	out = json_begin_object(put_key(out, group), NULL);
	return json_end_object(perfmirror__json_fields(out, group->fields, from));
}

/* The key is written first, at @start. A kind that wants none there writes over it. */
static __always_inline char *put_field(char *start, const struct record_field *field,
				       struct field_source from)
{
	const struct member *at = &field->at;
	char *out;

	if (field->kind == FIELD_GROUP)
		return put_group(start, field, group_of(from, field));
	if (!field->name_length || !is_present(from, field))
		return start;
	out = put_key(start, field);
	switch (field->kind) {
	case FIELD_UNSIGNED:
		return json_u64(out, NULL, number_at(from, at));
	case FIELD_SIGNED:
		return json_s64(out, NULL, number_at(from, at));
	case FIELD_ADDRESS:
		return json_address(out, NULL, number_at(from, at));
	case FIELD_NUMBER:
		return json_number(out, NULL, number_at(from, at));
	case FIELD_INT:
		return json_s32(out, NULL, number_at(from, at));
	case FIELD_ENUM:
		return json_plain_string(out, NULL, enum_name(from, field));
	case FIELD_FLAG:
		return json_bool(out, NULL, number_at(from, at));
	case FIELD_MARK:
		return number_at(from, at) ? json_bool(out, NULL, true) : start;
	case FIELD_NAME:
	case FIELD_STRING:
		return put_string(out, field->name, pointer_at(from, at), length_of(from, field));
	case FIELD_STRINGS:
		return put_strings(out, field->name, pointer_at(from, at), length_of(from, field));
	case FIELD_BYTES:
		return json_bytes(out, NULL, pointer_at(from, at), length_of(from, field));
	case FIELD_ARRAY:
		return json_bytes(out, NULL, address_of(from, at), length_of(from, field));
	case FIELD_CALLCHAIN:
		return put_callchain(out, pointer_at(from, at), length_of(from, field));
	case FIELD_COUNTERS:
		return put_counters(out, from.body);
	case FIELD_TRACEPOINT:
		return perfmirror__json_tracepoint(out, from.record);
	case FIELD_NAMESPACES:
		return put_namespaces(out, pointer_at(from, at), length_of(from, field));
	case FIELD_PROTO_TYPE:
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a record has such a field. */
		return perfmirror__json_proto_type(start, from.body, from.record->role,
						   from.record->place);
	case FIELD_PROTO:
		return perfmirror__json_proto(json_bool(start, "prototype", true), field->name,
					      from.body);
	default:
		return start;
	}
}

char *perfmirror__json_fields(char *out, const struct record_field *field, struct field_source from)
{
	for (; field->kind; field++)
		out = put_field(out, field, from);
	return out;
}

char *perfmirror__json_mmap2(char *out, const struct perfmirror_mmap_record *map)
{
	for_each_mmap2_field(i)
		out = put_field(out, &mmap2_fields[i], body_alone(map));
	return out;
}

char *perfmirror__json_proto(char *out, const char *key,
			     const struct perfmirror_proto_record *proto)
{
	out = json_begin_object(out, key);
	for (size_t i = 0; i < proto->type->nr_fields; i++) {
		const struct record_field row[2] = { field_of_prototype(&proto->type->fields[i]) };

		out = perfmirror__json_fields(out, row, body_alone(&proto->values[i]));
	}
	return json_end_object(out);
}
