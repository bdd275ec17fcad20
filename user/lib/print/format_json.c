// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A record as a JSON object. Many parsers keep only 53 bits of a number, so a
 * value that can have more is a string. docs/cli.md lists the fields.
 */
#include "print/format.h"

/* Inline, so that the length of each key is a constant. */
#define FIELD static inline __attribute__((always_inline)) char *

FIELD key(char *out, const char *name)
{
	return put_text(put_text(put_text(out, ",\""), name), "\":");
}

FIELD number(char *out, const char *name, __u64 value)
{
	return put_decimal(key(out, name), value);
}

FIELD signed_number(char *out, const char *name, __u32 value)
{
	return put_signed(key(out, name), value);
}

FIELD big_number(char *out, const char *name, __u64 value)
{
	return put_char(put_decimal(put_char(key(out, name), '"'), value), '"');
}

FIELD address(char *out, const char *name, __u64 value)
{
	return put_char(put_hex(put_char(key(out, name), '"'), value), '"');
}

FIELD boolean(char *out, const char *name, bool value)
{
	return value ? put_text(key(out, name), "true") : put_text(key(out, name), "false");
}

FIELD string(char *out, const char *name, const char *value)
{
	bool lossless;

	out = put_char(perfmirror__put_json_escaped(put_char(key(out, name), '"'), value,
						    &lossless),
		       '"');
	if (lossless)
		return out;
	out = put_text(put_text(put_text(out, ",\""), name), "_hex\":\"");
	return put_char(perfmirror__put_hex_bytes(out, value, strlen(value)), '"');
}

static char *put_task(char *out, __u32 pid, __u32 tid)
{
	return signed_number(signed_number(out, "pid", pid), "tid", tid);
}

/* The task that a record is about. Returns false if it names none. */
static bool find_subject(const struct perfmirror_record *record, __u32 *pid, __u32 *tid)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		*pid = record->mmap->pid;
		*tid = record->mmap->tid;
		return true;
	case PERF_RECORD_COMM:
		*pid = record->comm->pid;
		*tid = record->comm->tid;
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_ITRACE_START:
		*pid = record->task->pid;
		*tid = record->task->tid;
		return true;
	}
	if (record->subtype == PERFMIRROR_SYNTH_MISSED_TASK) {
		*pid = record->missed_task->pid;
		*tid = record->missed_task->tid;
		return true;
	}
	*pid = record->pid;
	*tid = record->tid;
	return record->fields & PERF_SAMPLE_TID;
}

