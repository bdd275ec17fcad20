/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options that apply to all events, and the attrs that they give. */
#ifndef CLI_SAMPLING_H
#define CLI_SAMPLING_H

#include "events/listed_event.h"

/* 0 means not given. */
struct sampling {
	__u64 frequency;
	__u64 period;
	bool wants_highest_frequency;
	struct call_graph call_graph;
	bool addresses;
	/* What has served each access, such as a cache. */
	bool data_sources;
	__u64 user_registers, interrupted_registers;
	/* The options of these names. */
	bool raw_samples, with_period, no_period, all_user, all_kernel, user_callchains,
		kernel_callchains;
	/* The machine cannot count cycles. */
	bool clock_for_cycles;
};

/* @text is NULL for all. Returns NULL, or what is wrong with it. */
const char *parse_registers(const char *text, __u64 *registers);
/* Makes @item->event ready for a stream with the attr @stream. */
void finish_event(struct listed_event *item, const struct sampling *sampling,
		  const struct perf_event_attr *stream);

static inline bool is_cycles(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

#endif /* CLI_SAMPLING_H */
