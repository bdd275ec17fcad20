// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Builds the header, attrs and features of a perf.data file, in file mode or pipe mode. */
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/claims.h"
#include "decode/tracing_data.h"
#include "file/write/preamble.h"

/* In pipe mode a feature must fit in one record. */
#define MAX_CMDLINE_SIZE 60000

#define NR_FEATURE_IDS (8 * sizeof(((struct file_header *)0)->features))

static void add_string(struct builder *out, const char *string)
{
	add_u32(out, align8(strlen(string) + 1));
	add_name(out, string);
}

/* Up to its last byte that is not zero. */
static size_t used_size(const struct perf_event_attr *attr)
{
	size_t size = attr_size_of(attr);

	while (size > PERF_DATA_ATTR_SIZE && !((const char *)attr)[size - 1])
		size--;
	return size;
}

/* perf refuses an attr that is longer than its own, so it grows only for a field that is set. */
static size_t file_attr_size(const struct recording_info *facts)
{
	size_t size = PERF_DATA_ATTR_SIZE;

	if (facts->foreign_features)
		return attr_size_of(facts->events[0]->attr);
	for (size_t i = 0; i < facts->nr_events; i++)
		size = max_u64(size, align8(used_size(facts->events[i]->attr)));
	return size;
}

static void add_attr(struct builder *out, const struct recording_info *facts,
		     const struct perf_event_attr *attr)
{
	const bool is_dummy = attr == facts->events[facts->nr_events - 1]->attr;
	const size_t size = file_attr_size(facts);
	union long_attr copy;

	if (facts->foreign_features) {
		perfmirror__add_bytes(out, attr, attr_size_of(attr));
		return;
	}
	memset(&copy, 0, sizeof(copy));
	memcpy(&copy, attr, min_size(attr_size_of(attr), size));
	copy.attr.size = size;
	*attr_flags_of(&copy.attr) |= is_dummy ? facts->earlier_flags.tracking :
						 facts->earlier_flags.sampling;
	for (size_t i = 0; i < facts->nr_events; i++) {
		const struct perf_event_attr *other = facts->events[i]->attr;

		/* perf needs the same read_format in all events, even those without SAMPLE_READ. */
		if (!(attr->sample_type & PERF_SAMPLE_READ) &&
		    other->sample_type & PERF_SAMPLE_READ)
			copy.attr.read_format = other->read_format;
		/* perf 6.1's "sched timehist" shows call chains only if every event has them. */
		if (is_dummy && other->type == PERF_TYPE_TRACEPOINT)
			copy.attr.sample_type |= other->sample_type & PERF_SAMPLE_CALLCHAIN;
	}
	perfmirror__add_bytes(out, &copy, size);
}

static void add_ids(struct builder *out, const struct perfmirror_event *event)
{
	perfmirror__add_bytes(out, event->ids, event->nr_ids * sizeof(*event->ids));
}

static void add_cmdline(struct builder *out, char *const *argv)
{
	size_t count, size = 0;

	for (count = 0; argv && argv[count]; count++) {
		size += sizeof(__u32) + align8(strlen(argv[count]) + 1);
		if (size > MAX_CMDLINE_SIZE)
			break;
	}
	add_u32(out, count ? count : 1);
	for (size_t i = 0; i < count; i++)
		add_string(out, argv[i]);
	if (!count)
		add_string(out, program_invocation_short_name);
}

static void add_event_desc(struct builder *out, const struct recording_info *facts)
{
	add_u32(out, facts->nr_events);
	add_u32(out, file_attr_size(facts));
	for (size_t i = 0; i < facts->nr_events; i++) {
		const struct perfmirror_event *event = facts->events[i];

		add_attr(out, facts, event->attr);
		add_u32(out, event->nr_ids);
		add_string(out, event->name ? event->name : "unnamed");
		add_ids(out, event);
	}
}

static bool is_member(const struct recording_info *facts, size_t index)
{
	return index && index < facts->nr_events &&
	       facts->events[index]->flags & PERFMIRROR_EVENT_F_MEMBER;
}

