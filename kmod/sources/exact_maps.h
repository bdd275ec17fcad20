/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The changes to an address space that perf does not report. Each is seen while
 * its mmap lock is held, so threads' records come in the order of their effects.
 */
#ifndef MIRROR_EXACT_MAPS_H
#define MIRROR_EXACT_MAPS_H

#include "compat/mm_calls.h"
#include "record/writer.h"

/* Preemption is off, and @watch is the first watch on the current task. */
void mirror_exact_unmap(struct mirror_watch *watch, const struct compat_unmap *unmap);
void mirror_exact_move(struct mirror_watch *watch, const struct compat_move *move);
void mirror_exact_pages_added(struct mirror_watch *watch, struct mm_struct *mm, long nr_pages);
void mirror_exact_copy(struct mirror_watch *watch, struct mm_struct *mm);

bool mirror_exact_fork(struct mirror_writer *writer, struct task_struct *child);
void mirror_exact_forget_copies(struct mirror_stream *stream, struct task_struct *leader);
void mirror_exact_write_sharing(struct mirror_writer *writer, struct mirror_pids process,
				struct mirror_pids owner);

#endif /* MIRROR_EXACT_MAPS_H */
