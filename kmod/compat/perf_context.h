/* SPDX-License-Identifier: GPL-2.0-only */
/* Where perf keeps a task's events: in one context, or in one for software and one for hardware. */
#ifndef MIRROR_PERF_CONTEXT_H
#define MIRROR_PERF_CONTEXT_H

#include <linux/perf_event.h>

#ifdef HAVE_ONE_PERF_CONTEXT
#define COMPAT_NR_PERF_CONTEXTS 1
#else
#define COMPAT_NR_PERF_CONTEXTS perf_nr_task_contexts
#endif

/* Needs RCU. May be NULL. */
static inline struct perf_event_context *compat_perf_context(const struct task_struct *task, int n)
{
#ifdef HAVE_ONE_PERF_CONTEXT
	return READ_ONCE(task->perf_event_ctxp);
#else
	return READ_ONCE(task->perf_event_ctxp[n]);
#endif
}

#endif /* MIRROR_PERF_CONTEXT_H */
