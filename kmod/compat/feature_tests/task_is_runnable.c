// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>

static inline bool test(struct task_struct *task)
{
	return task_is_runnable(task);
}
