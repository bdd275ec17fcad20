// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats each kind of field as JSON. */
#include "print/json.h"

/* The string ends at its first NUL. If more bytes follow, KEY_hex has them all. */
static char *put_string(char *out, const char *key, const char *string, size_t size)
{
	bool lossless = strlen(string) == size;

	out = json_escaped_string(out, key, string, &lossless);
	return lossless ? out : json_hex_member(out, key, string, size);
}

static char *put_strings(char *out, const char *key, const char *strings, size_t size)
{
	bool lossless = true;

	out = json_begin_array(out, key);
	for (const char *next = strings; next < strings + size; next += strlen(next) + 1)
		out = json_escaped_string(out, NULL, next, &lossless);
	out = json_end_array(out);
	return lossless ? out : json_hex_member(out, key, strings, size);
}

static char *put_counters(char *out, const char *key, const struct perfmirror_sample_record *sample)
{
	out = json_begin_array(out, key);
	for (size_t i = 0; i < sample->nr_counters; i++) {
		out = json_u64(json_begin_object(out, NULL), "value", sample->counters[i].value);
		if (sample->read_format & PERF_FORMAT_ID)
			out = json_u64(out, "id", sample->counters[i].id);
		out = json_end_object(out);
	}
	return json_end_array(out);
}

static char *put_callchain(char *out, const char *key, const __u64 *callchain, size_t count)
{
	out = json_begin_array(out, key);
	for (size_t i = 0; i < count; i++)
		out = json_address(out, NULL, callchain[i]);
	return json_end_array(out);
}

static char *put_namespaces(char *out, const char *key, const struct perf_ns_link_info *links,
			    size_t count)
{
	out = json_begin_array(out, key);
	for (size_t i = 0; i < count; i++) {
		out = json_begin_object(out, NULL);
		if (namespace_name(i))
			out = json_plain_string(out, "name", namespace_name(i));
		out = json_u64(out, "dev", links[i].dev);
		out = json_end_object(json_u64(out, "ino", links[i].ino));
	}
	return json_end_array(out);
}

static char *put_role(char *out, const struct perfmirror_proto_role *role)
{
	const char *extended = perfmirror_type_name(role->record_type, 0);

	if (role->kind == PERFMIRROR_PROTO_EXTENSION && extended)
		return json_plain_string(out, "extends", extended);
	if (role->kind != PERFMIRROR_PROTO_RAW)
		return out;
	out = json_number(json_begin_object(out, "raw"), "number", role->record_type);
	if (role->attr_bit)
		out = json_number(out, "attr_bit", role->attr_bit);
	return json_end_object(json_bool(out, "replaces", role->flags & PERFMIRROR_ROLE_REPLACES));
}

char *perfmirror__json_proto_type(char *out, const struct perfmirror_proto_type *type,
				  const struct perfmirror_proto_role *role)
{
	out = json_begin_object(json_string(out, "name", type->name), "fields");
	for (size_t i = 0; i < type->nr_fields; i++)
		out = json_plain_string(out, type->fields[i].name,
					perfmirror_field_kind_name(type->fields[i].kind));
	out = json_end_object(out);
	return role ? put_role(out, role) : out;
}

static char *put_group(char *out, const struct record_field *group, struct field_source from)
{
	if (!from.body)
		return out;
	if (!group->name)
		return perfmirror__json_fields(out, group->fields, from);
	out = json_begin_object(out, group->name);
	return json_end_object(perfmirror__json_fields(out, group->fields, from));
}

static char *put_field(char *out, const struct record_field *field, struct field_source from)
{
	const struct member *at = &field->at;
	const char *key = field->name;

	switch (field->kind) {
	case FIELD_UNSIGNED:
		return json_u64(out, key, number_at(from, at));
	case FIELD_SIGNED:
		return json_s64(out, key, number_at(from, at));
	case FIELD_ADDRESS:
		return json_address(out, key, number_at(from, at));
	case FIELD_NUMBER:
		return json_number(out, key, number_at(from, at));
	case FIELD_INT:
		return json_s32(out, key, number_at(from, at));
	case FIELD_ENUM:
		return json_plain_string(out, key, enum_name(from, field));
	case FIELD_FLAG:
		return json_bool(out, key, number_at(from, at));
	case FIELD_MARK:
		return number_at(from, at) ? json_bool(out, key, true) : out;
	case FIELD_NAME:
		return json_string(out, key, pointer_at(from, at));
	case FIELD_STRING:
		return put_string(out, key, pointer_at(from, at), length_of(from, field));
	case FIELD_STRINGS:
		return put_strings(out, key, pointer_at(from, at), length_of(from, field));
	case FIELD_BYTES:
		return json_bytes(out, key, pointer_at(from, at), length_of(from, field));
	case FIELD_ARRAY:
		return json_bytes(out, key, address_of(from, at), length_of(from, field));
	case FIELD_CALLCHAIN:
		return put_callchain(out, key, pointer_at(from, at), length_of(from, field));
	case FIELD_COUNTERS:
		return put_counters(out, key, from.body);
	case FIELD_NAMESPACES:
		return put_namespaces(out, key, pointer_at(from, at), length_of(from, field));
	case FIELD_PROTO_TYPE:
		return perfmirror__json_proto_type(out, from.body, from.record->role);
	case FIELD_PROTO:
		return perfmirror__json_proto(json_bool(out, "prototype", true), key, from.body);
	default:
		return out;
	}
}

char *perfmirror__json_fields(char *out, const struct record_field *field, struct field_source from)
{
	for (; field->kind; field++) {
		if (field->kind == FIELD_GROUP)
			out = put_group(out, field, group_of(from, field));
		else if (field->name && is_present(from, field))
			out = put_field(out, field, from);
	}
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
