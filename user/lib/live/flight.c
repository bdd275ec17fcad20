// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the batches in a list, oldest first. */
#include <time.h>

#include "file/perf_data.h"
#include "live/flight.h"
#include "live/live_stream.h"

/* Up to three segments are kept beside the window. */
#define SEGMENTS_IN_WINDOW 8

struct kept_batch {
	struct kept_batch *next;
	/* In the first batch of a segment, that of the next segment. */
	struct kept_batch *next_segment;
	/* The flight's position after it, and when it was read. */
	__u64 end, time;
	size_t size;
	char data[] __attribute__((aligned(8)));
};

struct flight {
	__u64 window_size, window_time;
	/* When the present pause began, or 0, and how long the earlier ones took. */
	__u64 paused_at, time_paused;
	struct kept_batch *first, *last, *last_segment;
	/* The stream's bytes so far. Full snapshots do not count, or they could fill the window. */
	__u64 position;
	/* Where the last full snapshot ended, and its size. */
	__u64 snapshot_end, snapshot_size;
	bool in_snapshot;
	bool expects_snapshot;
	/* The records from dropped batches that later ones cannot do without. */
	size_t lasting_size;
	char lasting[LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
	char played[LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
};

int perfmirror__flight_open(__u64 size, __u64 time, struct flight **flight)
{
	*flight = calloc(1, sizeof(**flight));
	if (!*flight)
		return fail_no_memory();
	(*flight)->window_size = size;
	(*flight)->window_time = time ?: ~0ULL;
	return 0;
}

static __u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static __u64 flight_time(const struct flight *flight)
{
	return (flight->paused_at ?: now()) - flight->time_paused;
}

void perfmirror__flight_pause(struct flight *flight)
{
	flight->paused_at = now();
}

void perfmirror__flight_resume(struct flight *flight)
{
	flight->time_paused += now() - flight->paused_at;
	flight->paused_at = 0;
}

static bool is_before_window(const struct flight *flight, const struct kept_batch *batch,
			     __u64 time)
{
	return flight->position - batch->end >= flight->window_size ||
	       time - batch->time >= flight->window_time;
}

static void drop_first(struct flight *flight)
{
	struct kept_batch *batch = flight->first;
	const struct perf_event_header *header;

	for (size_t offset = 0; offset < batch->size; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if ((subtype_of(header) != PERFMIRROR_SYNTH_WALL_CLOCK &&
		     subtype_of(header) != PERFMIRROR_SYNTH_PROTO_TYPE) ||
		    header->size > sizeof(flight->lasting) - flight->lasting_size)
			continue;
		memcpy(flight->lasting + flight->lasting_size, header, header->size);
		flight->lasting_size += header->size;
	}
	flight->first = batch->next;
	free(batch);
}

/* The second segment can take the first one's place once it is all before the window too. */
static void drop_segments(struct flight *flight)
{
	const struct kept_batch *second;

	while ((second = flight->first->next_segment) && second->next_segment &&
	       is_before_window(flight, second->next_segment, flight->last->time)) {
		while (flight->first != second)
			drop_first(flight);
	}
}

static bool is_from_reader(const struct perf_event_header *header)
{
	if (subtype_of(header))
		return ((const struct perfmirror_synth *)header)->cpu == PERFMIRROR_NO_CPU;
	return header->misc & PERFMIRROR_MISC_SYNTHETIC;
}

static int measure(struct flight *flight, struct kept_batch *batch)
{
	const struct perf_event_header *header;

	for (size_t offset = 0; offset < batch->size; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if (!record_fits(header, batch->size - offset))
			return fail_bad_record();
		if (flight->in_snapshot && is_from_reader(header))
			flight->snapshot_size += header->size;
		else
			flight->position += header->size;

		if (begins_full_snapshot(header)) {
			flight->expects_snapshot = true;
			flight->in_snapshot = true;
			flight->snapshot_size = 0;
			if (flight->last_segment != batch)
				flight->last_segment->next_segment = batch;
			flight->last_segment = batch;
		} else if (subtype_of(header) == PERFMIRROR_SYNTH_SNAPSHOT_END &&
			   snapshot_of(header)->flags & PERFMIRROR_SNAPSHOT_FULL) {
			flight->expects_snapshot = false;
			flight->in_snapshot = false;
			flight->snapshot_end = flight->position;
		}
	}
	batch->end = flight->position;
	return 0;
}

int perfmirror__flight_keep(struct flight *flight, const struct batch *batch)
{
	struct kept_batch *copy = malloc(sizeof(*copy) + batch->size);
	int err;

	if (!copy)
		return fail_no_memory();
	*copy = (struct kept_batch){ .time = flight_time(flight), .size = batch->size };
	memcpy(copy->data, batch->data, batch->size);
	*(flight->last ? &flight->last->next : &flight->first) = copy;
	flight->last = copy;
	flight->last_segment = flight->last_segment ?: copy;

	err = measure(flight, copy);
	if (!err)
		drop_segments(flight);
	return err;
}

bool perfmirror__flight_wants_snapshot(struct flight *flight)
{
	const __u64 size = flight->position - flight->snapshot_end;

	if (flight->expects_snapshot)
		return false;
	/* A segment is no smaller than its snapshot, so that memory goes mostly to the window. */
	flight->expects_snapshot = (size > flight->window_size / SEGMENTS_IN_WINDOW &&
				    size > flight->snapshot_size) ||
				   flight->last->time - flight->last_segment->time >
					   flight->window_time / SEGMENTS_IN_WINDOW;
	return flight->expects_snapshot;
}

/* Whether it tells of a moment, and not of something that lasts. */
static bool is_passing(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_SAMPLE || header->type == PERF_RECORD_SWITCH ||
	       header->type == PERF_RECORD_SWITCH_CPU_WIDE ||
	       header->type == PERF_RECORD_THROTTLE || header->type == PERF_RECORD_UNTHROTTLE ||
	       subtype_of(header) == PERFMIRROR_SYNTH_PROTO;
}

static struct batch copy_to_play(struct flight *flight, const struct kept_batch *batch, bool whole)
{
	const struct perf_event_header *header;
	bool wanted = true;
	size_t size = 0;

	for (size_t offset = 0; offset < batch->size; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if (!is_companion(header))
			wanted = whole || !is_passing(header);
		if (!wanted)
			continue;
		memcpy(flight->played + size, header, header->size);
		size += header->size;
	}
	return (struct batch){ flight->played, size };
}

int perfmirror__flight_play(struct flight *flight, int (*write)(void *context, struct batch batch),
			    void *context)
{
	const struct batch lasting = {
		memcpy(flight->played, flight->lasting, flight->lasting_size), flight->lasting_size
	};
	const __u64 time = flight_time(flight);
	int err = write(context, lasting);

	for (const struct kept_batch *batch = flight->first; batch && !err; batch = batch->next)
		err = write(context,
			    copy_to_play(flight, batch, !is_before_window(flight, batch, time)));
	return err;
}

void perfmirror__flight_close(struct flight *flight)
{
	while (flight && flight->first) {
		struct kept_batch *batch = flight->first;

		flight->first = batch->next;
		free(batch);
	}
	free(flight);
}
