/* SPDX-License-Identifier: GPL-2.0-only */
/* UNWATCHED records, which say that a task goes on without being recorded. */
#ifndef MIRROR_UNWATCHED_H
#define MIRROR_UNWATCHED_H

#include "record/writer.h"

void mirror_write_unwatched(struct mirror_writer *writer, struct mirror_pids task,
			    enum perfmirror_unwatched_reason reason);

/*
 * For a watch that another task ends: end it between these two. The record then
 * comes before the first change that is missed, and after every snapshot record
 * that took the task for watched. Preemption is off in between.
 */
void mirror_unwatch_begin(struct mirror_writer *writer, struct mirror_stream *stream,
			  const struct task_struct *task, enum perfmirror_unwatched_reason reason);
void mirror_unwatch_end(struct mirror_writer *writer);

#endif /* MIRROR_UNWATCHED_H */
