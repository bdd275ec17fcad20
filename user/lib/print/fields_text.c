// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats each kind of field as text. */
#include <sys/wait.h>

#include "decode/mmap2_fields.h"
#include "print/format.h"

/* Prints @between in place of each NUL, except a final one. */
static char *put_joined(char *out, const char *strings, size_t size, const char *between)
{
	for (const char *next = strings; next < strings + size; next += strlen(next) + 1) {
		if (next != strings)
			out = put_text(out, between);
		out = perfmirror__put_escaped_in_quotes(out, next);
	}
	return out;
}

static char *put_strings(char *out, const char *strings, size_t size)
{
	if (!size)
		return put_text(out, "[]");
	return put_text(put_joined(put_text(out, "[\""), strings, size, "\", \""), "\"]");
}

char *perfmirror__put_wait_status(char *out, __u32 status)
{
	const char *name = sigabbrev_np(WTERMSIG(status));

	if (WIFEXITED(status))
		return put_decimal(put_text(out, "exit "), WEXITSTATUS(status));
	out = put_text(out, "SIG");
	out = name ? put_text(out, name) : put_decimal(out, WTERMSIG(status));
	return WCOREDUMP(status) ? put_text(out, " (core)") : out;
}

static char *put_why_missed(char *out, __u32 error)
{
	switch (error) {
	case ENOMEM:
		return put_text(out, "not watched: out of memory");
	case ENOSPC:
		return put_text(out, "not watched: too many watched threads");
	case E2BIG:
		return put_text(out, "its mappings are not known");
	default:
		return put_decimal(put_text(out, "not watched: error "), error);
	}
}

static char *put_hex_or_zero(char *out, __u64 number)
{
	return number ? put_hex(out, number) : put_char(out, '0');
}

static char *put_protection(char *out, __u32 prot)
{
	out = put_char(out, prot & PROT_READ ? 'r' : '-');
	out = put_char(out, prot & PROT_WRITE ? 'w' : '-');
	return put_char(out, prot & PROT_EXEC ? 'x' : '-');
}

static char *put_counters(char *out, const char *label,
			  const struct perfmirror_sample_record *sample)
{
	for (size_t i = 0; i < sample->nr_counters; i++) {
		out = put_word(out, i ? "," : label);
		if (sample->read_format & PERF_FORMAT_ID)
			out = put_char(put_decimal(out, sample->counters[i].id), '=');
		out = put_decimal(out, sample->counters[i].value);
		for (size_t j = 0; j < sample->nr_counter_types; j++) {
			struct perfmirror_proto_value values[2];
			const struct perfmirror_proto_record word = counter_word(sample, i, j,
										 values);

			out = perfmirror__put_proto(out, &word);
		}
	}
	return out;
}

static char *put_callchain(char *out, const char *label, const __u64 *callchain, size_t count)
{
	for (size_t i = 0; i < count; i++)
		out = put_hex(put_word(out, i ? "," : label), callchain[i]);
	return out;
}

static char *put_namespaces(char *out, const struct perf_ns_link_info *links, size_t count)
{
	out = put_char(out, '[');
	for (size_t i = 0; i < count; i++) {
		out = put_char(put_decimal(put_text(out, i ? ", " : ""), i), '/');
		out = put_text(put_text(out, namespace_name(i) ?: "UNKNOWN"), ": ");
		out = put_hex_or_zero(put_char(put_decimal(out, links[i].dev), '/'), links[i].ino);
	}
	return put_char(out, ']');
}

static char *put_raw_role(char *out, const struct perfmirror_proto_role *role)
{
	out = put_decimal(put_text(out, "raw, number "), role->record_type);
	if (role->attr_bit)
		out = put_decimal(put_text(out, ", attr bit "), role->attr_bit);
	return role->flags & PERFMIRROR_ROLE_REPLACES ? put_text(out, ", replaces") : out;
}

static char *put_role(char *start, const struct perfmirror_proto_role *role,
		      const struct perfmirror_proto_place *place)
{
	const char *record = record_of_role(role, place);
	char *out = put_text(start, " (");

	if (role->kind == PERFMIRROR_PROTO_RAW)
		out = put_raw_role(out, role);
	else if (record)
		out = put_text(put_char(put_text(out, verb_of_role(role)), ' '), record);
	else if (role->kind == PERFMIRROR_PROTO_PROBE)
		out = put_text(out, "probe");
	else
		return start;
	if (place->when.kind)
		out = put_text(put_text(out, ", for "), place->when.name);
	return put_char(out, ')');
}