static bool leads_group(const struct recording_info *facts, size_t index)
{
	return !is_member(facts, index) && is_member(facts, index + 1);
}

static void add_group_desc(struct builder *out, const struct recording_info *facts)
{
	__u32 count = 0;

	for (size_t i = 0; i < facts->nr_events; i++)
		count += leads_group(facts, i);
	if (count)
		add_u32(out, count);
	for (size_t i = 0; i < facts->nr_events; i++) {
		__u32 size = 1;

		if (!leads_group(facts, i))
			continue;
		while (is_member(facts, i + size))
			size++;
		add_string(out, "{anon_group}");
		add_u32(out, i);
		add_u32(out, size);
	}
}

static void add_clock_data(struct builder *out, const struct recording_info *facts)
{
	const struct perf_event_attr *attr = facts->events[0]->attr;
	struct perfmirror_wall_clock pair = facts->clock;
	struct clock_data data;

	if (!attr->use_clockid || attr_size_of(attr) < offsetofend(struct perf_event_attr, clockid))
		return;
	if (!pair.wall_ns)
		pair = perfmirror__read_clocks(attr->clockid, 0);
	data = clock_data_of(&pair);
	perfmirror__add_bytes(out, &data, sizeof(data));
}

static struct utsname this_system(void)
{
	struct utsname system;

	uname(&system);
	return system;
}

/* NULL unless it is a tracepoint with a format. The caller of a writer can be older than that. */
static const struct tracing_data *tracing_data_of(const struct perfmirror_event *event)
{
	if (event->size < offsetofend(struct perfmirror_event, tracepoint) ||
	    event->attr->type != PERF_TYPE_TRACEPOINT || !event->tracepoint)
		return NULL;
	return event->tracepoint->data;
}

static const struct tracing_data *find_tracing_data(const struct perfmirror_event *const *events,
						    size_t nr_events)
{
	while (nr_events && !tracing_data_of(events[nr_events - 1]))
		nr_events--;
	return nr_events ? tracing_data_of(events[nr_events - 1]) : NULL;
}

/* Returns whether there is such a feature to add. */
static bool add_own_feature(struct builder *out, const struct recording_info *facts,
			    unsigned int id)
{
	const struct compression_data compression = compression_data_of(facts->compression_level);
	const struct tracing_data *tracing_data;
	const size_t start = out->size;

	switch (id) {
	case FEATURE_TRACING_DATA:
		tracing_data = find_tracing_data(facts->events, facts->nr_events);
		if (tracing_data)
			perfmirror__add_bytes(out, tracing_data->bytes, tracing_data->size);
		break;
	case FEATURE_HOSTNAME:
		add_string(out, this_system().nodename);
		break;
	case FEATURE_OSRELEASE:
		add_string(out, this_system().release);
		break;
	case FEATURE_VERSION:
		add_string(out, "perfmirror " PERFMIRROR_VERSION);
		break;
	case FEATURE_ARCH:
		add_string(out, this_system().machine);
		break;
	case FEATURE_NRCPUS:
		add_u32(out, facts->nr_cpus ? facts->nr_cpus : sysconf(_SC_NPROCESSORS_CONF));
		add_u32(out, sysconf(_SC_NPROCESSORS_ONLN));
		break;
	case FEATURE_CMDLINE:
		add_cmdline(out, facts->argv);
		break;
	case FEATURE_EVENT_DESC:
		add_event_desc(out, facts);
		break;
	case FEATURE_GROUP_DESC:
		add_group_desc(out, facts);
		break;
	case FEATURE_COMPRESSED:
		if (compression.level)
			perfmirror__add_bytes(out, &compression, sizeof(compression));
		break;
	case FEATURE_CLOCK_DATA:
		add_clock_data(out, facts);
		break;
	}
	return out->size > start;
}

