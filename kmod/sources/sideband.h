/* SPDX-License-Identifier: GPL-2.0-only */
/* What the streams do when something happens to a task. */
#ifndef MIRROR_EVENTS_H
#define MIRROR_EVENTS_H

#include "core/watch.h"

/*
 * Preemption is off. @hook is the first that watches the current task: as in
 * perf, that task decides who gets a record, whoever the record is about.
 */
void mirror_event_mmap(struct mirror_hook *hook, struct vm_area_struct *vma);
void mirror_event_exec(struct mirror_hook *hook);
void mirror_event_comm(struct mirror_hook *hook, struct task_struct *task, bool exec);
void mirror_event_fork(struct mirror_hook *hook, struct task_struct *child);
void mirror_event_exit(struct mirror_hook *hook);
void mirror_event_switch_out(struct mirror_hook *hook, struct task_struct *prev,
			     struct task_struct *next);

/* Preemption is off. @hook is the first that watches the first task named. */
void mirror_event_switch_in(struct mirror_hook *hook, struct task_struct *next,
			    struct task_struct *prev);
void mirror_event_born_inside(struct mirror_hook *hook, struct task_struct *child);

/* Preemption is off. */
void mirror_event_new_cgroup(struct task_struct *task, struct cgroup *cgroup);

void mirror_event_watch_changed(struct mirror_stream *stream);
void mirror_event_watch_ended(struct mirror_stream *stream);

#endif /* MIRROR_EVENTS_H */