static char *put_common(char *out, const struct perfmirror_record *record)
{
	__u32 pid, tid;

	if (record->fields & PERF_SAMPLE_TIME)
		out = big_number(out, "time", record->time);
	if (record->fields & PERF_SAMPLE_CPU)
		out = signed_number(out, "cpu", record->cpu);
	if (find_subject(record, &pid, &tid))
		out = put_task(out, pid, tid);
	if (record->fields & PERF_SAMPLE_TID && (pid != record->pid || tid != record->tid)) {
		out = signed_number(out, "sample_pid", record->pid);
		out = signed_number(out, "sample_tid", record->tid);
	}
	if (record->fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
		out = big_number(out, "id", record->id);
	if (record->fields & PERF_SAMPLE_STREAM_ID)
		out = big_number(out, "stream_id", record->stream_id);
	out = number(out, "misc", record->misc);
	return record->synthetic ? boolean(out, "synthetic", true) : out;
}

static char *put_identity(char *out, const struct perfmirror_mmap_record *map)
{
	if (map->build_id) {
		out = put_char(key(out, "build_id"), '"');
		return put_char(perfmirror__put_hex_bytes(out, map->build_id, map->build_id_size),
				'"');
	}
	out = number(out, "maj", map->maj);
	out = number(out, "min", map->min);
	out = big_number(out, "ino", map->ino);
	return big_number(out, "ino_generation", map->ino_generation);
}

static char *put_mmap(char *out, const struct perfmirror_mmap_record *map, bool mmap2)
{
	out = address(out, "addr", map->addr);
	out = address(out, "len", map->len);
	out = address(out, "pgoff", map->pgoff);
	if (mmap2) {
		out = put_identity(out, map);
		out = number(out, "prot", map->prot);
		out = number(out, "flags", map->flags);
	}
	return string(out, "filename", map->filename);
}

static char *put_switch(char *out, const struct perfmirror_switch_record *context_switch, bool wide)
{
	out = boolean(out, "out", context_switch->out);
	out = boolean(out, "preempt", context_switch->preempt);
	if (!wide)
		return out;
	out = signed_number(out, "next_prev_pid", context_switch->next_prev_pid);
	return signed_number(out, "next_prev_tid", context_switch->next_prev_tid);
}

static char *put_counters(char *out, const struct perfmirror_sample_record *sample)
{
	if (sample->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		out = big_number(out, "time_enabled", sample->time_enabled);
	if (sample->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		out = big_number(out, "time_running", sample->time_running);
	out = put_char(key(out, "counters"), '[');
	for (size_t i = 0; i < sample->nr_counters; i++) {
		out = put_text(i ? put_char(out, ',') : out, "{\"value\":\"");
		out = put_char(put_decimal(out, sample->counters[i].value), '"');
		if (sample->read_format & PERF_FORMAT_ID)
			out = big_number(out, "id", sample->counters[i].id);
		out = put_char(out, '}');
	}
	return put_char(out, ']');
}

static char *put_callchain(char *out, const struct perfmirror_sample_record *sample)
{
	out = put_char(key(out, "callchain"), '[');
	for (size_t i = 0; i < sample->nr_callchain; i++) {
		out = put_char(i ? put_char(out, ',') : out, '"');
		out = put_char(put_hex(out, sample->callchain[i]), '"');
	}
	return put_char(out, ']');
}

static char *put_sample(char *out, const struct perfmirror_record *record)
{
	const struct perfmirror_sample_record *sample = record->sample;

	if (record->event && record->event->name)
		out = string(out, "event", record->event->name);
	if (record->fields & PERF_SAMPLE_IP)
		out = address(out, "ip", sample->ip);
	if (record->fields & PERF_SAMPLE_ADDR)
		out = address(out, "addr", sample->addr);
	if (record->fields & PERF_SAMPLE_PERIOD)
		out = big_number(out, "period", sample->period);
	if (record->fields & PERF_SAMPLE_READ)
		out = put_counters(out, sample);
	return record->fields & PERF_SAMPLE_CALLCHAIN ? put_callchain(out, sample) : out;
}

static char *put_snapshot(char *out, const struct perfmirror_snapshot *snapshot)
{
	out = number(out, "sequence", snapshot->sequence);
	out = boolean(out, "full", snapshot->flags & PERFMIRROR_SNAPSHOT_FULL);
	out = boolean(out, "heals", snapshot->flags & PERFMIRROR_SNAPSHOT_HEALS);
	if (snapshot->flags & PERFMIRROR_SNAPSHOT_CONTINUES)
		out = boolean(out, "continues", true);
	return boolean(out, "abandoned", snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED);
}

static char *put_wall_clock(char *out, const struct perfmirror_wall_clock_record *clock)
{
	out = big_number(out, "clock_ns", clock->clock_ns);
	out = big_number(out, "wall_ns", clock->wall_ns);
	out = signed_number(out, "clockid", clock->clockid);
	return clock->boot_id ? string(out, "boot_id", clock->boot_id) : out;
}

static char *put_remap(char *out, const struct perfmirror_remap *remap)
{
	out = address(address(out, "old_addr", remap->old_start), "old_len", remap->old_length);
	out = address(address(out, "addr", remap->new_start), "len", remap->new_length);
	return number(out, "flags", (__u32)remap->flags);
}

/* key() starts with a comma, which the first member of the object at @start must not have. */
static char *close_object(char *start, char *end)
{
	*start = '{';
	return put_char(end == start ? end + 1 : end, '}');
}

static char *put_proto_type(char *out, const struct perfmirror_proto_type *type)
{
	char *start = key(string(out, "name", type->name), "fields");

	out = start;
	for (size_t i = 0; i < type->nr_fields; i++)
		out = string(out, type->fields[i].name,
			     perfmirror_field_kind_name(type->fields[i].kind));
	return close_object(start, out);
}

static char *put_bytes(char *out, const struct perfmirror_proto_value *value)
{
	return put_char(perfmirror__put_hex_bytes(put_char(out, '"'), value->data, value->number),
			'"');
}

static char *put_strings(char *out, const char *name, const struct perfmirror_proto_value *value,
			 bool several)
{
	const char *next = value->data, *end = next + value->number;
	bool whole = several || strlen(next) == value->number, lossless;

	out = several ? put_char(key(out, name), '[') : key(out, name);
	for (; several ? next < end : next == value->data; next += strlen(next) + 1) {
		out = put_text(out, next == value->data ? "\"" : ",\"");
		out = put_char(perfmirror__put_json_escaped(out, next, &lossless), '"');
		whole &= lossless;
	}
	out = several ? put_char(out, ']') : out;
	return whole ? out :
		       put_bytes(put_text(put_text(put_text(out, ",\""), name), "_hex\":"), value);
}

static char *put_value(char *out, const struct perfmirror_proto_field *field,
		       const struct perfmirror_proto_value *value)
{
	switch (field->kind) {
	case PERFMIRROR_FIELD_UNSIGNED:
		return big_number(out, field->name, value->number);
	case PERFMIRROR_FIELD_SIGNED:
		return put_char(put_signed64(put_char(key(out, field->name), '"'), value->number),
				'"');
	case PERFMIRROR_FIELD_ADDRESS:
		return address(out, field->name, value->number);
	case PERFMIRROR_FIELD_STRING:
	case PERFMIRROR_FIELD_STRINGS:
		return put_strings(out, field->name, value,
				   field->kind == PERFMIRROR_FIELD_STRINGS);
	default:
		return put_bytes(key(out, field->name), value);
	}
}

static char *put_proto(char *out, const struct perfmirror_proto_record *proto)
{
	char *start = key(boolean(out, "prototype", true), "fields");

	out = start;
	for (size_t i = 0; i < proto->type->nr_fields; i++)
		out = put_value(out, &proto->type->fields[i], &proto->values[i]);
	return close_object(start, out);
}

static char *put_synth(char *out, const struct perfmirror_record *record)
{
	switch (record->subtype) {
	case PERFMIRROR_SYNTH_MISSED_TASK:
		return number(out, "error", record->missed_task->error);
	case PERFMIRROR_SYNTH_SNAPSHOT_BEGIN:
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		return put_snapshot(out, record->snapshot);
	case PERFMIRROR_SYNTH_WALL_CLOCK:
		return put_wall_clock(out, record->wall_clock);
	case PERFMIRROR_SYNTH_UNMAP:
	case PERFMIRROR_SYNTH_FORK_OMIT:
		return address(address(out, "addr", record->range->start), "len",
			       record->range->length);
	case PERFMIRROR_SYNTH_REMAP:
		return put_remap(out, record->remap);
	case PERFMIRROR_SYNTH_SHARE_VM:
		out = signed_number(out, "sharer", record->share_vm->pid);
		return signed_number(out, "owner", record->share_vm->owner);
	case PERFMIRROR_SYNTH_PROTO_TYPE:
		return put_proto_type(out, record->proto_type);
	case PERFMIRROR_SYNTH_PROTO:
		return put_proto(out, record->proto);
	default:
		return out;
	}
}

static char *put_body(char *out, const struct perfmirror_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return put_mmap(out, record->mmap, record->type == PERF_RECORD_MMAP2);
	case PERF_RECORD_COMM:
		return boolean(string(out, "comm", record->comm->comm), "exec", record->comm->exec);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		out = signed_number(out, "ppid", record->task->ppid);
		return signed_number(out, "ptid", record->task->ptid);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return put_switch(out, record->context_switch, record->type != PERF_RECORD_SWITCH);
	case PERF_RECORD_LOST:
		return number(big_number(out, "event_id", record->lost->id), "lost",
			      record->lost->lost);
	case PERF_RECORD_LOST_SAMPLES:
		return number(out, "lost", record->lost->lost);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return big_number(out, "event_id", record->throttle->id);
	case PERF_RECORD_SAMPLE:
		return put_sample(out, record);
	case PERFMIRROR_RECORD_SYNTH:
		return put_synth(out, record);
	default:
		return out;
	}
}

char *perfmirror__format_json(char *out, const struct perfmirror_record *record, const char *tod)
{
	out = put_text(out, "{\"type\":\"");
	out = put_char(put_text(out, record->name), '"');
	if (tod)
		out = big_number(string(out, "tod", tod), "tod_ns", record->wall_ns);
	return put_text(put_body(put_common(out, record), record), "}\n");
}
