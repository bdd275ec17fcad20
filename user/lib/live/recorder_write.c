// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes each batch from its read buffer, with the records that perf needs before it. */
#include "file/own_records.h"
#include "live/recorder.h"

/* A smaller change in the offset between the two clocks is noise, not a step of the clock. */
#define CLOCK_TOLERANCE_NS 100000

static int switch_files(struct perfmirror_recorder *recorder, __u64 time)
{
	int err = perfmirror__recorder_finish_file(recorder, true) ?:
			  perfmirror__recorder_open_file(recorder, NULL);

	recorder->switch_wanted = false;
	for (size_t i = 0; i < MAX_KNOWN_TYPES && !err; i++) {
		struct perfmirror_synth *description = recorder->descriptions[i];

		if (!description)
			continue;
		description->time = time;
		err = perfmirror__sink_append(&recorder->pipeline.sink, (char *)description,
					      description->header.size);
	}
	return err ? err : PERFMIRROR_STEP_SWITCHED;
}

static bool starts_next_file(const struct perfmirror_recorder *recorder,
			     const struct perfmirror_synth *synth)
{
	return recorder->switch_wanted && !recorder->flight && begins_full_snapshot(&synth->header);
}

static bool is_clock_step(const struct perfmirror_recorder *recorder,
			  const struct perfmirror_synth *synth)
{
	const struct perfmirror_wall_clock *pair = (const void *)(synth + 1),
					   *known = &recorder->clock;

	return synth->subtype == PERFMIRROR_SYNTH_WALL_CLOCK && pair->clockid >= 0 &&
	       llabs((__s64)(pair->wall_ns - pair->clock_ns - known->wall_ns + known->clock_ns)) >
		       CLOCK_TOLERANCE_NS;
}

/*
 * Saves a PROTO_TYPE record for the next file, in place of one with the same name. If
 * memory runs out, the next file lacks it, as if it had been lost.
 */
static void keep_description(struct perfmirror_recorder *recorder,
			     const struct perfmirror_synth *synth)
{
	const struct perfmirror_proto_type *type = (const void *)(synth + 1);
	struct perfmirror_synth **place = recorder->descriptions;

	while (*place && place < &recorder->descriptions[MAX_KNOWN_TYPES - 1] &&
	       strcmp(((struct perfmirror_proto_type *)(*place + 1))->name, type->name))
		place++;
	free(*place);
	*place = malloc(synth->header.size);
	if (*place)
		memcpy(*place, synth, synth->header.size);
}

void perfmirror__recorder_note(struct perfmirror_recorder *recorder,
			       const struct perfmirror_synth *synth)
{
	const struct perfmirror_unwatched *unwatched = (const void *)(synth + 1);

	if (synth->subtype == PERFMIRROR_SYNTH_UNWATCHED)
		recorder->cgroup_removed |= unwatched->reason ==
					    PERFMIRROR_UNWATCHED_CGROUP_REMOVED;
	if (synth->subtype != PERFMIRROR_SYNTH_SNAPSHOT_END)
		return;
	recorder->snapshot_ended = true;
	if (snapshot_of(&synth->header)->flags & PERFMIRROR_SNAPSHOT_ABANDONED)
		recorder->info.abandoned = true;
}

/*
 * Wraps @synth, which is @offset bytes into the batch, and takes note of it. Returns
 * false instead if prepare_for_record() must handle it first.
 */
static bool handle_synth(struct perfmirror_recorder *recorder, struct perfmirror_synth *synth,
			 size_t offset)
{
	const struct perfmirror_snapshot *snapshot = (const void *)(synth + 1);

	if (starts_next_file(recorder, synth) || is_clock_step(recorder, synth))
		return false;

	/* The decoder must know which numbers are raw. */
	if (synth->subtype == PERFMIRROR_SYNTH_PROTO_TYPE)
		perfmirror__decode(&recorder->stream->decoder, &recorder->stream->events,
				   &synth->header);
	if (!recorder->flight)
		perfmirror__recorder_note(recorder, synth);
	wrap_synth(synth);
	switch (synth->subtype) {
	case PERFMIRROR_SYNTH_SNAPSHOT_BEGIN:
		if (snapshot->flags & PERFMIRROR_SNAPSHOT_FULL)
			recorder->in_opening_snapshot = !recorder->opening_bytes;
		break;
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		if (recorder->in_opening_snapshot)
			recorder->opening_bytes = recorder->file_bytes + offset +
						  synth->header.size;
		recorder->in_opening_snapshot = false;
		break;
	case PERFMIRROR_SYNTH_PROTO_TYPE:
		if (can_switch(recorder) && !recorder->flight)
			keep_description(recorder, synth);
		break;
	}
	return true;
}

