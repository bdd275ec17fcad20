/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the thread whose EXIT is the last of its process. signal->live cannot
 * tell: it falls before perf's exit function runs, so several threads can see 0.
 */
#ifndef MIRROR_PROCESS_END_H
#define MIRROR_PROCESS_END_H

#include "record/writer.h"

void mirror_process_end_init(void);

/* Hold this from before the current task's watch is removed until after its EXIT. */
raw_spinlock_t *mirror_process_end_lock(void);
void mirror_process_end_note_start(const struct mirror_watch *watch, struct task_struct *task);
void mirror_process_end_note_exit(struct mirror_writer *writer, const struct mirror_watch *watch);

#endif /* MIRROR_PROCESS_END_H */
