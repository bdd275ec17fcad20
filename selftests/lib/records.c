// SPDX-License-Identifier: GPL-2.0-only
#include "records.h"

#include "system.h"

struct cursor {
	const char *at, *end;
	const struct perf_event_header *record;
};

static __attribute__((noreturn)) void die_of_byte(const struct cursor *cursor, const char *byte)
{
	const unsigned char *bytes = (const void *)cursor->record;

	fputs("#", stderr);
	for (size_t i = 0; i < cursor->record->size && i < 256; i++)
		fprintf(stderr, "%s%02x", i % 8 ? "" : " ", bytes[i]);
	fputs("\n", stderr);
	die("byte %td of this record, of type %#x, is not zero", byte - (const char *)bytes,
	    cursor->record->type);
}

static const void *take(struct cursor *cursor, size_t size)
{
	require(size <= (size_t)(cursor->end - cursor->at));
	cursor->at += size;
	return cursor->at - size;
}

static __u32 take32(struct cursor *cursor)
{
	return *(const __u32 *)take(cursor, 4);
}

static __u64 take64(struct cursor *cursor)
{
	return *(const __u64 *)take(cursor, 8);
}

static void take_zeros(struct cursor *cursor, size_t size)
{
	const char *padding = take(cursor, size);

	while (size--) {
		if (padding[size])
			die_of_byte(cursor, &padding[size]);
	}
}

static const char *take_name(struct cursor *cursor)
{
	size_t length = strnlen(cursor->at, cursor->end - cursor->at);
	const char *name = take(cursor, length);

	take_zeros(cursor, 8 - length % 8);
	return name;
}

static void take_task(struct cursor *cursor, struct record *r)
{
	r->pid = take32(cursor);
	r->tid = take32(cursor);
}

static void take_mapping(struct cursor *cursor, struct record *r)
{
	take_task(cursor, r);
	r->addr = take64(cursor);
	r->len = take64(cursor);
	r->pgoff = take64(cursor);
	if (r->type == PERF_RECORD_MMAP2) {
		if (r->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			r->build_id_size = *(const __u8 *)take(cursor, 1);
			take_zeros(cursor, 3);
			require(r->build_id_size && r->build_id_size <= 20);
			r->build_id = take(cursor, r->build_id_size);
			take_zeros(cursor, 20 - r->build_id_size);
		} else {
			r->maj = take32(cursor);
			r->min = take32(cursor);
			r->ino = take64(cursor);
			r->generation = take64(cursor);
		}
		r->prot = take32(cursor);
		r->flags = take32(cursor);
	}
	r->name = take_name(cursor);
}

static void take_synth(struct cursor *cursor, struct record *r)
{
	__u32 payload_size;

	r->subtype = take32(cursor);
	take_zeros(cursor, 4);
	r->id = take64(cursor);
	take_task(cursor, r);
	r->cpu = take32(cursor);
	payload_size = take32(cursor);
	r->time = take64(cursor);
	if (r->subtype == PERFMIRROR_SYNTH_MISSED_TASK) {
		require(payload_size == sizeof(struct perfmirror_missed_task));
		/* Keep the missed child's pid and tid, rather than those of the SYNTH header. */
		take_task(cursor, r);
		r->error = take32(cursor);
		take_zeros(cursor, 4);
	} else if (is_snapshot_begin(r) || is_snapshot_end(r)) {
		require(payload_size == sizeof(struct perfmirror_snapshot));
		r->flags = take32(cursor);
		r->sequence = take32(cursor);
	} else {
		r->payload = take(cursor, payload_size);
		take_zeros(cursor, -payload_size % 8);
	}
}

static void take_ksymbol(struct cursor *cursor, struct record *r)
{
	r->addr = take64(cursor);
	r->len = take32(cursor);
	r->flags = ((const __u16 *)take(cursor, 4))[1];
	r->name = take_name(cursor);
}

static void take_text_poke(struct cursor *cursor, struct record *r)
{
	const __u16 *lengths;

	r->addr = take64(cursor);
	lengths = take(cursor, 4);
	r->len = lengths[0] + lengths[1];
	r->payload = take(cursor, r->len);
	take_zeros(cursor, -(4 + r->len) % 8);
}

