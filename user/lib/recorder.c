// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* From a stream to perf.data files: each batch is written from the buffer it was read into. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "live_stream.h"
#include "sink.h"

#define NSEC_PER_CENTISEC 10000000

struct perfmirror_recorder {
	struct perfmirror_stream *stream;
	struct perfmirror_output_opts output;
	const struct perfmirror_event *event;
	struct sink sink;
	struct perfmirror_recorder_info info;
	/* What is left of a batch after a switch. */
	struct batch unwritten;
	bool finished;

	bool switching;
	__u64 switch_size;
	/* A snapshot was asked for: the next full one starts a new file. */
	volatile sig_atomic_t switch_wanted;
	/* A file's opening snapshot does not count, or a big one would switch files for ever. */
	bool in_opening_snapshot;
	__u64 opening_bytes;
	/* In hundredths of a second. */
	__u64 last_stamp;
	char last_path[PATH_MAX + 32];
};

static int open_file(struct perfmirror_recorder *recorder)
{
	const struct recording_facts facts = {
		.events = &recorder->event,
		.nr_events = 1,
		.argv = recorder->output.argv,
		.nr_cpus = recorder->stream->info.nr_cpus,
		.time_offset = recorder->stream->time_offset,
	};

	recorder->opening_bytes = 0;
	return pmi_sink_open(&recorder->sink, &recorder->output, &facts, recorder->stream->loop);
}

/* As perf names them. The stamps rise even if files come faster, so names sort by age. */
static int rename_with_stamp(struct perfmirror_recorder *recorder)
{
	const char *path = recorder->output.path;
	struct timespec now;
	__u64 stamp;

	clock_gettime(CLOCK_REALTIME, &now);
	stamp = now.tv_sec * 100ULL + now.tv_nsec / NSEC_PER_CENTISEC;
	if (stamp > recorder->last_stamp)
		recorder->last_stamp = stamp - 1;
	do {
		const time_t seconds = ++recorder->last_stamp / 100;
		struct tm local;
		char date[24];

		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
		snprintf(recorder->last_path, sizeof(recorder->last_path), "%s.%s%02llu", path,
			 date, recorder->last_stamp % 100);
	} while (!access(recorder->last_path, F_OK));

	if (rename(path, recorder->last_path))
		return pmi_fail_errno(errno, "cannot rename %s to %s", path, recorder->last_path);
	return 0;
}

static int finish_file(struct perfmirror_recorder *recorder)
{
	int err = pmi_sink_close(&recorder->sink);

	snprintf(recorder->last_path, sizeof(recorder->last_path), "%s",
		 recorder->sink.output.name);
	if (!err && recorder->switching)
		err = rename_with_stamp(recorder);
	if (err)
		return err;
	recorder->info.files++;
	recorder->info.last_path = recorder->last_path;
	return 0;
}

static int switch_files(struct perfmirror_recorder *recorder)
{
	int err = finish_file(recorder);

	recorder->switch_wanted = false;
	if (!err)
		err = open_file(recorder);
	return err ? err : PERFMIRROR_STEP_SWITCHED;
}

/* Returns false if @synth, @offset bytes into the batch, belongs in the next file. */
static bool take_synth(struct perfmirror_recorder *recorder, struct perfmirror_synth *synth,
		       size_t offset)
{
	const struct perfmirror_snapshot *snapshot = (const void *)(synth + 1);

	if (synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_BEGIN &&
	    snapshot->flags & PERFMIRROR_SNAPSHOT_FULL) {
		if (recorder->switch_wanted)
			return false;
		recorder->in_opening_snapshot = !recorder->opening_bytes;
	} else if (synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END) {
		if (snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED)
			recorder->info.abandoned = true;
		if (recorder->in_opening_snapshot)
			recorder->opening_bytes = recorder->sink.appended + offset +
						  synth->header.size;
		recorder->in_opening_snapshot = false;
	}
	envelope_wrap(synth);
	return true;
}

/*
 * The recorder's whole cost per record. Steps over the headers up to the end,
 * the next file's start or a malformed record, and returns how far that is.
 */
static size_t scan(struct perfmirror_recorder *recorder, const struct batch *batch, __u64 *records)
{
	char *const start = batch->data, *const end = start + batch->size;
	char *next = start;
	__u64 count = 0;

	while (next < end) {
		const struct perf_event_header *header = (const void *)next;
		const size_t size = header->size;

		if (unlikely(!size))
			break;
		if (unlikely(header->type == PERFMIRROR_RECORD_SYNTH) &&
		    !take_synth(recorder, (void *)next, next - start))
			break;
		next += size;
		count++;
	}
	*records = count;
	return next - start;
}

