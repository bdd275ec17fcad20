/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes call when tasks enter or leave a scope. Preemption is off. */
#ifndef MIRROR_SCOPE_H
#define MIRROR_SCOPE_H

#include "core/watch.h"

/* @watch is the first watch on @child. */
void mirror_scope_fork(struct mirror_watch *watch, struct task_struct *child);

/* cgroup_mutex is held. */
void mirror_scope_before_move(struct cgroup *to, struct task_struct *task, bool whole_process);
void mirror_scope_after_move(struct cgroup *to, struct task_struct *task, bool whole_process);
void mirror_scope_cgroup_removed(struct cgroup *cgroup);

/* HOOK calls this one too, with preemption on. */
void mirror_scope_tell_removal(struct mirror_stream *stream);

#endif /* MIRROR_SCOPE_H */