static void take_body(struct cursor *cursor, struct record *r)
{
	switch (r->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_mapping(cursor, r);
		break;
	case PERF_RECORD_COMM:
		take_task(cursor, r);
		r->name = take_name(cursor);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		r->pid = take32(cursor);
		r->ppid = take32(cursor);
		r->tid = take32(cursor);
		r->ptid = take32(cursor);
		r->time = take64(cursor);
		break;
	case PERF_RECORD_LOST:
		r->id = take64(cursor);
		r->lost = take64(cursor);
		break;
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		take_task(cursor, r);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		r->time = take64(cursor);
		r->id = take64(cursor);
		require(take64(cursor) == r->id);
		break;
	case PERF_RECORD_NAMESPACES:
		take_task(cursor, r);
		require(take64(cursor) == NR_NAMESPACES);
		r->payload = take(cursor, NR_NAMESPACES * sizeof(struct perf_ns_link_info));
		break;
	case PERF_RECORD_CGROUP:
		r->id = take64(cursor);
		r->name = take_name(cursor);
		break;
	case PERF_RECORD_KSYMBOL:
		take_ksymbol(cursor, r);
		break;
	case PERF_RECORD_BPF_EVENT:
		r->flags = *(const __u16 *)take(cursor, 4);
		r->id = take32(cursor);
		r->payload = take(cursor, 8);
		break;
	case PERF_RECORD_TEXT_POKE:
		take_text_poke(cursor, r);
		break;
	case PERF_RECORD_SWITCH:
		break;
	case PERFMIRROR_RECORD_SYNTH:
		take_synth(cursor, r);
		break;
	default:
		die("a record of type %#x", r->type);
	}
}

static void take_sample_id(struct cursor *cursor, __u64 sample_type, struct record *r)
{
	if (sample_type & PERF_SAMPLE_TID) {
		r->sample.pid = take32(cursor);
		r->sample.tid = take32(cursor);
	}
	if (sample_type & PERF_SAMPLE_TIME)
		r->sample.time = take64(cursor);
	if (sample_type & PERF_SAMPLE_ID)
		r->sample.id = take64(cursor);
	if (sample_type & PERF_SAMPLE_STREAM_ID)
		r->sample.stream_id = take64(cursor);
	if (sample_type & PERF_SAMPLE_CPU) {
		r->sample.cpu = take32(cursor);
		take_zeros(cursor, 4);
	}
	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		r->sample.identifier = take64(cursor);
}

/* Decodes only the first fields, of a sample without IP. sample_log.c decodes all. */
static void take_sample(struct cursor *cursor, __u64 sample_type, struct record *r)
{
	const __u64 before_address = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		r->sample.identifier = take64(cursor);
	take_sample_id(cursor, sample_type & before_address, r);
	if (sample_type & PERF_SAMPLE_ADDR)
		r->addr = take64(cursor);
	take_sample_id(cursor, sample_type & ~(before_address | PERF_SAMPLE_IDENTIFIER), r);
	r->payload = take(cursor, cursor->end - cursor->at);
}

struct record *log_add(struct log *log, const struct perf_event_header *header, size_t spare)
{
	struct record *r;

	if (log->nr == log->room) {
		log->room = log->room * 2 + 64;
		log->at = reallocarray(log->at, log->room, sizeof(*log->at));
		require(log->at);
	}
	r = &log->at[log->nr++];
	*r = (struct record){
		.raw = calloc(1, header->size + spare),
		.type = header->type,
		.misc = header->misc,
		.size = header->size,
		.name = "",
	};
	require(r->raw);
	memcpy(r->raw, header, r->size);
	return r;
}

void log_account(struct log *log, const struct record *r)
{
	const struct perf_event_attr *attr = &log->attr;

	if (attr->use_clockid && attr->clockid != CLOCK_REALTIME && attr->clockid != CLOCK_TAI &&
	    r->sample.time < log->last_time)
		die("time goes back by %llu ns at a record of type %#x from CPU %d",
		    log->last_time - r->sample.time, r->type, (int)r->sample.cpu);
	log->last_time = r->sample.time;
	log->seen[r->type == PERFMIRROR_RECORD_SYNTH ? PERFMIRROR_STATS_SYNTH : r->type]++;
}

