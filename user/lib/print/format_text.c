// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a record as one line of text, laid out much as perf script does. */
#include "print/format.h"

#define COMM_WIDTH 16
#define TID_WIDTH  7

static char *align_right(char *start, char *end, size_t width)
{
	const size_t length = end - start;

	if (length >= width)
		return end;
	memmove(start + width - length, start, length);
	memset(start, ' ', width - length);
	return start + width;
}

static char *put_prefix(char *out, const struct perfmirror_record *record, const char *comm,
			const char *tod)
{
	char *end;

	if (record->fields & PERF_SAMPLE_TID) {
		end = comm ? perfmirror__put_escaped(out, comm) :
			     put_signed(put_char(out, ':'), record->tid);
		out = put_char(align_right(out, end, COMM_WIDTH), ' ');
		out = put_char(align_right(out, put_signed(out, record->tid), TID_WIDTH), ' ');
	}
	if (record->synthetic)
		out = put_text(out, "[syn] ");
	else if (record->cpu != PERFMIRROR_NO_CPU)
		out = put_text(perfmirror__put_padded(put_char(out, '['), record->cpu, 3, '0'),
			       "] ");
	else if (record->fields & PERF_SAMPLE_CPU)
		out = put_text(out, "[---] ");
	if (tod)
		out = put_char(put_text(out, tod), ' ');
	if (record->fields & PERF_SAMPLE_TIME)
		out = put_text(put_seconds(out, record->time, 5), ": ");
	return out;
}

/* A raw prototype's bytes, and the fields that a companion or a prototype adds to @record. */
static char *put_additions(char *out, const struct perfmirror_record *record)
{
	const struct perfmirror_companion *companion = record->companion;
	const struct perfmirror_raw_record *raw = record->raw_prototype;
	const struct perfmirror_proto_record *added;

	if (raw && raw->values) {
		out = put_char(put_text(put_text(out, " + raw "), raw->type->name), ':');
		out = perfmirror__put_proto(out, &(struct perfmirror_proto_record){ raw->type,
										    raw->values });
	} else if (raw) {
		out = put_text(put_text(out, " + raw "), raw->type->name);
		out = put_hex(put_text(out, ": misc="), record->misc);
		out = perfmirror__put_hex_bytes(put_text(out, " body="), raw->body, raw->size);
	}
	if (companion)
		out = perfmirror__put_fields(out, perfmirror__item_fields, body_alone(companion));
	for (size_t i = 0; (added = added_fields(record, i)); i++) {
		out = put_text(put_text(out, " + "), added->type->name);
		out = perfmirror__put_proto(put_char(out, ':'), added);
	}
	return out;
}

char *perfmirror__format_text(char *out, const struct perfmirror_record *record, const char *comm,
			      const char *tod)
{
	const struct record_type *type = perfmirror__record_type(record->type, record->subtype);

	out = put_prefix(out, record, comm, tod);
	out = record->subtype ? put_text(out, "PERFMIRROR_") : put_text(out, "PERF_RECORD_");
	if (unlikely(record->raw_prototype) && !type)
		out = put_decimal(out, record->type);
	else
		out = put_text(out, record->name);
	if (record->type == PERF_RECORD_MMAP2)
		out = perfmirror__put_mmap2(out, record->mmap);
	else if (type && type->fields)
		out = perfmirror__put_fields(out, type->fields, body_of(record));
	if (unlikely(record->raw_prototype || record->companion || record->inserted))
		out = put_additions(out, record);
	return put_char(out, '\n');
}
