// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes SYNTH records. */
#include "decode/decoder.h"

enum decode_result perfmirror__decode_wall_clock(struct decoder *decoder, struct cursor *payload)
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

/* In record version 1 it has no payload. */
enum decode_result perfmirror__decode_fork_copy(struct decoder *decoder, struct cursor *payload)
{
	static const struct perfmirror_fork_copy empty;

	decoder->record.fork_copy = take_bytes(payload, sizeof(empty)) ?: &empty;
	return DECODE_OK;
}

enum decode_result perfmirror__decode_exec(struct decoder *decoder, struct cursor *payload)
{
	const struct perfmirror_exec *fixed = (const void *)payload->next;
	struct perfmirror_exec_record *exec = &decoder->exec;
	struct cursor path = *payload, cwd = *payload, argv = *payload;

	take_bytes(&path, fixed->path_offset);
	take_bytes(&cwd, fixed->cwd_offset);
	take_bytes(&argv, fixed->argv_offset);
	*exec = (struct perfmirror_exec_record){
		.flags = fixed->flags,
		.uid = fixed->uid,
		.ns_pid = fixed->ns_pid,
		.path_root = fixed->path_root,
		.cwd_root = fixed->cwd_root,
		.path = take_string(&path),
		.cwd = take_string(&cwd),
		.argv = take_bytes(&argv, fixed->argv_size),
		.argv_size = fixed->argv_size,
	};
	if (path.overrun || cwd.overrun || argv.overrun)
		return DECODE_MALFORMED;

	/* The last argument was cut, or the process has written over its end. */
	if (exec->argv_size && exec->argv[exec->argv_size - 1]) {
		exec->argv = memcpy(decoder->proto_data, exec->argv, exec->argv_size);
		decoder->proto_data[exec->argv_size++] = '\0';
	}
	decoder->record.exec = exec;
	decoder->record.synthetic = exec->flags & PERFMIRROR_EXEC_SNAPSHOT;
	return DECODE_OK;
}

enum decode_result perfmirror__decode_synth(struct decoder *decoder,
					    const struct event_table *events)
{
	struct perfmirror_record *record = &decoder->record;
	struct cursor body = cursor_over(record->raw, record->raw->size), payload;
	const struct perfmirror_synth *synth = take_bytes(&body, sizeof(*synth));
	const struct record_type *type;
	enum decode_result result;

	if (!synth)
		return DECODE_MALFORMED;
	type = perfmirror__record_type(PERFMIRROR_RECORD_SYNTH, synth->subtype);
	if (!type)
		return DECODE_UNKNOWN;

	record->name = type->name;
	record->body = take_bytes(&body, synth->payload_size);
	if (!record->body || synth->payload_size < type->size)
		return DECODE_MALFORMED;

	/* First, as a PROTO_TYPE can tell of a word in its own sample_id. */
	payload = cursor_over(record->body, synth->payload_size);
	result = type->decode ? type->decode(decoder, &payload) : DECODE_OK;

	record->event = perfmirror__events_find(events, synth->id);
	if (record->event)
		perfmirror__decode_sample_id(decoder, record->event->attr, &body);
	record->subtype = synth->subtype;
	record->fields |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_ID;
	record->pid = synth->pid;
	record->tid = synth->tid;
	record->time = synth->time;
	record->cpu = synth->cpu;
	record->id = synth->id;
	return result;
}
