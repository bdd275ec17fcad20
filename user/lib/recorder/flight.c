// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Takes turns at reading and at writing a dump, so that a dump costs the next one no records. */
#include <stdio.h>

#include "recorder/flight.h"
#include "recorder/window.h"

/* Nothing is dropped during a dump, so this bounds what a slow one adds to our memory. */
#define READS_PER_WRITE 2

/* Work that takes longer is a stall. What it kept us from noticing shows within STALL_WAKE. */
#define STALL_MIN  (NSEC_PER_SEC / 10)
#define STALL_WAKE (NSEC_PER_SEC / 2)

/*
 * While we wait for a disk, a signal's handler may not run, and the caller cannot see
 * that its command has ended. Either may then have happened as early as the stall began.
 */
struct stalls {
	struct period period;
	__u64 longest;
};

enum dump {
	DUMP_NONE,
	DUMP_REQUESTED,
	DUMP_LAST,
};

struct flight {
	struct series *series;
	struct run_file *file;
	struct requests *requests;
	struct notices *notices;
	struct window *window;
	struct stalls stalls;
	bool has_ended;

	enum dump dump;
	unsigned int reads_left;
	/* A dump that fails does not count. */
	struct perfmirror_recorder_info before_dump;
};

int perfmirror__flight_open(struct run_file *file, struct requests *requests,
			    struct notices *notices, const struct perfmirror_recorder_opts *opts,
			    struct flight **flight)
{
	*flight = malloc(sizeof(**flight));
	if (!*flight)
		return fail_no_memory();
	**flight = (struct flight){
		.series = file->series,
		.file = file,
		.requests = requests,
		.notices = notices,
	};
	return perfmirror__window_open(file->series->stream, opts->overwrite_size,
				       opts->overwrite_time, &(*flight)->window);
}

static void note_work(struct stalls *stalls, __u64 began)
{
	const __u64 now = this_moment();

	if (now - began < STALL_MIN)
		return;
	if (began > stalls->period.last + STALL_WAKE)
		*stalls = (struct stalls){ .period.first = began };
	stalls->period.last = now;
	stalls->longest = max_u64(stalls->longest, now - began);
}

/* The earliest moment of something that was @noticed then. */
static __u64 earliest(const struct stalls *stalls, __u64 noticed)
{
	if (noticed < stalls->period.first || noticed > stalls->period.last + STALL_WAKE)
		return noticed;
	return noticed - min_u64(stalls->longest, noticed - stalls->period.first);
}

/* By the time that the record is written, its file may have gone. */
static int preserve_file(struct series *series, const struct perf_event_header *mapping,
			 const char *end)
{
	const struct perf_event_header *next =
		(const void *)((const char *)mapping + mapping->size);
	struct decoder *decoder = &series->stream->decoder;

	if (!series->store || mapping->misc & PERF_RECORD_MISC_MMAP_DATA ||
	    perfmirror__decode(decoder, &series->stream->events, mapping) != DECODE_OK)
		return 0;
	if ((const char *)next < end && is_companion_header(next))
		perfmirror__join_companion(decoder, (const void *)next);
	return perfmirror__store_preserve(series->store, &decoder->record);
}

static int look_through(struct flight *flight, const struct batch *batch)
{
	struct series *series = flight->series;
	const struct perf_event_header *header;
	int err = 0;

	for (size_t offset = 0; offset < batch->size && !err; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if (header->type == PERFMIRROR_RECORD_SYNTH)
			take_notice(flight->notices, &series->info, (const void *)header);
		else if (header->type == PERF_RECORD_MMAP2)
			err = preserve_file(series, header, batch->data + batch->size);
	}
	return err;
}

static bool is_dump_due(struct flight *flight)
{
	const __u64 asked = perfmirror__requests_oldest(flight->requests);

	return flight->has_ended ||
	       (asked && asked <= perfmirror__window_last_snapshot(flight->window));
}

