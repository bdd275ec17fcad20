// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a record as one line of JSON. docs/cli.md lists the fields. */
#include "print/json.h"

static char *put_common(char *out, const struct perfmirror_record *record,
			const struct record_type *type)
{
	const bool has_subject = type && type->pid.size;
	const __u32 pid = has_subject ? number_at(body_of(record), &type->pid) : record->pid;
	const __u32 tid = has_subject ? number_at(body_of(record), &type->tid) : record->tid;

	if (record->fields & PERF_SAMPLE_TIME)
		out = json_u64(out, "time", record->time);
	if (record->fields & PERF_SAMPLE_CPU)
		out = json_s32(out, "cpu", record->cpu);
	if (has_subject || record->fields & PERF_SAMPLE_TID)
		out = json_s32(json_s32(out, "pid", pid), "tid", tid);
	if (record->fields & PERF_SAMPLE_TID && (pid != record->pid || tid != record->tid)) {
		out = json_s32(out, "sample_pid", record->pid);
		out = json_s32(out, "sample_tid", record->tid);
	}
	if (record->fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
		out = json_u64(out, "id", record->id);
	if (record->fields & PERF_SAMPLE_STREAM_ID)
		out = json_u64(out, "stream_id", record->stream_id);
	out = json_number(out, "misc", record->misc);
	return record->synthetic ? json_bool(out, "synthetic", true) : out;
}

/* The members "raw" and "extensions", and those of other items, where @record has them. */
static char *put_additions(char *out, const struct perfmirror_record *record)
{
	const struct perfmirror_companion *companion = record->companion;
	const struct perfmirror_raw_record *raw = record->raw_prototype;
	const struct perfmirror_proto_record *added;

	if (raw) {
		out = json_plain_string(json_begin_object(out, "raw"), "name", raw->type->name);
		out = json_number(out, "number", record->raw->type);
		out = json_end_object(json_bytes(out, "body", raw->body, raw->size));
	}
	if (raw && raw->values)
		out = perfmirror__json_proto(out, "fields",
					     &(struct perfmirror_proto_record){ raw->type,
										raw->values });
	if (companion)
		out = json_items(out, companion);
	if (!added_fields(record, 0))
		return out;

	out = json_begin_object(out, "extensions");
	for (size_t i = 0; (added = added_fields(record, i)); i++)
		out = perfmirror__json_proto(out, added->type->name, added);
	return json_end_object(out);
}

char *perfmirror__format_json(char *out, const struct perfmirror_record *record, const char *tod)
{
	const struct record_type *type = perfmirror__record_type(record->type, record->subtype);

	out = json_plain_string(json_begin_object(out, NULL), "type", record->name);
	if (tod)
		out = json_u64(json_string(out, "tod", tod), "tod_ns", record->wall_ns);
	out = put_common(out, record, type);
	if (record->type == PERF_RECORD_MMAP2)
		out = perfmirror__json_mmap2(out, record->mmap);
	else if (type && type->fields)
		out = perfmirror__json_fields(out, type->fields, body_of(record));
	if (unlikely(record->raw_prototype || record->companion || record->inserted))
		out = put_additions(out, record);
	return json_end_line(json_end_object(out));
}
