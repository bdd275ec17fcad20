// SPDX-License-Identifier: GPL-2.0-only
#include <linux/timer.h>

static inline int test(struct timer_list *timer)
{
	return timer_delete(timer) + timer_delete_sync(timer);
}
