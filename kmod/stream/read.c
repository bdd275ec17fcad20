// SPDX-License-Identifier: GPL-2.0-only
/* read() and poll(): copies batch after batch to user space, and drives the snapshots. */
#include <linux/percpu.h>

#include "core/batch.h"
#include "core/wakeup.h"
#include "record/writer.h"
#include "sources/wall_clock.h"
#include "stream/read.h"
#include "stream/snapshot.h"

/* Stages LOST records for rings that have had no record since. False if the stage is full. */
static bool stage_trailing_losses(struct mirror_stream *stream)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		if (!mirror_stage_has_room(stream))
			return false;
		mirror_stage_lost(per_cpu_ptr(stream->cpus, nr));
	}
	return true;
}

/*
 * A record newer than the horizon stays in its ring. Its writer may have asked
 * for a wake-up just before the batch began, which cleared it. So ask again.
 */
static void wake_for_unread_records(struct mirror_stream *stream)
{
	const bool ended = mirror_stream_ended(stream);
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);
		const unsigned long fill = mirror_ring_fill(&cpu->ring);
		const bool left_over = cpu->ring.tail != cpu->scanned_head;

		if (atomic_long_read(&cpu->unreported) || (fill && ended) ||
		    (left_over && fill >= stream->settings.watermark))
			mirror_wakeup_request(stream, MIRROR_URGENCY_NOW);
		else if (left_over)
			mirror_wakeup_request(stream, MIRROR_URGENCY_SOON);
	}
}

static int copy_stage(struct mirror_stream *stream, struct iov_iter *to)
{
	struct mirror_stage *stage = &stream->stage;
	size_t size = stage->end - stage->start;
	int err;

	if (!size)
		return 0;

	err = mirror_merge_copy_flat(&stream->merge, stage->data + stage->start, &size, to);
	stage->start += size;
	if (!err) {
		stage->start = 0;
		stage->end = 0;
	}
	return err;
}

/* Returns 0 when nothing more is due, else why it stopped. */
static int copy_batches(struct mirror_stream *stream, struct iov_iter *to, bool force_batch)
{
	int err;

	for (;;) {
		err = mirror_merge_copy(&stream->merge, to) ?: copy_stage(stream, to);
		if (err)
			return err;
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();

		if (stream->batch_open) {
			stream->batch_open = !stage_trailing_losses(stream);
			if (!stream->batch_open)
				wake_for_unread_records(stream);
		} else if (mirror_wall_clock_restage(stream) ||
			   (stream->snapshot && mirror_snapshot_step(stream->snapshot))) {
			continue;
		} else if (force_batch || READ_ONCE(stream->ready)) {
			force_batch = false;
			mirror_batch_begin(stream);
		} else {
			WRITE_ONCE(stream->unread, false);
			return 0;
		}
	}
}

/* Whether read() would give 0 once the rings are empty. */
static bool at_end_of_file(const struct mirror_stream *stream)
{
	return mirror_stream_ended(stream) &&
	       !(stream->snapshot && mirror_snapshot_stalled(stream->snapshot));
}

static bool is_readable(const struct mirror_stream *stream)
{
	/* Pairs with the release in mirror_batch_begin(). */
	return smp_load_acquire(&stream->ready) || READ_ONCE(stream->unread) ||
	       at_end_of_file(stream);
}

static ssize_t read_once(struct mirror_stream *stream, struct iov_iter *to, bool force_batch)
{
	const size_t room = iov_iter_count(to);
	bool ended;
	int err;

	/* Only a second reader waits here, and never while the first waits for records. */
	if (mutex_lock_killable(&stream->read_lock))
		return -EINTR;

	/* Before the scan, which then finds the last record. */
	ended = mirror_stream_ended(stream);
	err = copy_batches(stream, to, force_batch || ended);
	if (!err && !(ended && at_end_of_file(stream)))
		err = -EAGAIN;
	mutex_unlock(&stream->read_lock);

	return room - iov_iter_count(to) ?: err;
}

ssize_t mirror_read(struct mirror_stream *stream, struct iov_iter *to, enum mirror_read_mode mode)
{
	ssize_t ret;

	if (!iov_iter_count(to))
		return 0;

	for (;;) {
		ret = read_once(stream, to, mode == MIRROR_READ_NOW);
		if (ret != -EAGAIN || mode != MIRROR_READ_WAIT)
			return ret;
		ret = wait_event_interruptible(*stream->readers, is_readable(stream));
		if (ret)
			return ret;
	}
}

__poll_t mirror_read_poll(struct mirror_stream *stream)
{
	if (!is_readable(stream))
		return 0;
	return EPOLLIN | EPOLLRDNORM | (at_end_of_file(stream) ? EPOLLHUP : 0);
}
