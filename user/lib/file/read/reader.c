// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The reader's loop: fetches, decodes and sorts the records of a perf.data file. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/backdated.h"
#include "file/read/file_reader.h"

/*
 * The memory for records that wait to be sorted: a fixed amount, and a multiple of the
 * bytes read. Only compressed input can reach it. perf's rounds are far smaller, and its
 * best case, samples with 64 KiB of stack each, compresses about 140 times.
 */
#define SORT_LIMIT_MIB	  256
#define SORT_LIMIT_FACTOR 256

static int open_input(struct perfmirror_reader *reader, const struct perfmirror_reader_opts *opts)
{
	struct source *source = &reader->main;
	struct stat status;
	int fd = opts->fd;

	if (opts->path) {
		snprintf(source->name, sizeof(source->name), "%s", opts->path);
		fd = open(opts->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
		if (fd < 0)
			return fail_with_errno(errno, "cannot open %s", opts->path);
	} else if (fd == STDIN_FILENO) {
		snprintf(source->name, sizeof(source->name), "standard input");
	} else {
		snprintf(source->name, sizeof(source->name), "descriptor %d", fd);
	}
	perfmirror__source_init(source, fd, opts->path);
	reader->source = source;
	reader->is_folder = !fstat(fd, &status) && S_ISDIR(status.st_mode);
	return reader->is_folder ? perfmirror__folder_open(&reader->folder, source) : 0;
}

int perfmirror__reader_open_with(const struct perfmirror_reader_opts *opts,
				 const struct reader_listener *listener,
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
	if (listener)
		self->listener = *listener;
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

int perfmirror_reader_open(const struct perfmirror_reader_opts *opts,
			   struct perfmirror_reader **reader)
{
	const int err = perfmirror__reader_open_with(opts, NULL, reader);

	if (!err)
		(*reader)->joins_deferred = true;
	return err;
}

void perfmirror_reader_close(struct perfmirror_reader *reader)
{
	if (!reader)
		return;
	perfmirror__source_close(&reader->main);
	perfmirror__folder_close(&reader->folder);
	perfmirror__sorter_free(&reader->sorter);
	perfmirror__deferrals_free(&reader->deferrals);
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

static const char *name_in_folder(const struct perfmirror_reader *reader)
{
	return reader->is_folder ? reader->source->name : NULL;
}

/* Counts a record that could not be decoded. */
static bool is_decoded(struct perfmirror_reader *reader, enum decode_result result)
{
	if (result == DECODE_UNKNOWN)
		reader->info.skipped++;
	if (result == DECODE_MALFORMED && !reader->info.malformed++) {
		reader->info.first_malformed_at = reader->source->record_offset;
		reader->info.first_malformed_in = name_in_folder(reader);
	}
	return result == DECODE_OK;
}

static bool decode(struct perfmirror_reader *reader, const struct perf_event_header *record)
{
	return is_decoded(reader, perfmirror__decode(&reader->decoder, &reader->events, record));
}

/* Looks at no more bytes than the next record has, since a pipe may have none to give. */
static bool companion_follows(struct perfmirror_reader *reader)
{
	struct input *input = reader->source->inflated ?: &reader->source->input;
	struct perfmirror_synth next;

	if (perfmirror__input_peek(input, &next, sizeof(next.header)) != sizeof(next.header) ||
	    next.header.type != TOOL_RECORD_EVENT_UPDATE || next.header.size < sizeof(next) ||
	    perfmirror__input_peek(input, &next, sizeof(next)) != sizeof(next))
		return false;
	unwrap_synth(&next.header);
	return perfmirror__is_companion_of(&next, &reader->decoder.record);
}

/* The decoded record is handed out whatever goes wrong here. The next step meets it again. */
static void join_companion(struct perfmirror_reader *reader)
{
	struct perf_event_header *companion;

	if (!companion_follows(reader) || perfmirror__source_next(reader->source, &companion) <= 0)
		return;
	reader->bytes_read += reader->source->inflated ? 0 : companion->size;
	unwrap_synth(companion);
	is_decoded(reader, perfmirror__join_companion(&reader->decoder, (void *)companion));
}

static int sort_record(struct perfmirror_reader *reader, const struct perf_event_header *record,
		       __u64 time)
{
	const __u64 limit = ((__u64)SORT_LIMIT_MIB << 20) + SORT_LIMIT_FACTOR * reader->bytes_read;

	if (reader->sorter.memory + reader->folder.memory > limit)
		return fail_with(EFBIG,
				 "%s has too many compressed records to sort at once: the limit is "
				 "%d MiB plus %d times the bytes read",
				 reader->source->name, SORT_LIMIT_MIB, SORT_LIMIT_FACTOR);
	if (reader->folder.current)
		perfmirror__folder_note(&reader->folder, time);
	return perfmirror__sorter_add(&reader->sorter, record, time);
}

/* Decodes @record again, as it was in the stream. Returns false if the stream never had it. */
static bool undo_backdating(struct perfmirror_reader *reader, struct perf_event_header *record)
{
	const struct perfmirror_event *event = reader->decoder.record.event;
	const enum backdated_kind kind =
		event ? perfmirror__restore_backdated(record, event->attr) : NOT_BACKDATED;

	return kind == NOT_BACKDATED || (kind == BACKDATED_ORIGINAL && decode(reader, record));
}

/* Processes one record of the input. Returns 1 if it is decoded and ready for the caller. */
static int process_record(struct perfmirror_reader *reader)
{
	struct source *source = reader->source;
	const __u64 offset = source->input.offset;
	struct perf_event_header *record = NULL;
	const int ret = perfmirror__source_next(source, &record);
	bool looks_ahead;
	__u64 time;

	reader->bytes_read += source->input.offset - offset;
	if (ret <= 0)
		return ret;
	unwrap_synth(record);
	if (record->type >= TOOL_RECORD_FIRST && record->type <= TOOL_RECORD_LAST)
		return perfmirror__read_tool_record(reader, record);
	if (subtype_of(record) == FILE_SYNTH_SPARE)
		return 0;
	if (subtype_of(record) == FILE_SYNTH_FORMAT)
		return perfmirror__read_format_record(reader, record);
	looks_ahead = reader->info.format && may_have_companion(&reader->decoder, record);
	if (looks_ahead)
		record = memcpy(reader->held, record, record->size);
	if (!decode(reader, record))
		return 0;
	if (reader->decoder.record.synthetic && !reader->decoder.record.subtype &&
	    !undo_backdating(reader, record))
		return 0;
	if (looks_ahead)
		join_companion(reader);

	/*
	 * perfmirror writes records in order, even if the clock steps back. Only
	 * perf's need sorting.
	 */
	time = reader->decoder.record.time;
	if (reader->info.format || !is_real_time(time))
		return 1;
	return sort_record(reader, record, time);
}

/* Damage ends only the source that has it. A lack of memory ends everything at once. */
static void hold_error(struct perfmirror_reader *reader, int err)
{
	const bool too_large = err == -EFBIG || err == -ENOMEM;

	if (!reader->error || too_large) {
		reader->error = err;
		snprintf(reader->error_message, sizeof(reader->error_message), "%s",
			 perfmirror_last_error());
	}
	reader->source->ended = true;
	if (too_large) {
		/* Older records may be unread, so these cannot be put in order. */
		perfmirror__sorter_free(&reader->sorter);
		reader->recording_ended = true;
	}
}

static void note_truncation(struct perfmirror_reader *reader)
{
	struct source *source = reader->source;

	if (source == &reader->main && !reader->info.pipe_mode && !reader->error)
		source->truncated |= source->unfinished || reader->recording.features_truncated ||
				     source->input.offset < source->data_end;
	else if (source != &reader->main)
		source->truncated |= source->at_header;
	if (!source->truncated || reader->info.truncated)
		return;
	reader->info.truncated = true;
	reader->info.truncated_at = source->record_offset;
	reader->info.truncated_in = name_in_folder(reader);
}

static void begin_parts(struct perfmirror_reader *reader)
{
	/* perf inject moves all records to the file with the header, and makes no parts. */
	if (reader->recording.needs_parts && !reader->folder.has_parts && !reader->sorter.arrivals)
		hold_error(reader, perfmirror__folder_fail_missing(&reader->main, 0));
	perfmirror__folder_measure(&reader->folder, &reader->decoder, &reader->events);
}

/* After the main source come the parts of a folder, if there are any. */
static void change_source(struct perfmirror_reader *reader)
{
	struct source *next = NULL;

	if (reader->source->ended)
		note_truncation(reader);
	if (reader->is_folder && !reader->recording.start) {
		if (reader->source == &reader->main)
			begin_parts(reader);
		next = perfmirror__folder_next_turn(&reader->folder);
	}
	reader->sorter.safe_time = next ? reader->folder.safe_time : ~0ULL;
	reader->source = next ?: &reader->main;
	reader->recording_ended = !next;
}

static bool is_turn_over(const struct perfmirror_reader *reader)
{
	return reader->source->ended || (reader->folder.current && !reader->folder.turn_left);
}

static bool should_report_idle(struct perfmirror_reader *reader)
{
	const struct source *source = reader->source;
	const bool may_wait = reader->info.pipe_mode && !input_has_leftover(&source->input);
	const bool report = may_wait && !reader->reported_idle;

	reader->reported_idle = report;
	return report;
}

/* For the record that was just decoded. Returns an enum perfmirror_step to report, or 0. */
static int hand_out(struct perfmirror_reader *reader)
{
	int kept = 0;

	if (reader->joins_deferred)
		kept = perfmirror__deferrals_add(&reader->deferrals, &reader->decoder.record);
	if (kept < 0)
		hold_error(reader, kept);
	return kept ? 0 : PERFMIRROR_STEP_RECORD;
}

static bool take_waiting(struct perfmirror_reader *reader)
{
	const bool at_end = reader->recording_ended && !reader->sorter.count;

	if (unlikely(reader->deferrals.first))
		return perfmirror__deferrals_take(&reader->deferrals, &reader->decoder,
						  &reader->events, at_end);
	if (at_end)
		perfmirror__deferrals_free(&reader->deferrals);
	return false;
}

/* Takes one step through the input. Returns an enum perfmirror_step to report, or 0. */
static int read_on(struct perfmirror_reader *reader)
{
	int ret = 0;

	if (reader->recording_ended)
		ret = perfmirror__read_next_recording(reader);
	else if (is_turn_over(reader))
		change_source(reader);
	else if (!reader->source->inflated && should_report_idle(reader))
		return PERFMIRROR_STEP_IDLE;
	else
		ret = process_record(reader);

	if (ret < 0)
		hold_error(reader, ret);
	return ret > 0 ? hand_out(reader) : 0;
}

/* Under "perfmirror run", perf records companions too. Each has the time of its record. */
static bool decode_sorted(struct perfmirror_reader *reader, const struct perf_event_header *record)
{
	const struct perf_event_header *next = perfmirror__sorter_peek(&reader->sorter);

	if (!next || next->type != PERFMIRROR_RECORD_SYNTH ||
	    !may_have_companion(&reader->decoder, record))
		return decode(reader, record);

	if (!decode(reader, memcpy(reader->held, record, record->size)))
		return false;
	if (!perfmirror__is_companion_of((const void *)next, &reader->decoder.record))
		return true;
	next = perfmirror__sorter_take(&reader->sorter);
	if (next)
		is_decoded(reader,
			   perfmirror__join_companion(&reader->decoder, (const void *)next));
	return true;
}

int perfmirror_reader_next(struct perfmirror_reader *reader,
			   const struct perfmirror_record **record)
{
	*record = &reader->decoder.record;
	for (;;) {
		const struct perf_event_header *sorted;
		int step;

		if (take_waiting(reader))
			return PERFMIRROR_STEP_RECORD;
		sorted = perfmirror__sorter_take(&reader->sorter);
		if (sorted) {
			if (decode_sorted(reader, sorted) && hand_out(reader))
				return PERFMIRROR_STEP_RECORD;
			continue;
		}
		if (reader->recording_ended && reader->error)
			return fail_with(-reader->error, "%s", reader->error_message);
		if (reader->at_end)
			return PERFMIRROR_STEP_END;
		step = read_on(reader);
		if (step)
			return step;
	}
}
