// SPDX-License-Identifier: GPL-2.0-only
/* Debian and others patch this in. */
#include <linux/perf_event.h>

static inline bool test(void)
{
	return perf_paranoid_any();
}