static bool add_feature(struct builder *out, const struct recording_info *facts, unsigned int id)
{
	for (size_t i = 0; i < facts->nr_foreign_features; i++) {
		const struct raw_feature *feature = &facts->foreign_features[i];

		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there is a list if it has a length. */
		if (feature->id == id) {
			perfmirror__add_bytes(out, feature->data, feature->size);
			return true;
		}
	}
	if (facts->foreign_features && id != FEATURE_COMPRESSED)
		return false;
	return add_own_feature(out, facts, id);
}

/* This record also keeps the data from being empty, which perf would take for a killed run. */
struct format_record perfmirror__format_record(const struct recording_info *facts)
{
	const struct perfmirror_event *event = facts->events[0];
	struct format_record record = {
		.synth = {
			.header.size = sizeof(record),
			.subtype = FILE_SYNTH_FORMAT,
			.id = event->nr_ids ? event->ids[0] : 0,
			.pid = -1,
			.tid = -1,
			.cpu = PERFMIRROR_NO_CPU,
			.payload_size = sizeof(record) - sizeof(record.synth),
		},
		.format = facts->fields_inside ? FILE_FORMAT_FIELDS_INSIDE : FILE_FORMAT_FIRST,
		.stream_flags = facts->stream_flags,
	};

	if (facts->boot_id)
		snprintf(record.boot_id, sizeof(record.boot_id), "%s", facts->boot_id);
	else
		perfmirror__read_boot_id(record.boot_id);
	wrap_synth(&record.synth);
	return record;
}

static void add_format_record(struct builder *out, const struct recording_info *facts)
{
	const struct format_record record = perfmirror__format_record(facts);

	perfmirror__add_bytes(out, &record, sizeof(record));
}

static void add_pipe_event(struct builder *out, const struct recording_info *facts,
			   const struct perfmirror_event *event)
{
	perfmirror__begin_record(out, TOOL_RECORD_ATTR, 0);
	add_attr(out, facts, event->attr);
	/* perf 6.3 drops the first id, so it is written twice. */
	if (event->nr_ids)
		add_u64(out, event->ids[0]);
	add_ids(out, event);
	perfmirror__end_record(out);

	/* In pipe mode, perf takes no names from EVENT_DESC. */
	if (!event->name || !event->nr_ids)
		return;
	perfmirror__begin_record(out, TOOL_RECORD_EVENT_UPDATE, 0);
	add_u64(out, EVENT_UPDATE_NAME);
	add_u64(out, event->ids[0]);
	add_name(out, event->name);
	perfmirror__end_record(out);
}

/* It can be too large for a record, so it follows one. */
static void add_pipe_tracing_data(struct builder *out, const struct recording_info *facts)
{
	const struct tracing_data *data = find_tracing_data(facts->events, facts->nr_events);

	if (!data)
		return;
	perfmirror__begin_record(out, TOOL_RECORD_TRACING_DATA, 0);
	add_u32(out, align8(data->size));
	perfmirror__end_record(out);
	perfmirror__add_bytes(out, data->bytes, data->size);
	add_alignment(out);
}

static void build_pipe(struct builder *out, const struct recording_info *facts)
{
	const struct pipe_header header = { .magic = PERF_DATA_MAGIC, .size = sizeof(header) };

	perfmirror__add_bytes(out, &header, sizeof(header));
	for (size_t i = 0; i < facts->nr_events; i++)
		add_pipe_event(out, facts, facts->events[i]);
	add_pipe_tracing_data(out, facts);
	for (unsigned int id = FEATURE_TRACING_DATA + 1; id < NR_FEATURE_IDS; id++) {
		perfmirror__begin_record(out, TOOL_RECORD_FEATURE, 0);
		add_u64(out, id);
		/* Without EVENT_DESC, the names are still in the EVENT_UPDATE records. */
		if (add_feature(out, facts, id) &&
		    (id != FEATURE_EVENT_DESC ||
		     out->size - out->record <= PERFMIRROR_MAX_RECORD_SIZE))
			perfmirror__end_record(out);
		else
			out->size = out->record;
	}
	add_format_record(out, facts);
}

static struct file_section section_since(const struct builder *out, size_t start)
{
	return (struct file_section){ start, out->size - start };
}