static void decode(struct log *log, struct record *r)
{
	struct cursor cursor = { (char *)(r->raw + 1), (char *)r->raw + r->size, r->raw };
	const struct perf_event_attr *attr = &log->attr;

	if (r->type == PERF_RECORD_SAMPLE) {
		take_sample(&cursor, attr->sample_type, r);
	} else {
		take_body(&cursor, r);
		take_sample_id(&cursor, attr->sample_id_all ? attr->sample_type : 0, r);
	}
	require(cursor.at == cursor.end);

	log_account(log, r);
	log->lost += r->lost;
}

void log_append(struct log *log, const void *data, size_t size)
{
	struct cursor cursor = { data, (const char *)data + size, data };

	while (cursor.at != cursor.end) {
		const struct perf_event_header *header = take(&cursor, sizeof(*header));

		require(header->size >= sizeof(*header));
		take(&cursor, header->size - sizeof(*header));
		decode(log, log_add(log, header, 0));
	}
}

void log_clear(struct log *log)
{
	KEEP(log, false);
	free(log->at);
	log->at = NULL;
	log->room = 0;
}

void *log_bytes(const struct log *log, size_t *size)
{
	char *bytes, *end;

	*size = 0;
	for (size_t i = 0; i < log->nr; i++)
		*size += log->at[i].size;
	bytes = end = malloc(*size + 1);
	require(bytes);
	for (size_t i = 0; i < log->nr; i++)
		end = mempcpy(end, log->at[i].raw, log->at[i].size);
	return bytes;
}

const void *item_of(const struct log *log, const struct record *record, __u32 type)
{
	const struct record *next = record + 1;
	struct cursor items;

	if (next == log->at + log->nr || next->subtype != PERFMIRROR_SYNTH_COMPANION)
		return NULL;
	items.record = next->raw;
	items.at = next->payload;
	items.end = items.at + ((const struct perfmirror_synth *)next->raw)->payload_size;
	while (items.at != items.end) {
		const struct perfmirror_item *item = take(&items, sizeof(*item));

		take(&items, item->size);
		take_zeros(&items, -item->size % 8);
		if (item->type == type)
			return item + 1;
	}
	return NULL;
}

bool is_mapping(const struct record *r)
{
	return r->type == PERF_RECORD_MMAP || r->type == PERF_RECORD_MMAP2;
}

bool is_mapping_of(const struct record *r, const char *suffix)
{
	size_t length = strlen(r->name);

	return is_mapping(r) && length >= strlen(suffix) &&
	       !strcmp(r->name + length - strlen(suffix), suffix);
}

bool is_mark(const struct record *r, long number)
{
	char *end;

	return r->type == PERF_RECORD_COMM && !is_from_snapshot(r) &&
	       strtol(r->name, &end, 10) == number && end != r->name && !*end;
}

bool is_exec(const struct record *r)
{
	return r->type == PERF_RECORD_COMM && (r->misc & PERF_RECORD_MISC_COMM_EXEC);
}

bool is_fork(const struct record *r, pid_t tid)
{
	return r->type == PERF_RECORD_FORK && r->tid == tid;
}

bool is_exit(const struct record *r, pid_t tid)
{
	return r->type == PERF_RECORD_EXIT && r->tid == tid;
}

bool is_companion(const struct record *r)
{
	return r->subtype == PERFMIRROR_SYNTH_COMPANION;
}

bool is_from_snapshot(const struct record *r)
{
	return r->type != PERFMIRROR_RECORD_SYNTH && (r->misc & PERFMIRROR_MISC_SYNTHETIC);
}

bool is_snapshot_begin(const struct record *r)
{
	return r->subtype == PERFMIRROR_SYNTH_SNAPSHOT_BEGIN;
}

bool is_snapshot_end(const struct record *r)
{
	return r->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END;
}
