// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opens, controls and closes a live stream, and iterates over its records. */
#include <poll.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#include "live/live_stream.h"

static int open_loop(struct perfmirror_stream *stream, enum perfmirror_io kind)
{
	int err;

	if (kind != PERFMIRROR_IO_POLL && kind != PERFMIRROR_IO_NONBLOCK) {
		err = perfmirror__uring_loop_open(stream->fd, kind, &stream->loop);
		if (!err)
			return 0;
		if (kind == PERFMIRROR_IO_MULTISHOT && err == -EOPNOTSUPP)
			return fail_with(-err, "multishot reads need Linux 6.7 or later");
		if (kind != PERFMIRROR_IO_AUTO)
			return fail_with_errno(-err, "cannot use io_uring");
		stream->uring_error = -err;
	}
	err = perfmirror__poll_loop_open(stream->fd, kind, &stream->loop);
	return err ? fail_with_errno(-err, "cannot prepare to read the stream") : 0;
}

int perfmirror_stream_open(const struct perfmirror_stream_opts *opts,
			   struct perfmirror_stream **stream)
{
	struct perfmirror_stream_opts settings;
	struct perfmirror_stream *self;
	int err;

	*stream = NULL;
	err = perfmirror__copy_stream_opts(&settings, opts);
	if (err)
		return err;

	self = calloc(1, sizeof(*self));
	if (!self)
		return fail_no_memory();
	self->flags = settings.flags;
	self->time_offset = settings.time_offset;
	perfmirror__read_boot_id(self->decoder.boot_id);
	err = perfmirror__stream_configure(self, &settings);
	if (!err)
		err = open_loop(self, settings.io);
	if (err) {
		perfmirror_stream_close(self);
		return err;
	}
	*stream = self;
	return 0;
}

void perfmirror_stream_close(struct perfmirror_stream *stream)
{
	if (!stream)
		return;
	if (stream->loop)
		stream->loop->ops->close(stream->loop);
	if (stream->fd >= 0)
		close(stream->fd);
	perfmirror__events_free(&stream->events);
	free(stream);
}

enum perfmirror_io perfmirror_stream_io(const struct perfmirror_stream *stream, int *uring_error)
{
	if (uring_error)
		*uring_error = stream->uring_error;
	return stream->loop->kind;
}

const struct perfmirror_event *perfmirror_stream_event(const struct perfmirror_stream *stream,
						       size_t index)
{
	return perfmirror__events_at(&stream->events, index);
}

static int control(const struct perfmirror_stream *stream, unsigned long request, void *argument,
		   const char *verb)
{
	const int err = perfmirror__device_ioctl(stream, request, (uintptr_t)argument);

	if (err == -ESHUTDOWN)
		return fail_with(-err, "cannot %s a stream that was stopped", verb);
	if (err == -ENOSPC)
		return fail_with(-err, "the PMU has too few free counters for a group of events");
	return err ? fail_with_errno(-err, "cannot %s the stream", verb) : 0;
}

int perfmirror_stream_enable(struct perfmirror_stream *stream)
{
	return control(stream, PERFMIRROR_IOC_ENABLE, NULL, "enable");
}

int perfmirror_stream_disable(struct perfmirror_stream *stream)
{
	return control(stream, PERFMIRROR_IOC_DISABLE, NULL, "disable");
}

int perfmirror_stream_pause_samples(struct perfmirror_stream *stream, bool paused)
{
	const int err = perfmirror__device_ioctl(stream, PERFMIRROR_IOC_PAUSE_SAMPLES, paused);

	return err ? fail_with_errno(-err, "cannot %s the samples", paused ? "pause" : "resume") :
		     0;
}

int perfmirror_stream_snapshot(struct perfmirror_stream *stream)
{
	if (!(stream->flags & PERFMIRROR_F_SNAPSHOT))
		return fail_with(EOPNOTSUPP, "the stream was opened without PERFMIRROR_F_SNAPSHOT");
	return control(stream, PERFMIRROR_IOC_SNAPSHOT, NULL, "snapshot");
}

int perfmirror_stream_stats(const struct perfmirror_stream *stream, struct perfmirror_stats *stats)
{
	return control(stream, PERFMIRROR_IOC_STATS, stats, "get the counts of");
}

int perfmirror_stream_event_stats(const struct perfmirror_stream *stream,
				  struct perfmirror_event_stats *stats)
{
	if (!stats->event || stats->event >= stream->events.count)
		return fail_with(ENOENT, "the stream samples no event %u", stats->event);
	return control(stream, PERFMIRROR_IOC_EVENT_STATS, stats, "get an event's counts from");
}

