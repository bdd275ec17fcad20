// SPDX-License-Identifier: GPL-2.0-only
/* The function was exported when it stopped being inline. Until then, this defines it twice. */
#include <linux/perf_event.h>

int perf_allow_cpu(void)
{
	return 0;
}
