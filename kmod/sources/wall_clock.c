// SPDX-License-Identifier: GPL-2.0-only
/* Writes a WALL_CLOCK record at the start, and whenever the time of day is set. */
#include <linux/ktime.h>
#include <linux/rculist.h>
#include <linux/spinlock.h>

#include "core/batch.h"
#include "record/record.h"
#include "sources/wall_clock.h"

/* Guards changes to @subscribers, which is read under RCU. */
static DEFINE_SPINLOCK(subscribers_lock);
static LIST_HEAD(subscribers);

static struct perfmirror_wall_clock pair_clocks(const struct mirror_settings *settings)
{
	struct perfmirror_wall_clock pair = {
		.clockid = settings->attr.use_clockid ? settings->attr.clockid : -1,
	};
	unsigned long flags;

	local_irq_save(flags);
	pair.clock_ns = mirror_shown_time(settings, settings->order_clock());
	pair.wall_ns = ktime_get_real_ns();
	local_irq_restore(flags);
	return pair;
}

static void stage_wall_clock(struct mirror_stream *stream)
{
	const struct perfmirror_wall_clock pair = pair_clocks(&stream->settings);
	struct mirror_writer writer;

	mirror_writer_open_staged(&writer, stream, MIRROR_NO_TASK);
	mirror_write_synth(&writer, PERFMIRROR_SYNTH_WALL_CLOCK, &pair, sizeof(pair));
}

/* Makes the first record of a stream that has no reader and no watch yet. */
void mirror_wall_clock_begin(struct mirror_stream *stream)
{
	mutex_lock(&stream->read_lock);
	/* Before the subscription, so that no record of a step can come first. */
	mirror_batch_begin(stream);
	spin_lock(&subscribers_lock);
	list_add_rcu(&stream->wall_clock_node, &subscribers);
	spin_unlock(&subscribers_lock);
	stage_wall_clock(stream);
	mutex_unlock(&stream->read_lock);
}

/* The stream can be written to for one more grace period. */
void mirror_wall_clock_end(struct mirror_stream *stream)
{
	spin_lock(&subscribers_lock);
	list_del_rcu(&stream->wall_clock_node);
	spin_unlock(&subscribers_lock);
}

/* Preemption is off. */
void mirror_wall_clock_was_set(void)
{
	struct perfmirror_wall_clock pair;
	struct mirror_stream *stream;
	struct mirror_writer writer;

	list_for_each_entry_rcu(stream, &subscribers, wall_clock_node) {
		if (mirror_stream_stopping(stream) || mirror_stream_ended(stream))
			continue;

		pair = pair_clocks(&stream->settings);
		mirror_writer_open_taskless(&writer, stream);
		if (!mirror_write_synth(&writer, PERFMIRROR_SYNTH_WALL_CLOCK, &pair, sizeof(pair)))
			WRITE_ONCE(stream->wall_clock_lost, true);
		mirror_writer_close(&writer);
	}
}

/* Replaces a lost WALL_CLOCK, as every later date depends on it. Returns whether it did. */
bool mirror_wall_clock_restage(struct mirror_stream *stream)
{
	if (!READ_ONCE(stream->wall_clock_lost))
		return false;

	WRITE_ONCE(stream->wall_clock_lost, false);
	mirror_batch_begin(stream);
	stage_wall_clock(stream);
	return true;
}
