// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The recorder copies a stream to perf.data files. This file has its loop and its settings. */
#include "recorder/flight.h"
#include "recorder/rotation.h"

#define KNOWN_FLAGS                                                                               \
	(PERFMIRROR_RECORDER_SWITCH | PERFMIRROR_RECORDER_BUILD_IDS | PERFMIRROR_RECORDER_CACHE | \
	 PERFMIRROR_RECORDER_CACHE_ALL)

struct perfmirror_recorder {
	struct series series;
	struct run_file file;
	struct requests requests;
	struct notices notices;
	/* It has at most one of these. */
	struct rotation *rotation;
	struct flight *flight;

	/* The part of the current batch that is not written yet. */
	struct batch unwritten;
	bool caught_up;
	__u64 max_size;
	/* What every later call returns, once it has finished or failed. */
	int result;
	bool finished;
};

static int write_some(struct perfmirror_recorder *recorder)
{
	const struct perfmirror_synth *first = (const void *)recorder->unwritten.data;
	const struct pipeline *pipeline = &recorder->file.pipeline;
	const __u64 *size = pipeline->deflater ? &pipeline->sink.appended :
						 &recorder->series.info.bytes;
	const __u64 before = *size;
	int ret;

	if (subtype_of(&first->header)) {
		ret = recorder->rotation ? perfmirror__rotation_see(recorder->rotation, first) : 0;
		if (ret)
			return ret;
		take_notice(&recorder->notices, &recorder->series.info, first);
	}
	ret = perfmirror__run_file_write(&recorder->file, &recorder->unwritten,
					 recorder->caught_up);
	if (ret)
		return ret;
	if (recorder->rotation)
		perfmirror__rotation_count(recorder->rotation, *size - before);
	return PERFMIRROR_STEP_RECORD;
}

/* As perfmirror__flight_step(), for a recorder that writes each batch as it comes. */
static int copy_step(struct perfmirror_recorder *recorder)
{
	int step;

	if (recorder->unwritten.size)
		return write_some(recorder);
	step = perfmirror__stream_next_batch(recorder->series.stream, &recorder->unwritten);
	if (step == PERFMIRROR_STEP_END)
		return perfmirror__run_file_finish(&recorder->file, recorder->rotation, true);
	recorder->caught_up = has_caught_up(&recorder->unwritten);
	return step;
}

static void check_max_size(struct perfmirror_recorder *recorder)
{
	struct series *series = &recorder->series;

	if (!recorder->max_size || series->info.reached_max_size ||
	    series->finished_size + recorder->file.pipeline.sink.appended < recorder->max_size)
		return;
	series->info.reached_max_size = true;
	perfmirror_stream_stop(series->stream, 0);
}

int perfmirror_recorder_run(struct perfmirror_recorder *recorder)
{
	struct notices *notices = &recorder->notices;
	int step;

	if (recorder->finished)
		return recorder->result;
	do {
		if (notices->snapshot_ended) {
			notices->snapshot_ended = false;
			return PERFMIRROR_STEP_SNAPSHOT;
		}
		if (notices->cgroup_removed) {
			notices->cgroup_removed = false;
			return PERFMIRROR_STEP_CGROUP_REMOVED;
		}
		/* A dump counts once it is whole, and the last has nothing left to stop. */
		if (!recorder->flight || perfmirror__flight_is_reading(recorder->flight))
			check_max_size(recorder);
		step = recorder->flight ? perfmirror__flight_step(recorder->flight) :
					  copy_step(recorder);
	} while (step == PERFMIRROR_STEP_RECORD);
	recorder->result = step;
	recorder->finished = step <= PERFMIRROR_STEP_END;
	return step;
}

int perfmirror_recorder_switch(struct perfmirror_recorder *recorder)
{
	if (!recorder->rotation && !recorder->flight)
		return -EINVAL;
	return perfmirror__requests_add(&recorder->requests);
}

