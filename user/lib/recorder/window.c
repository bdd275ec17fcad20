// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the batches in a list, oldest first. */
#include "file/perf_data.h"
#include "recorder/window.h"

/* Up to three segments are kept beside the window. */
#define SEGMENTS_IN_WINDOW 8
/* So that slow snapshots do not keep a CPU busy, each is followed by a pause this much longer. */
#define SNAPSHOT_PAUSE_FACTOR 4

struct kept_batch {
	struct kept_batch *next;
	/* In the first batch of a segment, that of the next segment. */
	struct kept_batch *next_segment;
	/* The window's position before and after it, and the window's newest moment after it. */
	__u64 start, end, newest;
	/* It has some of a full snapshot. */
	bool in_snapshot;
	struct clock_pair read;
	size_t size;
	char data[] __attribute__((aligned(8)));
};

/* Where a window begins. */
struct edge {
	__u64 position, moment;
};

/* The last full snapshot. */
struct last_snapshot {
	/* Where its SNAPSHOT_BEGIN is. */
	struct kept_batch *batch;
	size_t offset;
	struct period took;
	/* The position at its end, and its size. */
	__u64 end, size;
	bool is_under_way;
};

struct playback {
	struct edge start;
	__u64 last_moment;
	bool lasting_due;
	/* The batches so far have reached the moment of @start. */
	bool has_started;
	const struct kept_batch *next, *last;
	/* How much of @last is played. */
	size_t last_size;
	char records[LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
};

struct window {
	struct perfmirror_stream *stream;
	struct stream_clock clock;
	__u64 size, time;
	struct kept_batch *first, *last;
	/* The stream's bytes so far. Full snapshots do not count, or they could fill the window. */
	__u64 position;
	__u64 newest;
	struct last_snapshot snapshot;
	bool expects_snapshot;
	/* The records from dropped batches that later ones cannot do without. */
	size_t lasting_size;
	char lasting[LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
	struct playback playback;
};

int perfmirror__window_open(struct perfmirror_stream *stream, __u64 size, __u64 time,
			    struct window **window)
{
	struct window *self = calloc(1, sizeof(*self));

	*window = self;
	if (!self)
		return fail_no_memory();
	self->stream = stream;
	self->clock = clock_of(stream);
	self->size = size;
	self->time = time ?: ~0ULL;
	self->snapshot.took.first = this_moment();
	self->snapshot.took.last = self->snapshot.took.first;
	return 0;
}

static __u64 moment_in(const struct window *window, const struct kept_batch *batch,
		       const struct perf_event_header *header)
{
	struct perfmirror_stream *stream = window->stream;

	if (subtype_of(header))
		return moment_of(&batch->read, ((const struct perfmirror_synth *)header)->time);
	perfmirror__decode(&stream->decoder, &stream->events, header);
	return moment_of(&batch->read, stream->decoder.record.time);
}

static bool is_from_reader(const struct perf_event_header *header)
{
	if (subtype_of(header))
		return ((const struct perfmirror_synth *)header)->cpu == PERFMIRROR_NO_CPU;
	return header->misc & PERFMIRROR_MISC_SYNTHETIC;
}

static void begin_segment(struct window *window, struct kept_batch *batch, size_t offset)
{
	struct kept_batch *before = window->snapshot.batch ?: window->first;

	if (before != batch)
		before->next_segment = batch;
	batch->in_snapshot = true;
	window->expects_snapshot = true;
	window->snapshot = (struct last_snapshot){
		.batch = batch,
		.offset = offset,
		.took.first = moment_in(window, batch, (const void *)(batch->data + offset)),
		.is_under_way = true,
	};
}

static int measure(struct window *window, struct kept_batch *batch)
{
	const struct perf_event_header *header, *newest = NULL;
	struct last_snapshot *snapshot = &window->snapshot;
	size_t reader_size = 0;

	batch->in_snapshot = snapshot->is_under_way;
	for (size_t offset = 0; offset < batch->size; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if (!record_fits(header, batch->size - offset))
			return fail_bad_record();
		if (is_from_reader(header))
			reader_size += header->size;

		/* A LOST can be made by the reader, long after the stream has ended. */
		if (!is_from_reader(header) && header->type != PERF_RECORD_LOST) {
			newest = header;
		} else if (begins_full_snapshot(header)) {
			begin_segment(window, batch, offset);
		} else if (subtype_of(header) == PERFMIRROR_SYNTH_SNAPSHOT_END &&
			   snapshot->is_under_way) {
			window->expects_snapshot = false;
			snapshot->is_under_way = false;
			snapshot->took.last = max_u64(snapshot->took.first,
						      moment_in(window, batch, header));
		}
	}
	if (newest)
		window->newest = max_u64(window->newest, moment_in(window, batch, newest));
	batch->start = window->position;
	window->position += batch->size - (batch->in_snapshot ? reader_size : 0);
	if (batch->in_snapshot) {
		snapshot->size += reader_size;
		snapshot->end = window->position;
	}
	batch->end = window->position;
	batch->newest = window->newest;
	return 0;
}

int perfmirror__window_keep(struct window *window, const struct batch *batch)
{
	struct kept_batch *copy = malloc(sizeof(*copy) + batch->size);

	if (!copy)
		return fail_no_memory();
	*copy = (struct kept_batch){ .read = read_clock_pair(&window->clock), .size = batch->size };
	memcpy(copy->data, batch->data, batch->size);
	*(window->last ? &window->last->next : &window->first) = copy;
	window->last = copy;
	return measure(window, copy);
}

__u64 perfmirror__window_newest(const struct window *window)
{
	return window->newest;
}

__u64 perfmirror__window_last_snapshot(const struct window *window)
{
	return window->snapshot.batch ? window->snapshot.took.first : 0;
}

bool perfmirror__window_wants_snapshot(struct window *window)
{
	const struct last_snapshot *snapshot = &window->snapshot;
	const __u64 size = window->position - snapshot->end;
	__u64 pause;

	if (window->expects_snapshot)
		return false;
	pause = max_u64(window->time / SEGMENTS_IN_WINDOW,
			(snapshot->took.last - snapshot->took.first) * SNAPSHOT_PAUSE_FACTOR);
	/* A segment is no smaller than its snapshot, so that memory goes mostly to the window. */
	window->expects_snapshot = size > max_u64(window->size / SEGMENTS_IN_WINDOW,
						  snapshot->size) ||
				   window->newest > snapshot->took.last + pause;
	return window->expects_snapshot;
}

/* The position after the last batch that has nothing newer than @moment. */
static __u64 position_at(const struct window *window, __u64 moment)
{
	const struct kept_batch *batch = window->first;

	if (moment >= window->newest)
		return window->position;
	while (batch->newest <= moment)
		batch = batch->next;
	return batch->start;
}

static struct edge start_of_window(const struct window *window, __u64 end)
{
	const __u64 position = position_at(window, end);

