// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The reader's loop: fetches, decodes and sorts the records of a perf.data file. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "file/file_reader.h"

static int open_input(struct perfmirror_reader *reader, const struct perfmirror_reader_opts *opts)
{
	if (opts->path) {
		snprintf(reader->name, sizeof(reader->name), "%s", opts->path);
		reader->fd = open(opts->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
		reader->owns_fd = reader->fd >= 0;
		return reader->owns_fd ? 0 : fail_with_errno(errno, "cannot open %s", opts->path);
	}
	reader->fd = opts->fd;
	if (opts->fd == STDIN_FILENO)
		snprintf(reader->name, sizeof(reader->name), "standard input");
	else
		snprintf(reader->name, sizeof(reader->name), "descriptor %d", opts->fd);
	return 0;
}

int perfmirror_reader_open(const struct perfmirror_reader_opts *opts,
			   struct perfmirror_reader **reader)
{
	struct perfmirror_reader_opts settings;
	struct perfmirror_reader *self;
	int err;

	*reader = NULL;
	err = copy_opts(&settings, opts, perfmirror_reader_opts, flags);
	if (err)
		return err;
	if (settings.flags)
		return fail_with(EINVAL, "unknown flags %#x for a reader", settings.flags);
	self = calloc(1, sizeof(*self));
	if (!self)
		return fail_no_memory();
	err = open_input(self, &settings);
	if (!err)
		err = perfmirror__read_header(self);
	if (err) {
		perfmirror_reader_close(self);
		return err;
	}
	*reader = self;
	return 0;
}

void perfmirror_reader_close(struct perfmirror_reader *reader)
{
	if (!reader)
		return;
	if (reader->owns_fd)
		close(reader->fd);
	perfmirror__sorter_free(&reader->sorter);
	perfmirror__inflater_free(reader->inflater);
	perfmirror__events_free(&reader->events);
	free(reader);
}

const struct perfmirror_reader_info *perfmirror_reader_info(const struct perfmirror_reader *reader)
{
	return &reader->info;
}

const struct perfmirror_event *perfmirror_reader_event(const struct perfmirror_reader *reader,
						       size_t index)
{
	return perfmirror__events_at(&reader->events, index);
}

static void end_input(struct perfmirror_reader *reader, bool truncated)
{
	reader->at_end = true;
	reader->info.truncated = truncated;
	reader->info.truncated_at = truncated ? reader->record_offset : 0;
	perfmirror__sorter_end_input(&reader->sorter);
}

static bool is_truncated(const struct perfmirror_reader *reader)
{
	if (input_has_leftover(&reader->input))
		return true;
	if (reader->inflater && input_has_leftover(perfmirror__inflater_input(reader->inflater)))
		return true;
	return !reader->info.pipe_mode && (reader->unfinished || reader->features_truncated ||
					   reader->input.offset < reader->data_end);
}

/* Each of these two returns 1 with a record, 0 without one, or an error. */
static int fetch_inflated(struct perfmirror_reader *reader, struct perf_event_header **record)
{
	const int ret = perfmirror__input_next(perfmirror__inflater_input(reader->inflater),
					       record);

	if (ret == INPUT_RECORD)
		return 1;
	reader->inflating = false;
	return ret == INPUT_EMPTY ?
		       0 :
		       fail_damaged(reader, "bad compressed data", reader->record_offset);
}

static int fetch_plain(struct perfmirror_reader *reader, struct perf_event_header **record)
{
	int ret;

	reader->record_offset = reader->input.offset;
	ret = perfmirror__input_next(&reader->input, record);
	if (ret == INPUT_RECORD)
		return 1;
	if (ret < 0)
		return fail_unreadable(reader, -ret);
	/* After a crash, a file that was being written can end in zeros. */
	if (ret == INPUT_BAD_SIZE && !reader->unfinished)
		return fail_damaged(reader, "an impossible record size", reader->record_offset);
	end_input(reader, is_truncated(reader));
	return 0;
}

/* These records are followed by bytes that their header does not count. */
static int skip_payload(struct perfmirror_reader *reader, const struct perf_event_header *record)
{
	struct cursor body = cursor_over_body(record);
	const __u64 size = record->type == TOOL_RECORD_AUXTRACE ? take_u64(&body) : take_u32(&body);
	int ret;

	if (body.overrun || reader->inflating)
		return fail_damaged(reader, "an impossible trace record", reader->record_offset);
	ret = perfmirror__input_skip(&reader->input, size);
	if (!ret)
		end_input(reader, true);
	return ret < 0 ? fail_unreadable(reader, -ret) : 0;
}

static int start_inflating(struct perfmirror_reader *reader, const struct perf_event_header *record)
{
	const int err = reader->inflating ? -EBADMSG :
					    perfmirror__inflater_feed(&reader->inflater, record);

	if (err == -EBADMSG)
		return fail_damaged(reader, "bad compressed data", reader->record_offset);
	reader->inflating = !err;
	return err;
}

static int take_tool_record(struct perfmirror_reader *reader,
			    const struct perf_event_header *record)
{
	switch (record->type) {
	case TOOL_RECORD_TRACING_DATA:
	case TOOL_RECORD_AUXTRACE:
		return skip_payload(reader, record);
	case TOOL_RECORD_COMPRESSED:
	case TOOL_RECORD_COMPRESSED2:
		return start_inflating(reader, record);
	default:
		return perfmirror__read_tool_record(reader, record);
	}
}

static bool decode(struct perfmirror_reader *reader, const struct perf_event_header *record)
{
	switch (perfmirror__decode(&reader->decoder, &reader->events, record)) {
	case DECODE_OK:
		return true;
	case DECODE_UNKNOWN:
		reader->info.skipped++;
		break;
	case DECODE_MALFORMED:
		if (!reader->info.malformed++)
			reader->info.first_malformed_at = reader->record_offset;
		break;
	}
	return false;
}

static bool is_format_record(const struct perf_event_header *record)
{
	return record->type == PERFMIRROR_RECORD_SYNTH &&
	       record->size >= sizeof(struct perfmirror_synth) &&
	       ((const struct perfmirror_synth *)record)->subtype == FILE_SYNTH_FORMAT;
}

/* Processes one record of the input. Returns 1 if it is decoded and ready for the caller. */
static int process_record(struct perfmirror_reader *reader)
{
	struct perf_event_header *record = NULL;
	__u64 time;
	int ret;

	ret = reader->inflating ? fetch_inflated(reader, &record) : fetch_plain(reader, &record);
	if (ret <= 0)
		return ret;
	unwrap_synth(record);
	if (record->type >= TOOL_RECORD_FIRST && record->type <= TOOL_RECORD_LAST)
		return take_tool_record(reader, record);
	if (is_format_record(record))
		return perfmirror__read_format_record(reader, record);
	if (!decode(reader, record))
		return 0;

	/*
	 * perfmirror writes records in order, even if the clock steps back. Only
	 * perf's need sorting.
	 */
	time = reader->decoder.record.time;
	if (reader->info.format || !time || time == ~0ULL)
		return 1;
	return perfmirror__sorter_add(&reader->sorter, record, time);
}

static bool should_report_idle(struct perfmirror_reader *reader)
{
	const bool may_wait = reader->info.pipe_mode && !input_has_leftover(&reader->input);
	const bool report = may_wait && !reader->reported_idle;

	reader->reported_idle = report;
	return report;
}

int perfmirror_reader_next(struct perfmirror_reader *reader,
			   const struct perfmirror_record **record)
{
	*record = &reader->decoder.record;
	for (;;) {
		const struct perf_event_header *sorted = perfmirror__sorter_take(&reader->sorter);
		int ret;

		if (sorted) {
			if (decode(reader, sorted))
				return PERFMIRROR_STEP_RECORD;
			continue;
		}
		if (reader->error)
			return fail_with(-reader->error, "%s", reader->error_message);
		if (reader->at_end)
			return PERFMIRROR_STEP_END;
		if (!reader->inflating && should_report_idle(reader))
			return PERFMIRROR_STEP_IDLE;

		ret = process_record(reader);
		if (ret > 0)
			return PERFMIRROR_STEP_RECORD;
		if (ret < 0) {
			reader->error = ret;
			snprintf(reader->error_message, sizeof(reader->error_message), "%s",
				 perfmirror_last_error());
			end_input(reader, false);
		}
	}
}
