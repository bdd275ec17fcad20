/* SPDX-License-Identifier: GPL-2.0-only */
/* For exact maps: tells which other tasks can change a process's address space. */
#ifndef MIRROR_SNAPSHOT_MM_USERS_H
#define MIRROR_SNAPSHOT_MM_USERS_H

#include "record/writer.h"

void mirror_stage_mm_users(struct mirror_writer *writer, struct task_struct *task);

#endif /* MIRROR_SNAPSHOT_MM_USERS_H */