static bool has_ended(const struct perfmirror_stream *stream)
{
	struct pollfd device = { .fd = stream->fd };
	const int saved_errno = errno;

	poll(&device, 1, 0);
	errno = saved_errno;
	return device.revents & POLLHUP;
}

int perfmirror_stream_stop(struct perfmirror_stream *stream, unsigned int flags)
{
	if (!stream->stopped_at && !has_ended(stream))
		stream->stopped_at = perfmirror__now(CLOCK_MONOTONIC);
	return perfmirror__device_ioctl(stream, PERFMIRROR_IOC_STOP, flags);
}

int perfmirror_stream_watch(struct perfmirror_stream *stream, int fd)
{
	if (fd < 0)
		return fail_with(EBADF, "cannot watch descriptor %d", fd);
	if (stream->loop->nr_wake_fds == LOOP_MAX_WAKE_FDS)
		return fail_with(ENOSPC, "a stream can watch only %d descriptors",
				 LOOP_MAX_WAKE_FDS);
	stream->loop->ops->add_wake_fd(stream->loop, fd);
	return 0;
}

int perfmirror_stream_woken_by(const struct perfmirror_stream *stream)
{
	return stream->loop->woken_by;
}

int perfmirror__stream_next_batch(struct perfmirror_stream *stream, struct batch *batch)
{
	const int step = stream->loop->ops->next(stream->loop, batch);

	return step < 0 ? fail_with_errno(-step, "cannot read the stream") : step;
}

/* Decodes the record just before the unread ones. A read never parts it from its companion. */
static enum decode_result decode_with_companion(struct perfmirror_stream *stream,
						const struct perf_event_header *header)
{
	enum decode_result result = perfmirror__decode(&stream->decoder, &stream->events, header);
	struct batch *unread = &stream->unread;
	const struct perfmirror_synth *next = (void *)unread->data;

	if (result != DECODE_OK || !may_have_companion(&stream->decoder, header) ||
	    unread->size < sizeof(*next) || !record_fits(&next->header, unread->size) ||
	    !perfmirror__is_companion_of(next, &stream->decoder.record))
		return result;
	unread->data += next->header.size;
	unread->size -= next->header.size;
	result = perfmirror__join_companion(&stream->decoder, next);
	stream->skipped += result == DECODE_UNKNOWN;
	return result == DECODE_MALFORMED ? result : DECODE_OK;
}

/* Returns PERFMIRROR_STEP_IDLE at the end of each batch too. */
static int next_in_batch(struct perfmirror_stream *stream, const struct perfmirror_record **record)
{
	struct batch *unread = &stream->unread;

	if (!unread->data) {
		struct batch batch;
		const int step = perfmirror__stream_next_batch(stream, &batch);

		if (step != PERFMIRROR_STEP_RECORD)
			return step;
		*unread = batch;
	}
	while (unread->size) {
		const struct perf_event_header *header = (void *)unread->data;

		if (!record_fits(header, unread->size))
			return fail_bad_record();
		unread->data += header->size;
		unread->size -= header->size;
		switch (decode_with_companion(stream, header)) {
		case DECODE_OK:
			*record = &stream->decoder.record;
			return PERFMIRROR_STEP_RECORD;
		case DECODE_UNKNOWN:
			stream->skipped++;
			break;
		case DECODE_MALFORMED:
			return fail_bad_record();
		}
	}
	unread->data = NULL;
	return PERFMIRROR_STEP_IDLE;
}

int perfmirror_stream_next(struct perfmirror_stream *stream,
			   const struct perfmirror_record **record)
{
	const bool had_batch = stream->unread.data;
	const int step = next_in_batch(stream, record);

	if (step == PERFMIRROR_STEP_IDLE && had_batch &&
	    stream->loop->kind == PERFMIRROR_IO_NONBLOCK)
		return next_in_batch(stream, record);
	return step;
}

int perfmirror_stream_fd(const struct perfmirror_stream *stream)
{
	if (stream->loop->kind != PERFMIRROR_IO_NONBLOCK)
		return fail_with(EINVAL, "the stream was opened without PERFMIRROR_IO_NONBLOCK");
	return stream->fd;
}

__u64 perfmirror_stream_skipped(const struct perfmirror_stream *stream)
{
	return stream->skipped;
}
