/* SPDX-License-Identifier: GPL-2.0-only */
/* Where perf keeps a task's events: in one context, or in one for software and one for hardware. */
#ifndef MIRROR_PERF_CONTEXT_H
#define MIRROR_PERF_CONTEXT_H

#include <linux/perf_event.h>

/* Contexts are freed by RCU. */
#ifdef HAVE_ONE_PERF_CONTEXT
#define COMPAT_NR_PERF_CONTEXTS	     1
#define compat_perf_context(task, n) READ_ONCE((task)->perf_event_ctxp)
#else
#define COMPAT_NR_PERF_CONTEXTS	     perf_nr_task_contexts
#define compat_perf_context(task, n) READ_ONCE((task)->perf_event_ctxp[n])
#endif

#endif /* MIRROR_PERF_CONTEXT_H */
