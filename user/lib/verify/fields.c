// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * The fields of each type of side-band record, as perf_event_open(2) lays them out. This does
 * not use decode/, which must not be its own judge. Any other type is compared as plain bytes.
 */
#include "base/claims.h"
#include "verify/fields.h"

/* clang-format off */
#define TASK	{ "pid", 4, PLAIN }, { "tid", 4, WRITER }
#define MAPPING	TASK, { "addr", 8, PLAIN }, { "len", 8, PLAIN }, { "pgoff", 8, PLAIN }
#define PROT	{ "prot", 4, PLAIN }, { "flags", 4, PLAIN }

struct body {
	/* The name of what follows the fixed fields, if it has one. */
	const char *rest;
	struct field fields[12];
};

static const struct body bodies[] = {
	[PERF_RECORD_MMAP] = { "filename", { MAPPING } },
	[PERF_RECORD_MMAP2] = { "filename", { MAPPING, { "maj", 4, PLAIN }, { "min", 4, PLAIN },
		{ "ino", 8, PLAIN }, { "ino_generation", 8, PLAIN }, PROT } },
	[PERF_RECORD_COMM] = { "comm", { TASK } },
	[PERF_RECORD_ITRACE_START] = { NULL, { TASK } },
	[PERF_RECORD_FORK] = { NULL, { { "pid", 4, PLAIN }, { "ppid", 4, PLAIN },
		{ "tid", 4, PLAIN }, { "ptid", 4, WRITER }, { "time", 8, TIME } } },
	[PERF_RECORD_EXIT] = { NULL, { { "pid", 4, PLAIN }, { "ppid", 4, PLAIN },
		{ "tid", 4, WRITER }, { "ptid", 4, PLAIN }, { "time", 8, TIME } } },
	[PERF_RECORD_LOST] = { NULL, { { "id", 8, ID }, { "lost", 8, PLAIN } } },
	[PERF_RECORD_SWITCH_CPU_WIDE] = { NULL, { { "next_prev_pid", 4, PLAIN },
		{ "next_prev_tid", 4, PLAIN } } },
	[PERF_RECORD_NAMESPACES] = { "link_info", { { "pid", 4, PLAIN }, { "tid", 4, PLAIN },
		{ "nr_namespaces", 8, PLAIN } } },
	[PERF_RECORD_CGROUP] = { "path", { { "id", 8, PLAIN } } },
	[PERF_RECORD_KSYMBOL] = { "name", { { "addr", 8, PLAIN }, { "len", 4, PLAIN },
		{ "ksym_type", 2, PLAIN }, { "flags", 2, PLAIN } } },
	[PERF_RECORD_BPF_EVENT] = { NULL, { { "bpf_type", 2, PLAIN }, { "flags", 2, PLAIN },
		{ "id", 4, PLAIN }, { "tag", 8, PLAIN } } },
	[PERF_RECORD_TEXT_POKE] = { "bytes", { { "addr", 8, PLAIN }, { "old_len", 2, PLAIN },
		{ "new_len", 2, PLAIN } } },
};

static const struct body mmap2_with_build_id = { "filename", { MAPPING,
	{ "build_id_size", 1, PLAIN }, { "reserved_1", 1, PLAIN }, { "reserved_2", 2, PLAIN },
	{ "build_id", 20, PLAIN }, PROT } };

static const struct field header_fields[] = { { "type", 4, PLAIN }, { "misc", 2, PLAIN },
	{ "size", 2, PLAIN }, {} };

static const struct {
	__u64 bit;
	struct field fields[3];
} sample_id_parts[] = {
	{ PERF_SAMPLE_TID, { { "sample_id.pid", 4, PLAIN }, { "sample_id.tid", 4, WRITER } } },
	{ PERF_SAMPLE_TIME, { { "sample_id.time", 8, TIME } } },
	{ PERF_SAMPLE_ID, { { "sample_id.id", 8, ID } } },
	{ PERF_SAMPLE_STREAM_ID, { { "sample_id.stream_id", 8, STREAM_ID } } },
	{ PERF_SAMPLE_CPU, { { "sample_id.cpu", 4, CPU }, { "sample_id.res", 4, PLAIN } } },
	{ PERF_SAMPLE_IDENTIFIER, { { "sample_id.identifier", 8, ID } } },
}; /* clang-format on */

__u64 perfmirror__sample_id_type(const struct perf_event_attr *attr)
{
	return attr->sample_id_all ? (attr->sample_type & SAMPLE_ID_FIELDS) | own_id_words(attr) :
				     0;
}

static void add_field(struct layout *layout, struct field field)
{
	layout->fields[layout->nr] = field;
	layout->bytes[layout->nr++] = layout->end;
	layout->end += field.size;
}

static void add_fields(struct layout *layout, const struct field *fields)
{
	while (fields->name)
		add_field(layout, *fields++);
}

/* A type that is not in the table gets its empty first row. */
static const struct body *body_of(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_MMAP2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return &mmap2_with_build_id;
	return &bodies[record->type < ARRAY_SIZE(bodies) ? record->type : 0];
}

bool perfmirror__split_record(__u64 sample_type, const struct perf_event_header *record,
			      struct layout *layout)
{
	const struct body *body = body_of(record);
	const unsigned int added = 8 * __builtin_popcountll(sample_type & NEW_SAMPLE_BITS);
	long left = record->size;

	layout->nr = 0;
	layout->end = (const char *)record;
	add_fields(layout, header_fields);
	add_fields(layout, body->fields);
	left -= layout->end - (const char *)record + 8L * __builtin_popcountll(sample_type);
	if (left < 0)
		return false;
	add_field(layout, (struct field){ body->rest ?: "body", left, PLAIN });
	for (size_t i = 0; i < ARRAY_SIZE(sample_id_parts); i++) {
		if (sample_id_parts[i].bit == PERF_SAMPLE_IDENTIFIER && added)
			add_field(layout,
				  (struct field){ "the new field of sample_id", added, PLAIN });
		if (sample_type & sample_id_parts[i].bit)
			add_fields(layout, sample_id_parts[i].fields);
	}
	return true;
}