static __u64 count_records(const char *data, size_t size)
{
	__u64 count = 0;

	for (size_t offset = 0; offset < size; count++)
		offset += ((const struct perf_event_header *)(data + offset))->size;
	return count;
}

static int write_batch(struct perfmirror_recorder *recorder)
{
	struct batch *batch = &recorder->unwritten;
	const __u64 before = recorder->sink.appended;
	__u64 records;
	size_t size;
	int err;

	size = scan(recorder, batch, &records);
	if (size > batch->size)
		return pmi_bad_record();
	err = pmi_sink_append(&recorder->sink, batch->data, size);
	if (err) {
		size = recorder->sink.appended - before;
		records = count_records(batch->data, size);
	}
	recorder->info.records += records;
	recorder->info.bytes += size;
	batch->data += size;
	batch->size -= size;
	if (err || !batch->size)
		return err;
	return record_fits((void *)batch->data, batch->size) ? switch_files(recorder) :
							       pmi_bad_record();
}

static bool is_full(const struct perfmirror_recorder *recorder)
{
	return recorder->switch_size && !recorder->in_opening_snapshot &&
	       recorder->sink.appended - recorder->opening_bytes >= recorder->switch_size;
}

int perfmirror_recorder_run(struct perfmirror_recorder *recorder)
{
	int ret;

	while (!recorder->finished) {
		if (!recorder->unwritten.size) {
			ret = pmi_stream_next_batch(recorder->stream, &recorder->unwritten);
			if (ret == PERFMIRROR_STEP_END) {
				recorder->finished = true;
				return finish_file(recorder);
			}
			if (ret != PERFMIRROR_STEP_RECORD)
				return ret;
		}
		ret = write_batch(recorder);
		if (ret)
			return ret;
		/* This fails only once the stream is stopped, and the file then takes the rest. */
		if (is_full(recorder))
			perfmirror_recorder_switch(recorder);
	}
	return PERFMIRROR_STEP_END;
}

int perfmirror_recorder_switch(struct perfmirror_recorder *recorder)
{
	int err;

	if (!recorder->switching)
		return -EINVAL;
	if (recorder->switch_wanted)
		return 0;
	recorder->switch_wanted = true;
	err = pmi_device_command(recorder->stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	if (err)
		recorder->switch_wanted = false;
	return err;
}

static int check_opts(const struct perfmirror_stream *stream,
		      const struct perfmirror_recorder_opts *opts)
{
	const __u64 needed = PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_NOTICES;

	if (opts->flags & ~(__u64)PERFMIRROR_RECORDER_SWITCH)
		return pmi_fail(EINVAL, "unknown flags %#llx for a recorder", opts->flags);
	if (!(opts->flags & PERFMIRROR_RECORDER_SWITCH))
		return opts->switch_size ?
			       pmi_fail(EINVAL, "a switch_size needs PERFMIRROR_RECORDER_SWITCH") :
			       0;
	if ((stream->flags & needed) != needed)
		return pmi_fail(EINVAL,
				"switching files needs a stream with snapshots and notices");
	return 0;
}

int perfmirror_recorder_open(struct perfmirror_stream *stream,
			     const struct perfmirror_recorder_opts *opts,
			     struct perfmirror_recorder **recorder)
{
	struct perfmirror_recorder_opts settings;
	struct perfmirror_recorder *self;
	int err;

	*recorder = NULL;
	err = pmi_copy_opts(&settings, opts, perfmirror_recorder_opts, flags);
	if (!err)
		err = check_opts(stream, &settings);
	if (err)
		return err;
	self = calloc(1, sizeof(*self));
	if (!self)
		return pmi_no_memory();
	self->stream = stream;
	self->event = perfmirror_stream_event(stream, 0);
	self->switching = settings.flags & PERFMIRROR_RECORDER_SWITCH;
	self->switch_size = settings.switch_size;

	err = pmi_check_events(&self->event, 1);
	if (!err)
		err = pmi_copy_output_opts(&self->output, settings.output);
	if (!err)
		err = open_file(self);
	if (!err && self->switching && !self->sink.output.created)
		err = pmi_fail(EINVAL, "cannot switch files on %s; name a regular file",
			       self->sink.output.name);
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
	return &recorder->info;
}

void perfmirror_recorder_close(struct perfmirror_recorder *recorder)
{
	if (!recorder)
		return;
	pmi_sink_close(&recorder->sink);
	free(recorder);
}
