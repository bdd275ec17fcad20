// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decides when a file is full, and carries over what the next one cannot do without. */
#include "file/perf_data.h"
#include "recorder/rotation.h"

/*
 * The snapshot that opens a file does not count towards its size. Otherwise a large
 * one would cause one switch after another.
 */
enum opening {
	OPENING_AHEAD,
	OPENING_UNDER_WAY,
	OPENING_OVER,
};

struct rotation {
	struct run_file *file;
	struct requests *requests;
	struct stream_clock clock;
	__u64 full_size, size;
	enum opening opening;
	bool has_switched;
	/* The latest PROTO_TYPE records, wrapped. */
	struct perfmirror_synth *descriptions[MAX_KNOWN_TYPES];
};

int perfmirror__rotation_open(struct run_file *file, struct requests *requests, __u64 size,
			      struct rotation **rotation)
{
	*rotation = malloc(sizeof(**rotation));
	if (!*rotation)
		return fail_no_memory();
	**rotation = (struct rotation){
		.file = file,
		.requests = requests,
		.clock = clock_of(file->series->stream),
		.full_size = size,
	};
	return 0;
}

/*
 * Saves a PROTO_TYPE record for the next file, in place of one with the same name. If
 * memory runs out, the next file lacks it, as if it had been lost.
 */
static void keep_description(struct rotation *rotation, const struct perfmirror_synth *synth)
{
	const struct perfmirror_proto_type *type = (const void *)(synth + 1);
	struct perfmirror_synth **place = rotation->descriptions;

	while (*place && place < &rotation->descriptions[MAX_KNOWN_TYPES - 1] &&
	       strcmp(((struct perfmirror_proto_type *)(*place + 1))->name, type->name))
		place++;
	free(*place);
	*place = malloc(synth->header.size);
	if (*place)
		wrap_synth(memcpy(*place, synth, synth->header.size));
}

static int switch_files(struct rotation *rotation, __u64 time)
{
	struct run_file *file = rotation->file;
	int err = perfmirror__run_file_finish(file, true, false);

	if (!err)
		err = perfmirror__run_file_open_next(file);
	rotation->opening = OPENING_AHEAD;
	for (size_t i = 0; i < MAX_KNOWN_TYPES && rotation->descriptions[i] && !err; i++) {
		struct perfmirror_synth *description = rotation->descriptions[i];

		description->time = time;
		err = perfmirror__sink_append(&file->pipeline.sink, (char *)description,
					      description->header.size);
	}
	return err ? err : PERFMIRROR_STEP_SWITCHED;
}

static int see_full_snapshot(struct rotation *rotation, __u64 time)
{
	const struct clock_pair now = read_clock_pair(&rotation->clock);

	/* After a switch the same record is seen again, and belongs to the new file. */
	if (!rotation->has_switched &&
	    perfmirror__requests_take(rotation->requests, moment_of(&now, time)).first) {
		rotation->has_switched = true;
		return switch_files(rotation, time);
	}
	rotation->has_switched = false;
	perfmirror__requests_renew(rotation->requests);
	if (rotation->opening == OPENING_AHEAD)
		rotation->opening = OPENING_UNDER_WAY;
	return 0;
}

int perfmirror__rotation_see(struct rotation *rotation, const struct perfmirror_synth *notice)
{
	if (begins_full_snapshot(&notice->header))
		return see_full_snapshot(rotation, notice->time);
	if (notice->subtype == PERFMIRROR_SYNTH_PROTO_TYPE)
		keep_description(rotation, notice);
	if (notice->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END &&
	    rotation->opening == OPENING_UNDER_WAY) {
		rotation->opening = OPENING_OVER;
		rotation->size = 0;
	}
	return 0;
}

void perfmirror__rotation_count(struct rotation *rotation, __u64 size)
{
	rotation->size += size;
	/* If the stream has stopped, no snapshot comes, and the rest goes to this file. */
	if (rotation->full_size && rotation->size >= rotation->full_size &&
	    rotation->opening != OPENING_UNDER_WAY &&
	    !perfmirror__requests_oldest(rotation->requests))
		perfmirror__requests_add(rotation->requests);
}

void perfmirror__rotation_close(struct rotation *rotation)
{
	for (size_t i = 0; rotation && i < MAX_KNOWN_TYPES; i++)
		free(rotation->descriptions[i]);
	free(rotation);
}