static int read_batch(struct flight *flight)
{
	struct perfmirror_stream *stream = flight->series->stream;
	const __u64 last_snapshot = perfmirror__window_last_snapshot(flight->window);
	struct batch batch;
	__u64 began;
	int step, err;

	stream->loop->is_busy = flight->dump != DUMP_NONE;
	step = perfmirror__stream_next_batch(stream, &batch);
	stream->loop->is_busy = false;
	if (step == PERFMIRROR_STEP_END) {
		flight->has_ended = true;
		return PERFMIRROR_STEP_RECORD;
	}
	if (step == PERFMIRROR_STEP_IDLE && flight->dump)
		return PERFMIRROR_STEP_RECORD;
	if (step != PERFMIRROR_STEP_RECORD)
		return step;

	err = perfmirror__window_keep(flight->window, &batch);
	if (err)
		return err;
	began = this_moment();
	err = look_through(flight, &batch);
	if (err)
		return err;
	note_work(&flight->stalls, began);

	if (perfmirror__window_last_snapshot(flight->window) != last_snapshot &&
	    !is_dump_due(flight))
		perfmirror__requests_renew(flight->requests);
	/* This fails only if the stream has stopped. */
	if (perfmirror__window_wants_snapshot(flight->window))
		perfmirror__device_ioctl(stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	return PERFMIRROR_STEP_RECORD;
}

static void trim(struct flight *flight)
{
	const __u64 newest = perfmirror__window_newest(flight->window);
	const __u64 asked = perfmirror__requests_oldest(flight->requests);

	perfmirror__window_trim(flight->window,
				earliest(&flight->stalls, asked ? min_u64(asked, newest) : newest));
}

static __u64 end_of_stream(const struct flight *flight)
{
	return flight->series->stream->stopped_at ?: perfmirror__window_newest(flight->window);
}

static int begin_dump(struct flight *flight)
{
	struct window *window = flight->window;
	const __u64 read_until = flight->has_ended ? ~0ULL :
						     perfmirror__window_last_snapshot(window);
	struct period ends = perfmirror__requests_take(flight->requests, read_until);

	flight->dump = ends.first ? DUMP_REQUESTED : DUMP_LAST;
	flight->before_dump = flight->series->info;
	if (flight->dump == DUMP_LAST)
		ends = (struct period){ ~0ULL, ~0ULL };
	/* No window ends after the stream. */
	if (flight->has_ended)
		ends.first = min_u64(ends.first, end_of_stream(flight));
	ends.first = earliest(&flight->stalls, ends.first);
	perfmirror__window_rewind(window, ends, flight->has_ended);

	/* Anything may have been done to the empty file since it was made. */
	perfmirror__run_file_discard(flight->file);
	return perfmirror__run_file_open_next(flight->file);
}

/* Returns 1 when the file is finished, 0 if there is more to write, or an error. */
static int write_some(struct flight *flight)
{
	const bool is_last = flight->dump == DUMP_LAST;
	const bool stamp = !is_last || flight->series->flags & PERFMIRROR_RECORDER_SWITCH;
	struct batch batch;
	int err = 0;

	if (!perfmirror__window_play(flight->window, &batch)) {
		err = perfmirror__run_file_finish(flight->file, stamp, is_last);
		return err ? err : 1;
	}
	/* Whether the reader had caught up is not kept, so rounds end only by their size. */
	while (batch.size && !err)
		err = perfmirror__run_file_write(flight->file, &batch, false);
	return err;
}

/* If this fails, the next dump tries again. */
static void hold_name(struct flight *flight)
{
	if (perfmirror__run_file_open_next(flight->file))
		perfmirror__run_file_discard(flight->file);
}

/* The part that was written lacks the newest records, and has taken what room there was. */
static int give_up_dump(struct flight *flight, int err)
{
	struct perfmirror_recorder_info *info = &flight->series->info;
	const struct sink *sink = &flight->file->pipeline.sink;
	char cause[PATH_MAX + 256];

	if (sink->error)
		snprintf(cause, sizeof(cause), "cannot write %s: %s", sink->output.name,
			 strerror(-sink->error));
	else
		snprintf(cause, sizeof(cause), "%s", perfmirror_last_error());
	perfmirror__run_file_discard(flight->file);
	hold_name(flight);

	info->records = flight->before_dump.records;
	info->bytes = flight->before_dump.bytes;
	info->unnamed_samples = flight->before_dump.unnamed_samples;
	info->unnamed_processes = flight->before_dump.unnamed_processes;
	perfmirror__set_error(-err, false, "%s", cause);
	return PERFMIRROR_STEP_DUMP_FAILED;
}

static int advance_dump(struct flight *flight)
{
	const int ret = flight->dump ? write_some(flight) : begin_dump(flight);

	if (!ret)
		return PERFMIRROR_STEP_RECORD;
	if (flight->dump == DUMP_LAST)
		return ret < 0 ? ret : PERFMIRROR_STEP_END;
	flight->dump = DUMP_NONE;
	if (ret < 0)
		return give_up_dump(flight, ret);
	hold_name(flight);
	return PERFMIRROR_STEP_SWITCHED;
}

int perfmirror__flight_step(struct flight *flight)
{
	__u64 began;
	int step;

	if (!flight->dump) {
		trim(flight);
		if (!is_dump_due(flight))
			return read_batch(flight);
	} else if (flight->reads_left && !flight->has_ended) {
		flight->reads_left--;
		return read_batch(flight);
	}
	flight->reads_left = READS_PER_WRITE;
	began = this_moment();
	step = advance_dump(flight);
	note_work(&flight->stalls, began);
	return step;
}

bool perfmirror__flight_is_reading(const struct flight *flight)
{
	return !flight->has_ended && !flight->dump;
}

void perfmirror__flight_close(struct flight *flight)
{
	if (flight)
		perfmirror__window_close(flight->window);
	free(flight);
}