static struct file_section add_file_events(struct builder *out, const struct recording_info *facts)
{
	struct file_section ids = { .offset = out->size };
	size_t start;

	for (size_t i = 0; i < facts->nr_events; i++)
		add_ids(out, facts->events[i]);
	start = out->size;
	for (size_t i = 0; i < facts->nr_events; i++) {
		ids.offset += ids.size;
		ids.size = facts->events[i]->nr_ids * sizeof(__u64);
		add_attr(out, facts, facts->events[i]->attr);
		perfmirror__add_bytes(out, &ids, sizeof(ids));
	}
	return section_since(out, start);
}

/* The features lie before the data, so only their table has to move as the data grows. */
static void build_file(struct builder *out, const struct recording_info *facts,
		       struct preamble *preamble)
{
	struct file_header *header = &preamble->header;

	header->magic = PERF_DATA_MAGIC;
	header->size = sizeof(*header);
	header->attr_size = sizeof(struct file_section) + file_attr_size(facts);
	perfmirror__add_bytes(out, NULL, sizeof(*header));
	header->attrs = add_file_events(out, facts);

	for (unsigned int id = 0; id < NR_FEATURE_IDS; id++) {
		const size_t start = out->size;

		if (!add_feature(out, facts, id))
			continue;
		preamble->tail.features[preamble->nr_features++] = section_since(out, start);
		header->features[id / 64] |= 1ULL << id % 64;
		add_alignment(out);
	}

	header->data = (struct file_section){ out->size, facts->earlier_size };
	if (!header->data.size) {
		add_format_record(out, facts);
		header->data.size = sizeof(struct format_record);
		perfmirror__add_bytes(out, preamble->tail.features,
				      preamble->nr_features * sizeof(struct file_section));
	}
	if (!out->out_of_memory)
		memcpy(out->data, header, sizeof(*header));
}

static int check_event(const struct perfmirror_event *given, bool several)
{
	struct perfmirror_event event;
	const int err = copy_opts(&event, given, perfmirror_event, flags);

	if (err)
		return err;
	if (!event.attr || (event.nr_ids && !event.ids))
		return fail_with(EINVAL, "an event lacks its attr or its ids");
	if (used_size(event.attr) > PERFMIRROR_MAX_ATTR_SIZE)
		return fail_with(E2BIG, "an attr sets fields beyond %d bytes",
				 PERFMIRROR_MAX_ATTR_SIZE);
	if (several && (!event.nr_ids || !(event.attr->sample_type & PERF_SAMPLE_IDENTIFIER)))
		return fail_with(EINVAL, "several events need ids and PERF_SAMPLE_IDENTIFIER");
	return 0;
}

int perfmirror__check_events(const struct perfmirror_event *const *events, size_t nr_events)
{
	int err = nr_events ? 0 : fail_with(EINVAL, "a perf.data file needs at least one event");
	const struct tracing_data *data;

	for (size_t i = 0; i < nr_events && !err; i++)
		err = check_event(events[i], nr_events > 1);
	data = err ? NULL : find_tracing_data(events, nr_events);
	for (size_t i = 0; i < nr_events && data; i++) {
		if (tracing_data_of(events[i]) && tracing_data_of(events[i]) != data)
			return fail_with(EINVAL,
					 "a file's tracepoints must be from one stream or reader");
	}
	return err;
}

int perfmirror__preamble_build(struct preamble *preamble, const struct recording_info *facts,
			       bool pipe_mode, struct builder *out)
{
	*preamble = (struct preamble){
		.tail.round.type = TOOL_RECORD_FINISHED_ROUND,
		.tail.round.size = sizeof(preamble->tail.round),
	};
	if (pipe_mode && facts->foreign_features)
		return fail_with(EINVAL, "the output of a merge must be a regular file");
	if (pipe_mode)
		build_pipe(out, facts);
	else
		build_file(out, facts, preamble);
	if (out->out_of_memory)
		return fail_no_memory();
	if (out->has_oversized_record)
		return fail_with(E2BIG, "the events have too many ids for pipe mode; write a file");
	return 0;
}