static int check_flight(const struct perfmirror_stream *stream,
			const struct perfmirror_recorder_opts *opts)
{
	if (!opts->overwrite_size)
		return opts->overwrite_time ?
			       fail_with(EINVAL, "an overwrite_time needs an overwrite_size") :
			       0;
	if (opts->switch_size)
		return fail_with(EINVAL, "a flight recorder cannot switch files by their size");
	for (size_t i = 1; i < stream->events.count; i++) {
		if (perfmirror_stream_event(stream, i)->attr->sample_type & PERF_SAMPLE_READ)
			return fail_with(
				EINVAL,
				"a flight recorder cannot keep counter values (:S), as perf would give the first sample all that was counted before it");
	}
	return 0;
}

static int check_opts(const struct perfmirror_stream *stream,
		      const struct perfmirror_recorder_opts *opts)
{
	const __u64 needed = PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_NOTICES;
	const bool switches = opts->flags & PERFMIRROR_RECORDER_SWITCH;
	int err;

	if (opts->flags & ~(__u64)KNOWN_FLAGS)
		return fail_with(EINVAL, "unknown flags %#llx for a recorder", opts->flags);
	if (opts->flags & PERFMIRROR_RECORDER_CACHE &&
	    !(opts->flags & PERFMIRROR_RECORDER_BUILD_IDS))
		return fail_with(EINVAL, "the build-id cache needs PERFMIRROR_RECORDER_BUILD_IDS");
	if (opts->switch_size && !switches)
		return fail_with(EINVAL, "a switch_size needs PERFMIRROR_RECORDER_SWITCH");
	if ((switches || opts->overwrite_size) && opts->append)
		return fail_with(EINVAL, "a recorder cannot both append and switch files");
	if ((switches || opts->overwrite_size) && (stream->flags & needed) != needed)
		return fail_with(EINVAL,
				 "switching files needs a stream with snapshots and notices");
	err = check_compression_level(opts->compression_level);
	return err ? err : check_flight(stream, opts);
}

static int open_parts(struct perfmirror_recorder *self, const struct perfmirror_recorder_opts *opts)
{
	const struct output *output = &self->file.pipeline.sink.output;
	int err = 0;

	if (opts->overwrite_size)
		err = perfmirror__flight_open(&self->file, &self->requests, &self->notices, opts,
					      &self->flight);
	else if (opts->flags & PERFMIRROR_RECORDER_SWITCH)
		err = perfmirror__rotation_open(&self->file, &self->requests, opts->switch_size,
						&self->rotation);
	if (!err)
		err = perfmirror__run_file_open(&self->file, opts->append);
	if (!err && (self->flight || self->rotation) && !output->created)
		return fail_with(EINVAL, "cannot switch files on %s; name a regular file",
				 output->name);
	return err;
}

int perfmirror_recorder_open(struct perfmirror_stream *stream,
			     const struct perfmirror_recorder_opts *opts,
			     struct perfmirror_recorder **recorder)
{
	struct perfmirror_recorder_opts settings;
	struct perfmirror_recorder *self;
	int err;

	*recorder = NULL;
	err = copy_opts(&settings, opts, perfmirror_recorder_opts, flags);
	if (!err)
		err = check_opts(stream, &settings);
	if (err)
		return err;
	self = calloc(1, sizeof(*self));
	if (!self)
		return fail_no_memory();
	self->file.series = &self->series;
	self->requests.stream = stream;
	self->max_size = settings.max_size;

	err = perfmirror__series_init(&self->series, stream, &settings);
	if (!err)
		err = open_parts(self, &settings);
	if (err) {
		perfmirror_recorder_close(self);
		return err;
	}
	*recorder = self;
	return 0;
}

const struct perfmirror_recorder_info *perfmirror_recorder_info(
	const struct perfmirror_recorder *recorder)
{
	return &recorder->series.info;
}

void perfmirror_recorder_close(struct perfmirror_recorder *recorder)
{
	if (!recorder)
		return;
	perfmirror__run_file_close(&recorder->file);
	perfmirror__rotation_close(recorder->rotation);
	perfmirror__flight_close(recorder->flight);
	perfmirror__store_close(recorder->series.store);
	free(recorder);
}
