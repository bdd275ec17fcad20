// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/user.h>

static inline atomic_long_t *test(struct user_struct *user)
{
	return &user->perf_mlock;
}
