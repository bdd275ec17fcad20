// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/sched.h>

static inline int test(const struct task_struct *task)
{
	return task->on_rq;
}