char *perfmirror__put_proto_type(char *out, const struct perfmirror_proto_type *type,
				 const struct perfmirror_proto_role *role,
				 const struct perfmirror_proto_place *place)
{
	out = put_text(out, type->name);
	for (size_t i = 0; i < type->nr_fields; i++) {
		out = put_char(put_text(put_char(out, ' '), type->fields[i].name), ':');
		out = put_text(out, perfmirror_field_kind_name(type->fields[i].kind));
	}
	return put_role(out, role, place);
}

/* The label is written first, at @start. A kind that is false, empty or absent writes over it. */
static __always_inline char *put_field(char *start, const struct record_field *field,
				       struct field_source from)
{
	const struct member *at = &field->at;
	char *out;

	if (!field->label || !is_present(from, field))
		return start;
	out = put_word(start, field->label);
	switch (field->text_kind ?: field->kind) {
	case FIELD_UNSIGNED:
	case FIELD_NUMBER:
		return put_decimal(out, number_at(from, at));
	case FIELD_SIGNED:
		return put_signed64(out, number_at(from, at));
	case FIELD_INT:
		return put_signed(out, number_at(from, at));
	case FIELD_ADDRESS:
		return put_hex(out, number_at(from, at));
	case FIELD_BARE_HEX:
		return perfmirror__put_hex_padded(out, number_at(from, at), 1);
	case FIELD_DEVICE:
		return perfmirror__put_hex_padded(out, number_at(from, at), 2);
	case FIELD_HEX_OR_ZERO:
		return put_hex_or_zero(out, number_at(from, at));
	case FIELD_PROTECTION:
		return put_protection(out, number_at(from, at));
	case FIELD_SECONDS:
		return put_seconds(out, number_at(from, at), 0);
	case FIELD_WAIT_STATUS:
		return perfmirror__put_wait_status(out, number_at(from, at));
	case FIELD_WHY_MISSED:
		return put_why_missed(out, number_at(from, at));
	case FIELD_FLAG:
	case FIELD_MARK:
		return number_at(from, at) ? out : put_word(start, field->otherwise ?: "");
	case FIELD_GROUP:
		from = group_of(from, field);
		return from.body ? perfmirror__put_fields(out, field->fields, from) : start;
	case FIELD_COUNTERS:
		return put_counters(start, field->label, from.body);
	case FIELD_TRACEPOINT:
		return perfmirror__put_tracepoint(out, from.record);
	case FIELD_CALLCHAIN:
		return put_callchain(start, field->label, pointer_at(from, at),
				     length_of(from, field));
	case FIELD_ENUM:
		return put_text(out, enum_name(from, field));
	case FIELD_NAME:
		return perfmirror__put_escaped(out, pointer_at(from, at));
	case FIELD_STRING:
		out = put_char(out, '"');
		out = put_joined(out, pointer_at(from, at), length_of(from, field), "\\x00");
		return put_char(out, '"');
	case FIELD_STRINGS:
		return put_strings(out, pointer_at(from, at), length_of(from, field));
	case FIELD_BYTES:
		return perfmirror__put_hex_bytes(out, pointer_at(from, at), length_of(from, field));
	case FIELD_ARRAY:
		return perfmirror__put_hex_bytes(out, address_of(from, at), length_of(from, field));
	case FIELD_NAMESPACES:
		return put_namespaces(out, pointer_at(from, at), length_of(from, field));
	case FIELD_PROTO_TYPE:
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a record has such a field. */
		return perfmirror__put_proto_type(out, from.body, from.record->role,
						  from.record->place);
	case FIELD_PROTO:
		return perfmirror__put_proto(out, from.body);
	default:
		return out;
	}
}

char *perfmirror__put_fields(char *out, const struct record_field *field, struct field_source from)
{
	for (; field->kind; field++)
		out = put_field(out, field, from);
	return out;
}

char *perfmirror__put_mmap2(char *out, const struct perfmirror_mmap_record *map)
{
	for_each_mmap2_field(i)
		out = put_field(out, &mmap2_fields[i], body_alone(map));
	return out;
}

char *perfmirror__put_proto(char *out, const struct perfmirror_proto_record *proto)
{
	for (size_t i = 0; i < proto->type->nr_fields; i++) {
		const struct record_field row[2] = { field_of_prototype(&proto->type->fields[i]) };

		out = put_word(put_char(out, ' '), proto->type->fields[i].name);
		out = perfmirror__put_fields(out, row, body_alone(&proto->values[i]));
	}
	return out;
}
