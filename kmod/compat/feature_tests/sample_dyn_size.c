// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

static inline u64 test(const struct perf_sample_data *data)
{
	return data->dyn_size;
}
