/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes call when a task maps, execs, forks, exits or is switched. */
#ifndef MIRROR_SIDEBAND_H
#define MIRROR_SIDEBAND_H

#include "compat/compat.h"
#include "core/watch.h"

/*
 * Preemption is off. @watch is the first watch on the current task: as in
 * perf, that task decides who gets a record, whoever the record is about.
 */
void mirror_sideband_mmap(struct mirror_watch *watch, struct vm_area_struct *vma);
void mirror_sideband_exec(struct mirror_watch *watch);
void mirror_sideband_comm(struct mirror_watch *watch, struct task_struct *task, bool exec);
void mirror_sideband_fork(struct mirror_watch *watch, struct task_struct *child);
void mirror_sideband_exit(struct mirror_watch *watch);
void mirror_sideband_late_exit(void);

/* Preemption is off. This finds the watches on both tasks. */
void mirror_sideband_switch(struct task_struct *prev, struct task_struct *next);

void mirror_sync_running_tasks(struct mirror_stream *stream);
void mirror_write_any_switch(const struct mirror_watch *watch, struct task_struct *task,
			     struct task_struct *other, u16 misc);

static __always_inline u16 mirror_switch_out_misc(struct task_struct *prev)
{
	return PERF_RECORD_MISC_SWITCH_OUT |
	       (task_is_runnable(prev) ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
}

#endif /* MIRROR_SIDEBAND_H */
