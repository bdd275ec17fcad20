// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* A flight recorder keeps the batches, and writes them like any others when it is asked to. */
#include <sys/mman.h>

#include "file/build_id_cache.h"
#include "live/recorder.h"
#include "naming/mapped_file.h"

/* By the time that the record is written, its file may have gone. */
static void cache_now(struct perfmirror_recorder *recorder, const struct perf_event_header *mapping,
		      const struct perf_event_header *companion)
{
	struct decoder *decoder = &recorder->stream->decoder;
	const struct perfmirror_mmap_record *map = &decoder->mmap;

	if (mapping->type != PERF_RECORD_MMAP2 || mapping->misc & PERF_RECORD_MISC_MMAP_DATA ||
	    perfmirror__decode(decoder, &recorder->stream->events, mapping) != DECODE_OK)
		return;
	perfmirror__join_companion(decoder, (const void *)companion);
	/* Only a copy may pause the window, or many quick lookups would lengthen it. */
	if (!map->file_build_id || map->pid == recorder->uncached_pid ||
	    perfmirror__cache_has(map->file_build_id, CACHED_ELF))
		return;
	perfmirror__flight_pause(recorder->flight);
	perfmirror__cache_mapped_file(map, map->pid, map->file_build_id,
				      &recorder->info.cache_error);
	perfmirror__flight_resume(recorder->flight);
}

/* Returns whether the batch has the start of a full snapshot. */
static bool look_through(struct perfmirror_recorder *recorder, const struct batch *batch)
{
	const struct perf_event_header *header, *before = NULL;
	bool has_snapshot = false;

	for (size_t offset = 0; offset < batch->size; offset += header->size, before = header) {
		header = (const void *)(batch->data + offset);
		if (header->type != PERFMIRROR_RECORD_SYNTH)
			continue;
		perfmirror__recorder_note(recorder, (const void *)header);
		has_snapshot |= begins_full_snapshot(header);
		if (before && is_companion(header) && recorder->flags & PERFMIRROR_RECORDER_CACHE)
			cache_now(recorder, before, header);
	}
	return has_snapshot;
}

static int write_one(void *context, struct batch batch)
{
	struct perfmirror_recorder *recorder = context;
	int err = 0;

	recorder->unwritten = batch;
	while (recorder->unwritten.size && !err)
		err = perfmirror__recorder_write(recorder);
	return err;
}

int perfmirror__recorder_write_kept(struct perfmirror_recorder *recorder)
{
	/* Whether the reader had caught up is not kept, so rounds end only by their size. */
	recorder->caught_up = false;
	return perfmirror__flight_play(recorder->flight, write_one, recorder);
}

int perfmirror__recorder_keep(struct perfmirror_recorder *recorder)
{
	const struct batch batch = recorder->unwritten;
	int err = perfmirror__flight_keep(recorder->flight, &batch);

	recorder->unwritten.size = 0;
	if (err)
		return err;
	/* A switch asks for a snapshot, which comes after all that was in the rings. */
	if (look_through(recorder, &batch) && recorder->switch_wanted) {
		perfmirror__flight_pause(recorder->flight);
		err = perfmirror__recorder_write_kept(recorder)		       ?:
			      perfmirror__recorder_finish_file(recorder, true) ?:
			      perfmirror__recorder_open_file(recorder, NULL);
		perfmirror__flight_resume(recorder->flight);
		recorder->switch_wanted = false;
		return err ?: PERFMIRROR_STEP_SWITCHED;
	}
	/* This fails only if the stream has stopped. */
	if (perfmirror__flight_wants_snapshot(recorder->flight))
		perfmirror__device_ioctl(recorder->stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	return 0;
}
