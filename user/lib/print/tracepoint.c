// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a sample's raw data, by the names of its tracepoint's fields if those are known. */
#include "print/json.h"
#include "print/tracepoint_fields.h"

/* No more than this of a string is shown. The kernel cuts a whole record at this size. */
#define MAX_STRING_SIZE 8192

static __u64 take_number(struct cursor *value, size_t size, bool is_signed)
{
	const unsigned int unused = 64 - 8 * size;
	__u64 number = 0;

	take_copy(value, &number, size);
	return is_signed ? (__u64)((__s64)(number << unused) >> unused) : number;
}

static char *put_number(char *out, enum field_kind kind, __u64 number, bool json)
{
	if (json)
		out = put_char(out, '"');
	/* Many a kernel address is declared as a long. */
	if (kind == FIELD_ADDRESS || (kind == FIELD_UNSIGNED && !json && number >> 63))
		out = put_hex(out, number);
	else
		out = kind == FIELD_SIGNED ? put_signed64(out, number) : put_decimal(out, number);
	return json ? json_end_string(out) : out;
}

static char *put_array(char *out, const struct tracepoint_field *field, struct cursor value,
		       bool json)
{
	out = put_char(out, '[');
	while (value.left >= field->element_size) {
		const __u64 number = take_number(&value, field->element_size,
						 field->kind == FIELD_SIGNED);

		out = put_number(out, field->kind, number, json);
		if (!json && value.left >= field->element_size)
			out = put_char(out, ',');
	}
	return json ? json_end_array(out) : put_char(out, ']');
}

static char *put_string(char *out, const char *name, struct cursor value, bool json)
{
	char text[MAX_STRING_SIZE + 1];

	*(char *)mempcpy(text, value.next, min_size(value.left, MAX_STRING_SIZE)) = '\0';
	if (json)
		return json_string(out, name, text);
	out = put_text(put_text(put_char(out, ' '), name), "=\"");
	return put_char(perfmirror__put_escaped_in_quotes(out, text), '"');
}

static char *put_field(char *out, const struct tracing_data *data,
		       const struct tracepoint_field *field, struct cursor value, bool json)
{
	struct cursor string = { .overrun = true };
	__u64 number = 0;

	if (field->kind < FIELD_STRING && !field->element_size)
		number = take_number(&value, field->size, field->kind == FIELD_SIGNED);
	if (field->points_to_string)
		string = perfmirror__kernel_string(data, number);
	if (field->kind == FIELD_STRING || !string.overrun)
		return put_string(out, field->name, string.overrun ? value : string, json);

	out = json ? json_key(out, field->name) :
		     put_char(put_text(put_char(out, ' '), field->name), '=');
	if (field->kind == FIELD_BYTES)
		return json ? json_bytes(out, NULL, value.next, value.left) :
			      perfmirror__put_hex_bytes(out, value.next, value.left);
	return field->element_size ? put_array(out, field, value, json) :
				     put_number(out, field->kind, number, json);
}

static char *put_fields(char *out, const struct perfmirror_record *record, bool json)
{
	static const struct tracepoint_field whole = { .name = "raw", .kind = FIELD_BYTES };
	const struct cursor raw = cursor_over(record->sample->raw, record->sample->raw_size);
	struct perfmirror_tracepoint *tracepoint =
		record->event ? (struct perfmirror_tracepoint *)record->event->tracepoint : NULL;
	/* Fields that overlap could otherwise make a line of any length. */
	size_t room = raw.left;

	if (tracepoint)
		perfmirror__parse_tracepoint(tracepoint);
	if (!tracepoint || !tracepoint->nr_fields)
		return put_field(out, NULL, &whole, raw, json);
	for (size_t i = 0; i < tracepoint->nr_fields; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];
		const struct cursor value = perfmirror__tracepoint_value(field, raw);

		if (value.overrun || value.left > room)
			continue;
		room -= value.left;
		out = put_field(out, tracepoint->data, field, value, json);
	}
	return out;
}

char *perfmirror__put_tracepoint(char *out, const struct perfmirror_record *record)
{
	return put_fields(out, record, false);
}

char *perfmirror__json_tracepoint(char *out, const struct perfmirror_record *record)
{
	return json_end_object(put_fields(json_begin_object(out, NULL), record, true));
}
