// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

static inline u64 test(const struct perf_event_context *context)
{
	return context->time.offset;
}
