// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Builds the header, attrs and features of a perf.data file, in file mode or pipe mode. */
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "file/write/preamble.h"

/* In pipe mode a feature must fit in one record. */
#define MAX_CMDLINE_SIZE 60000

/* @out is a memory stream. It remembers errors, so they are checked once, at the end. */
struct builder {
	FILE *out;
	const struct recording_info *facts;
	struct utsname system;
	bool oversized;
};

static void put(struct builder *builder, const void *data, size_t size)
{
	if (size)
		fwrite(data, 1, size, builder->out);
}

static void put_u32(struct builder *builder, __u32 value)
{
	put(builder, &value, sizeof(value));
}

static void put_u64(struct builder *builder, __u64 value)
{
	put(builder, &value, sizeof(value));
}

static void put_zeros(struct builder *builder, size_t count)
{
	while (count--)
		fputc(0, builder->out);
}

static size_t position(const struct builder *builder)
{
	return ftell(builder->out);
}

static void pad(struct builder *builder)
{
	put_zeros(builder, align8(position(builder)) - position(builder));
}

static void overwrite(struct builder *builder, size_t offset, const void *data, size_t size)
{
	const size_t end = position(builder);

	fseek(builder->out, offset, SEEK_SET);
	put(builder, data, size);
	fseek(builder->out, end, SEEK_SET);
}

static size_t padded_length(const char *string)
{
	return align8(strlen(string) + 1);
}

static void put_string(struct builder *builder, const char *string)
{
	put_u32(builder, padded_length(string));
	put(builder, string, strlen(string));
	put_zeros(builder, padded_length(string) - strlen(string));
}

static void put_attr(struct builder *builder, const struct perf_event_attr *attr)
{
	union {
		struct perf_event_attr attr;
		char bytes[PERF_DATA_ATTR_SIZE];
	} copy;

	if (builder->facts->foreign_features) {
		put(builder, attr, attr_size_of(attr));
		return;
	}
	memset(&copy, 0, sizeof(copy));
	memcpy(&copy, attr, min_size(attr_size_of(attr), PERF_DATA_ATTR_SIZE));
	copy.attr.size = PERF_DATA_ATTR_SIZE;
	if (attr == builder->facts->events[builder->facts->nr_events - 1]->attr)
		*attr_flags_of(&copy.attr) |= builder->facts->earlier_attr_flags;
	/* perf needs the same read_format in all events, even in those without SAMPLE_READ. */
	for (size_t i = 0; i < builder->facts->nr_events; i++) {
		const struct perf_event_attr *other = builder->facts->events[i]->attr;

		if (!(attr->sample_type & PERF_SAMPLE_READ) &&
		    other->sample_type & PERF_SAMPLE_READ)
			copy.attr.read_format = other->read_format;
	}
	put(builder, &copy, PERF_DATA_ATTR_SIZE);
}

static void put_ids(struct builder *builder, const struct perfmirror_event *event)
{
	put(builder, event->ids, event->nr_ids * sizeof(*event->ids));
}

static size_t begin_record(struct builder *builder)
{
	const size_t start = position(builder);

	put_zeros(builder, sizeof(struct perf_event_header));
	return start;
}

static void end_record(struct builder *builder, size_t start, enum tool_record type)
{
	struct perf_event_header header = { .type = type };

	pad(builder);
	builder->oversized |= position(builder) - start > PERFMIRROR_MAX_RECORD_SIZE;
	header.size = position(builder) - start;
	overwrite(builder, start, &header, sizeof(header));
}

static void put_hostname(struct builder *builder)
{
	put_string(builder, builder->system.nodename);
}

static void put_osrelease(struct builder *builder)
{
	put_string(builder, builder->system.release);
}

static void put_version(struct builder *builder)
{
	put_string(builder, "perfmirror " PERFMIRROR_VERSION);
}

static void put_arch(struct builder *builder)
{
	put_string(builder, builder->system.machine);
}

static void put_nrcpus(struct builder *builder)
{
	const __u32 possible = builder->facts->nr_cpus;

	put_u32(builder, possible ? possible : sysconf(_SC_NPROCESSORS_CONF));
	put_u32(builder, sysconf(_SC_NPROCESSORS_ONLN));
}

static void put_cmdline(struct builder *builder)
{
	char *const *argv = builder->facts->argv;
	size_t count, size = 0;

	for (count = 0; argv && argv[count]; count++) {
		size += sizeof(__u32) + padded_length(argv[count]);
		if (size > MAX_CMDLINE_SIZE)
			break;
	}
	put_u32(builder, count ? count : 1);
	for (size_t i = 0; i < count; i++)
		put_string(builder, argv[i]);
	if (!count)
		put_string(builder, program_invocation_short_name);
}

