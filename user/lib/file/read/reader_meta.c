// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads the features, and the records in which the perf tool describes a recording. */
#include "file/read/file_reader.h"

static void read_event_desc(struct perfmirror_reader *reader, struct cursor *body)
{
	const __u32 count = take_u32(body);
	const __u32 attr_size = take_u32(body);

	for (__u32 i = 0; i < count; i++) {
		struct perfmirror_event *event = perfmirror__events_at(&reader->events, i);
		__u32 nr_ids, length;
		const char *name;

		take_bytes(body, attr_size);
		nr_ids = take_u32(body);
		length = take_u32(body);
		name = take_bytes(body, length);
		take_u64_array(body, nr_ids);
		if (body->overrun || !event)
			return;
		perfmirror__event_set_name(event, name, length);
	}
}

static void read_clock_data(struct perfmirror_reader *reader, struct cursor *body)
{
	struct perfmirror_reader_info *info = &reader->info;

	if (take_u32(body) != CLOCK_DATA_VERSION)
		return;
	info->clockid = take_u32(body);
	info->wall_ns = take_u64(body);
	info->clock_ns = take_u64(body);
	info->has_clock = !body->overrun;
	if (info->has_clock)
		decoder_set_clock(&reader->decoder, info->clock_ns, info->wall_ns);
}

/* Version 0 is a folder without parts. perf inject keeps this feature even in pipe mode. */
static int read_dir_format(struct perfmirror_reader *reader, __u64 version)
{
	if (version > DIR_FORMAT_VERSION)
		return fail_with(EOPNOTSUPP,
				 "%s has version %llu of perf's folder format, "
				 "and perfmirror %s reads up to %u",
				 reader->main.name, version, PERFMIRROR_VERSION,
				 DIR_FORMAT_VERSION);
	reader->recording.needs_parts = version && !reader->info.pipe_mode;
	return 0;
}

bool perfmirror__feature_is_used(__u64 feature)
{
	return feature == FEATURE_EVENT_DESC || feature == FEATURE_CLOCK_DATA ||
	       feature == FEATURE_DIR_FORMAT || feature == FEATURE_TRACING_DATA;
}

/* A malformed feature is ignored: the records can do without it. */
int perfmirror__read_feature(struct perfmirror_reader *reader, __u64 feature, struct cursor body)
{
	switch (feature) {
	case FEATURE_TRACING_DATA:
		return perfmirror__events_add_formats(&reader->events, body.next, body.left);
	case FEATURE_EVENT_DESC:
		read_event_desc(reader, &body);
		break;
	case FEATURE_CLOCK_DATA:
		read_clock_data(reader, &body);
		break;
	case FEATURE_DIR_FORMAT:
		return read_dir_format(reader, take_u64(&body));
	}
	return 0;
}

static int read_attr(struct perfmirror_reader *reader, struct cursor *body)
{
	const struct perf_event_attr *attr = (const void *)body->next;
	const size_t size = body->left < PERF_ATTR_SIZE_VER0 ? 0 : attr_size_of(attr);

	if (size < PERF_ATTR_SIZE_VER0 || !take_bytes(body, size))
		return fail_damaged(reader->source, "an impossible attr size",
				    reader->source->record_offset);
	return perfmirror__events_add(&reader->events, attr, size, body->next,
				      body->left / sizeof(__u64));
}

static void read_event_update(struct perfmirror_reader *reader, struct cursor *body)
{
	const __u64 type = take_u64(body);
	struct perfmirror_event *event = perfmirror__events_find(&reader->events, take_u64(body));

	if (type == EVENT_UPDATE_NAME && event && !body->overrun)
		perfmirror__event_set_name(event, body->next, body->left);
}

/* Ignores the perf tool's records that we do not need. */
int perfmirror__read_tool_record(struct perfmirror_reader *reader,
				 const struct perf_event_header *record)
{
	const struct reader_listener *listener = &reader->listener;
	const int err = listener->tool_record ? listener->tool_record(listener->context, record) :
						0;
	struct cursor body = cursor_over_body(record);
	__u64 feature;

	if (err)
		return err;
	switch (record->type) {
	case TOOL_RECORD_ATTR:
		return read_attr(reader, &body);
	case TOOL_RECORD_TRACING_DATA:
		return perfmirror__read_feature(reader, FEATURE_TRACING_DATA,
						cursor_over(reader->source->payload,
							    reader->source->payload_size));
	case TOOL_RECORD_EVENT_UPDATE:
		read_event_update(reader, &body);
		break;
	case TOOL_RECORD_FEATURE:
		feature = take_u64(&body);
		/* perf never writes that one so. Compressed copies of it would fill the memory. */
		if (feature != FEATURE_TRACING_DATA)
			return perfmirror__read_feature(reader, feature, body);
		break;
	case TOOL_RECORD_FINISHED_ROUND:
		/* It says nothing of the records in other files. */
		if (!reader->folder.nr_parts)
			perfmirror__sorter_end_round(&reader->sorter);
		break;
	}
	return 0;
}

static void read_run_info(struct perfmirror_reader *reader, const struct format_record *format)
{
	char *boot_id = reader->decoder.boot_id;

	memcpy(boot_id, format->boot_id, BOOT_ID_SIZE - 1);
	boot_id[strspn(boot_id, "0123456789abcdef-")] = '\0';
	reader->info.boot_id = boot_id[0] ? boot_id : NULL;
	reader->info.stream_flags = format->stream_flags;
}

int perfmirror__read_format_record(struct perfmirror_reader *reader,
				   const struct perf_event_header *record)
{
	const struct format_record *format = (const void *)record;

	if (record->size < offsetofend(struct format_record, reserved) || !format->format)
		return fail_damaged(reader->source, "an impossible format version",
				    reader->source->record_offset);
	if (format->format > FILE_FORMAT_NEWEST)
		return fail_with(EOPNOTSUPP,
				 "%s has format %u, and perfmirror %s reads up to %u; upgrade it",
				 reader->source->name, format->format, PERFMIRROR_VERSION,
				 FILE_FORMAT_NEWEST);
	if (reader->info.format)
		reader->info.run++;
	reader->info.format = format->format;
	decoder_begin_run(&reader->decoder);
	if (record->size >= sizeof(*format))
		read_run_info(reader, format);
	return 0;
}
