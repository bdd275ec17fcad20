/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the thread whose EXIT is its process's last. The kernel counts threads
 * out before perf sees them, so several can find that none is left alive.
 */
#ifndef MIRROR_PROCESS_END_H
#define MIRROR_PROCESS_END_H

#include "record/writer.h"

void mirror_process_end_init(void);

/* Hold this from before the current task's hook is removed until after its EXIT. */
spinlock_t *mirror_process_end_lock(void);
void mirror_process_end_note_start(const struct mirror_hook *hook, struct task_struct *task);
void mirror_process_end_note_exit(struct mirror_writer *writer, const struct mirror_hook *hook);

#endif /* MIRROR_PROCESS_END_H */