static void put_event_desc(struct builder *builder)
{
	put_u32(builder, builder->facts->nr_events);
	put_u32(builder, PERF_DATA_ATTR_SIZE);
	for (size_t i = 0; i < builder->facts->nr_events; i++) {
		const struct perfmirror_event *event = builder->facts->events[i];

		put_attr(builder, event->attr);
		put_u32(builder, event->nr_ids);
		put_string(builder, event->name ? event->name : "unnamed");
		put_ids(builder, event);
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

static __u32 count_groups(const struct recording_info *facts)
{
	__u32 count = 0;

	for (size_t i = 0; i < facts->nr_events; i++)
		count += leads_group(facts, i);
	return count;
}

static bool has_groups(const struct recording_info *facts)
{
	return count_groups(facts);
}

static void put_group_desc(struct builder *builder)
{
	const struct recording_info *facts = builder->facts;

	put_u32(builder, count_groups(facts));
	for (size_t i = 0; i < facts->nr_events; i++) {
		__u32 size = 1;

		if (!leads_group(facts, i))
			continue;
		while (is_member(facts, i + size))
			size++;
		put_string(builder, "{anon_group}");
		put_u32(builder, i);
		put_u32(builder, size);
	}
}

static bool has_clock(const struct recording_info *facts)
{
	const struct perf_event_attr *attr = facts->events[0]->attr;

	return attr->use_clockid &&
	       attr_size_of(attr) >= offsetofend(struct perf_event_attr, clockid);
}

static void put_clock_data(struct builder *builder)
{
	const struct recording_info *facts = builder->facts;
	const struct perfmirror_wall_clock pair =
		facts->clock.wall_ns ? facts->clock :
				       perfmirror__read_clocks(facts->events[0]->attr->clockid, 0);
	const struct clock_data data = clock_data_of(&pair);

	put(builder, &data, sizeof(data));
}

static bool is_compressed(const struct recording_info *facts)
{
	return facts->compression_level;
}

static void put_compressed(struct builder *builder)
{
	const struct compression_data data = compression_data_of(builder->facts->compression_level);

	put(builder, &data, sizeof(data));
}

/* Sorted by number, which is their order in a file's feature table. */
static const struct feature {
	enum file_feature id;
	void (*put)(struct builder *builder);
	bool (*applies)(const struct recording_info *facts);
} features[] = {
	{ FEATURE_HOSTNAME, put_hostname, NULL },
	{ FEATURE_OSRELEASE, put_osrelease, NULL },
	{ FEATURE_VERSION, put_version, NULL },
	{ FEATURE_ARCH, put_arch, NULL },
	{ FEATURE_NRCPUS, put_nrcpus, NULL },
	{ FEATURE_CMDLINE, put_cmdline, NULL },
	{ FEATURE_EVENT_DESC, put_event_desc, NULL },
	{ FEATURE_GROUP_DESC, put_group_desc, has_groups },
	{ FEATURE_COMPRESSED, put_compressed, is_compressed },
	{ FEATURE_CLOCK_DATA, put_clock_data, has_clock },
};
_Static_assert(ARRAY_SIZE(features) <= MAX_FEATURES, "the tail has no room for all features");

static bool applies(const struct feature *feature, const struct builder *builder)
{
	if (builder->facts->foreign_features && feature->id != FEATURE_COMPRESSED)
		return false;
	return !feature->applies || feature->applies(builder->facts);
}

/* Returns false if the file does not have the feature @id. */
static bool put_feature(struct builder *builder, unsigned int id)
{
	const struct recording_info *facts = builder->facts;

	for (size_t i = 0; i < facts->nr_foreign_features; i++) {
		if (facts->foreign_features[i].id == id) {
			put(builder, facts->foreign_features[i].data,
			    facts->foreign_features[i].size);
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		if (features[i].id == id && applies(&features[i], builder)) {
			features[i].put(builder);
			return true;
		}
	}
	return false;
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
		.format = FILE_FORMAT_VERSION,
		.stream_flags = facts->stream_flags,
	};

	if (facts->boot_id)
		snprintf(record.boot_id, sizeof(record.boot_id), "%s", facts->boot_id);
	else
		perfmirror__read_boot_id(record.boot_id);
	wrap_synth(&record.synth);
	return record;
}

static void put_format_record(struct builder *builder)
{
	const struct format_record record = perfmirror__format_record(builder->facts);

	put(builder, &record, sizeof(record));
}

static void put_pipe_event(struct builder *builder, const struct perfmirror_event *event)
{
	size_t start = begin_record(builder);

	put_attr(builder, event->attr);
	/* perf 6.3 drops the first id, so it is written twice. */
	if (event->nr_ids)
		put_u64(builder, event->ids[0]);
	put_ids(builder, event);
	end_record(builder, start, TOOL_RECORD_ATTR);

	/* In pipe mode, perf takes no names from EVENT_DESC. */
	if (!event->name || !event->nr_ids)
		return;
	start = begin_record(builder);
	put_u64(builder, EVENT_UPDATE_NAME);
	put_u64(builder, event->ids[0]);
	put(builder, event->name, strlen(event->name) + 1);
	end_record(builder, start, TOOL_RECORD_EVENT_UPDATE);
}

static void build_pipe(struct builder *builder)
{
	const struct pipe_header header = { .magic = PERF_DATA_MAGIC, .size = sizeof(header) };

	put(builder, &header, sizeof(header));
	for (size_t i = 0; i < builder->facts->nr_events; i++)
		put_pipe_event(builder, builder->facts->events[i]);
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		size_t start;

		if (!applies(&features[i], builder))
			continue;
		start = begin_record(builder);
		put_u64(builder, features[i].id);
		features[i].put(builder);
		end_record(builder, start, TOOL_RECORD_FEATURE);
	}
	put_format_record(builder);
}

static struct file_section section_since(const struct builder *builder, size_t start)
{
	return (struct file_section){ start, position(builder) - start };
}

static struct file_section put_file_events(struct builder *builder)
{
	const struct recording_info *facts = builder->facts;
	struct file_section ids = { .offset = position(builder) };
	size_t start;

	for (size_t i = 0; i < facts->nr_events; i++)
		put_ids(builder, facts->events[i]);
	start = position(builder);
	for (size_t i = 0; i < facts->nr_events; i++) {
		ids.offset += ids.size;
		ids.size = facts->events[i]->nr_ids * sizeof(__u64);
		put_attr(builder, facts->events[i]->attr);
		put(builder, &ids, sizeof(ids));
	}
	return section_since(builder, start);
}

/* The features lie before the data, so only their table has to move as the data grows. */
static void build_file(struct builder *builder, struct preamble *preamble)
{
	struct file_header *header = &preamble->header;
	size_t start;

	header->magic = PERF_DATA_MAGIC;
	header->size = sizeof(*header);
	header->attr_size = sizeof(struct file_section) +
			    (builder->facts->foreign_features ?
				     attr_size_of(builder->facts->events[0]->attr) :
				     PERF_DATA_ATTR_SIZE);
	put_zeros(builder, sizeof(*header));
	header->attrs = put_file_events(builder);

	for (unsigned int id = 0; id < 8 * sizeof(header->features); id++) {
		start = position(builder);
		if (!put_feature(builder, id))
			continue;
		preamble->tail.features[preamble->nr_features++] = section_since(builder, start);
		header->features[id / 64] |= 1ULL << id % 64;
		pad(builder);
	}

	header->data = (struct file_section){ position(builder), builder->facts->earlier_size };
	if (!header->data.size) {
		put_format_record(builder);
		header->data.size = sizeof(struct format_record);
		put(builder, preamble->tail.features,
		    preamble->nr_features * sizeof(struct file_section));
	}
	overwrite(builder, 0, header, sizeof(*header));
}

static int check_event(const struct perfmirror_event *given, bool several)
{
	struct perfmirror_event event;
	const int err = copy_opts(&event, given, perfmirror_event, flags);
	size_t size;

	if (err)
		return err;
	if (!event.attr || (event.nr_ids && !event.ids))
		return fail_with(EINVAL, "an event lacks its attr or its ids");
	size = attr_size_of(event.attr);
	if (size > PERF_DATA_ATTR_SIZE &&
	    !perfmirror__is_zero((const char *)event.attr + PERF_DATA_ATTR_SIZE,
				 size - PERF_DATA_ATTR_SIZE))
		return fail_with(E2BIG,
				 "an attr sets fields beyond the %d bytes that perf 6.1 reads",
				 PERF_DATA_ATTR_SIZE);
	if (several && (!event.nr_ids || !(event.attr->sample_type & PERF_SAMPLE_IDENTIFIER)))
		return fail_with(EINVAL, "several events need ids and PERF_SAMPLE_IDENTIFIER");
	return 0;
}

int perfmirror__check_events(const struct perfmirror_event *const *events, size_t nr_events)
{
	int err = nr_events ? 0 : fail_with(EINVAL, "a perf.data file needs at least one event");

	for (size_t i = 0; i < nr_events && !err; i++)
		err = check_event(events[i], nr_events > 1);
	return err;
}

int perfmirror__preamble_build(struct preamble *preamble, const struct recording_info *facts,
			       bool pipe_mode)
{
	struct builder builder = { .facts = facts };
	bool failed;

	memset(preamble, 0, sizeof(*preamble));
	if (pipe_mode && facts->foreign_features)
		return fail_with(EINVAL, "the output of a merge must be a regular file");
	preamble->tail.round.type = TOOL_RECORD_FINISHED_ROUND;
	preamble->tail.round.size = sizeof(preamble->tail.round);
	uname(&builder.system);
	builder.out = open_memstream(&preamble->bytes, &preamble->size);
	if (!builder.out)
		return fail_no_memory();
	if (pipe_mode)
		build_pipe(&builder);
	else
		build_file(&builder, preamble);
	failed = ferror(builder.out);
	if (fclose(builder.out) || failed)
		return fail_no_memory();
	if (builder.oversized)
		return fail_with(E2BIG, "the events have too many ids for pipe mode; write a file");
	return 0;
}
