// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>

static inline struct perf_event_context *test(const struct task_struct *task)
{
	return task->perf_event_ctxp;
}