/* Does what must precede the batch's next record: switches files, or adds records for perf. */
static int prepare_for_record(struct perfmirror_recorder *recorder)
{
	const struct perf_event_header *header = (const void *)recorder->unwritten.data;
	const struct perfmirror_synth *synth = (const void *)header;
	struct perfmirror_stream *stream = recorder->stream;
	const struct perfmirror_record *record = &stream->decoder.record;
	int err = 0;

	if (!record_fits(header, recorder->unwritten.size) ||
	    perfmirror__decode(&stream->decoder, &stream->events, header) == DECODE_MALFORMED)
		return fail_bad_record();

	if (header->type == PERFMIRROR_RECORD_SYNTH) {
		if (starts_next_file(recorder, synth))
			return switch_files(recorder, synth->time);
		if (is_clock_step(recorder, synth)) {
			memcpy(&recorder->clock, synth + 1, sizeof(recorder->clock));
			err = perfmirror__write_new_clock(&recorder->pipeline.sink,
							  &recorder->clock);
			if (!err && recorder->pipeline.namer)
				err = perfmirror__namer_flush(recorder->pipeline.namer,
							      synth->time);
		}
	} else if (recorder->fork_due && !record->synthetic && record->pid != ~0U) {
		recorder->fork_due = false;
		err = perfmirror__write_first_fork(&recorder->pipeline.sink, dummy_event(recorder),
						   record);
	}
	if (!err && recorder->kernel_maps_due) {
		recorder->kernel_maps_due = false;
		err = perfmirror__kernel_maps_write(&recorder->kernel_maps, &recorder->kernel_image,
						    record->time);
	}
	if (!err && recorder->bpf_programs_due) {
		recorder->bpf_programs_due = false;
		err = perfmirror__write_bpf_programs(&recorder->pipeline.sink,
						     dummy_event(recorder), record->time);
	}
	return err;
}

/*
 * Walks the record headers, up to the end of the batch or to a record that
 * prepare_for_record() must see. Returns the bytes walked. Without samples, this loop is
 * all that the recorder does for each record.
 */
static size_t scan_batch(struct perfmirror_recorder *recorder, const struct batch *batch,
			 __u64 *records)
{
	/* While a FORK is due, stop after one record, so that prepare_for_record() sees each. */
	char *const start = batch->data, *const end = start +
						      (recorder->fork_due ? 1 : batch->size);
	char *next = start;
	__u64 skipped = 0, count = 0;

	if (recorder->pipeline.namer && !recorder->fork_due)
		next += perfmirror__namer_skip_samples(recorder->pipeline.namer, batch, &skipped);
	while (next < end) {
		const struct perf_event_header *header = (const void *)next;
		const size_t size = header->size;

		if (unlikely(!size))
			break;
		if (unlikely(header->type == PERFMIRROR_RECORD_SYNTH) &&
		    !handle_synth(recorder, (void *)next, next - start))
			break;
		next += size;
		count++;
	}
	*records = skipped + count;
	return next - start;
}

static __u64 count_records(const char *data, size_t size)
{
	__u64 count = 0;

	for (size_t offset = 0; offset < size; count++)
		offset += ((const struct perf_event_header *)(data + offset))->size;
	return count;
}

/* @size bytes of the stream have taken @stored bytes of the file. */
static void count_towards_switch(struct perfmirror_recorder *recorder, size_t size, __u64 stored)
{
	recorder->file_bytes += recorder->pipeline.deflater ? stored : size;
	/* handle_synth() has counted the end of the opening snapshot before compression. */
	if (recorder->opening_bytes > recorder->file_bytes)
		recorder->opening_bytes = recorder->file_bytes;
}

int perfmirror__recorder_write(struct perfmirror_recorder *recorder)
{
	struct batch *batch = &recorder->unwritten, part = { .data = batch->data };
	int err = prepare_for_record(recorder);
	const __u64 before = recorder->pipeline.sink.appended;
	__u64 records;

	if (err)
		return err;
	part.size = scan_batch(recorder, batch, &records);
	if (part.size > batch->size)
		return fail_bad_record();
	err = perfmirror__pipeline_append(&recorder->pipeline, &part,
					  recorder->caught_up && part.size == batch->size);
	if (err)
		records = count_records(batch->data, part.size);
	count_towards_switch(recorder, part.size, recorder->pipeline.sink.appended - before);
	recorder->info.records += records;
	recorder->info.bytes += part.size;
	batch->data += part.size;
	batch->size -= part.size;
	return err;
}
