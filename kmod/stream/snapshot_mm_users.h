/* SPDX-License-Identifier: GPL-2.0-only */
/* For exact maps: tells which other tasks can change a process's address space. */
#ifndef MIRROR_SNAPSHOT_MM_USERS_H
#define MIRROR_SNAPSHOT_MM_USERS_H

#include "record/writer.h"

/*
 * Finding who shares an address space means looking at the machine's threads.
 * One snapshot may look at this many, or else its time could be quadratic.
 */
#define MIRROR_MM_USERS_BUDGET (16L << 20)

/* These need RCU. @task is a watched thread of the process that @writer writes for. */
bool mirror_mm_may_be_shared(struct task_struct *task);
void mirror_stage_mm_users(struct mirror_writer *writer, struct task_struct *task, bool shared,
			   long *budget);

#endif /* MIRROR_SNAPSHOT_MM_USERS_H */
