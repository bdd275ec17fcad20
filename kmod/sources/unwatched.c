// SPDX-License-Identifier: GPL-2.0-only
/* Writes and counts UNWATCHED records. */
#include "core/damage.h"
#include "record/record.h"
#include "sources/unwatched.h"

/* The other reasons are the caller's own doing, or matter only to a replay. */
static bool is_news_to_every_stream(enum perfmirror_unwatched_reason reason)
{
	return reason == PERFMIRROR_UNWATCHED_EXEC || reason == PERFMIRROR_UNWATCHED_LEFT_CGROUP ||
	       reason == PERFMIRROR_UNWATCHED_CGROUP_REMOVED;
}

void mirror_write_unwatched(struct mirror_writer *writer, struct mirror_pids task,
			    enum perfmirror_unwatched_reason reason)
{
	const struct perfmirror_unwatched payload = { .reason = reason };
	const struct mirror_pids writing_task = writer->pids;
	struct mirror_stream *stream = writer->stream;

	if (!mirror_is_exact(stream) && !is_news_to_every_stream(reason))
		return;
	atomic_long_inc(&stream->unwatched[reason]);
	/* A replay cannot do without the record, so exact maps have it in any case. */
	if (!(stream->settings.flags & (PERFMIRROR_F_NOTICES | PERFMIRROR_F_EXACT_MAPS)))
		return;

	writer->pids = task;
	writer->urgency = max_t(enum mirror_urgency, writer->urgency, MIRROR_URGENCY_SOON);
	if (!mirror_write_synth(writer, PERFMIRROR_SYNTH_UNWATCHED, &payload, sizeof(payload))) {
		mirror_damage_keep_end(stream, &(struct mirror_lost_end){
						       .task = task,
						       .unwatched_reason = reason,
					       });
		/* Children that it forks before the healing are wrong too. */
		if (mirror_is_exact(stream))
			mirror_damage_process(stream, task.pid);
	}
	writer->pids = writing_task;
}

/* @task is NULL if all the stream's watches end. */
void mirror_unwatch_begin(struct mirror_writer *writer, struct mirror_stream *stream,
			  const struct task_struct *task, enum perfmirror_unwatched_reason reason)
{
	preempt_disable();
	mirror_writer_open_taskless(writer, stream);
	writer->urgency = MIRROR_URGENCY_NONE;
	if (!mirror_stream_stopping(stream) && !mirror_stream_ended(stream))
		mirror_write_unwatched(writer,
				       task ? mirror_task_pids(stream, task) : MIRROR_NO_TASK,
				       reason);
}

void mirror_unwatch_end(struct mirror_writer *writer)
{
	mirror_writer_close(writer);
	preempt_enable();
}