	return (struct edge){ position - min_u64(position, window->size),
			      end - min_u64(end, window->time) };
}

static bool is_before(const struct kept_batch *batch, const struct edge *edge)
{
	return batch->end <= edge->position || batch->newest < edge->moment;
}

static void drop_first(struct window *window)
{
	struct kept_batch *batch = window->first;
	const struct perf_event_header *header;

	for (size_t offset = 0; offset < batch->size; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if ((subtype_of(header) != PERFMIRROR_SYNTH_WALL_CLOCK &&
		     subtype_of(header) != PERFMIRROR_SYNTH_PROTO_TYPE) ||
		    header->size > sizeof(window->lasting) - window->lasting_size)
			continue;
		memcpy(window->lasting + window->lasting_size, header, header->size);
		window->lasting_size += header->size;
	}
	window->first = batch->next;
	free(batch);
}

/* The second segment can take the first one's place once it is all before the window too. */
void perfmirror__window_trim(struct window *window, __u64 moment)
{
	const struct edge start = start_of_window(window, moment);
	const struct kept_batch *second;

	while (window->first && (second = window->first->next_segment) && second->next_segment &&
	       is_before(second->next_segment, &start)) {
		while (window->first != second)
			drop_first(window);
	}
}

void perfmirror__window_rewind(struct window *window, struct period ends, bool has_ended)
{
	struct playback *playback = &window->playback;

	playback->start = start_of_window(window, ends.first);
	playback->last_moment = ends.last;
	playback->lasting_due = true;
	playback->has_started = false;
	playback->next = window->first;
	playback->last = has_ended ? window->last : window->snapshot.batch;
	if (playback->last)
		playback->last_size = has_ended ? window->last->size : window->snapshot.offset;
}

/* Whether it tells of a moment, and not of something that lasts. */
static bool is_passing(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_SAMPLE || header->type == PERF_RECORD_SWITCH ||
	       header->type == PERF_RECORD_SWITCH_CPU_WIDE ||
	       header->type == PERF_RECORD_THROTTLE || header->type == PERF_RECORD_UNTHROTTLE ||
	       subtype_of(header) == PERFMIRROR_SYNTH_PROTO;
}

static bool is_wanted(const struct window *window, const struct kept_batch *batch,
		      const struct perf_event_header *header, __u64 position)
{
	const struct playback *playback = &window->playback;
	__u64 moment;

	if (!is_passing(header))
		return true;
	if (position < playback->start.position || is_before(batch, &playback->start))
		return false;
	/* Most batches lie well within the window, and need no decoding. */
	if (playback->has_started && batch->newest <= playback->last_moment)
		return true;
	moment = moment_in(window, batch, header);
	return moment >= playback->start.moment && moment <= playback->last_moment;
}

/* Copies the next batch to @to, and returns how much that was. */
static size_t play_batch(struct window *window, char *to)
{
	struct playback *playback = &window->playback;
	const struct kept_batch *batch = playback->next;
	const size_t end = batch == playback->last ? playback->last_size : batch->size;
	const struct perf_event_header *header;
	__u64 position = batch->start;
	bool wanted = true;
	size_t size = 0;

	for (size_t offset = 0; offset < end; offset += header->size) {
		header = (const void *)(batch->data + offset);
		if (!is_companion_header(header))
			wanted = is_wanted(window, batch, header, position);
		if (!batch->in_snapshot || !is_from_reader(header))
			position += header->size;
		if (!wanted)
			continue;
		memcpy(to + size, header, header->size);
		size += header->size;
	}
	playback->has_started = batch->newest >= playback->start.moment;
	playback->next = batch == playback->last ? NULL : batch->next;
	return size;
}

bool perfmirror__window_play(struct window *window, struct batch *batch)
{
	struct playback *playback = &window->playback;

	*batch = (struct batch){ .data = playback->records };
	if (playback->lasting_due) {
		playback->lasting_due = false;
		batch->size = window->lasting_size;
		memcpy(batch->data, window->lasting, batch->size);
		return true;
	}
	if (!playback->next)
		return false;
	while (playback->next && playback->next->size <= sizeof(playback->records) - batch->size)
		batch->size += play_batch(window, batch->data + batch->size);
	return true;
}

void perfmirror__window_close(struct window *window)
{
	while (window && window->first) {
		struct kept_batch *batch = window->first;

		window->first = batch->next;
		free(batch);
	}
	free(window);
}
