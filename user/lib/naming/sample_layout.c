// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Works out where the fields of a sample are, from the events' sample_type. */
#include "naming/sample_layout.h"

static unsigned int word_after(__u64 sample_type, __u64 fields)
{
	return 1 + __builtin_popcountll(sample_type & fields);
}

struct sample_layout perfmirror__sample_layout(const struct event_table *events)
{
	const __u64 before_pid = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP;
	const __u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	const __u64 before_cpu = before_pid | needed | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				 PERF_SAMPLE_STREAM_ID;
	__u64 type = 0;

	for (size_t i = 0; i < events->count; i++) {
		const struct perf_event_attr *attr = perfmirror__events_at(events, i)->attr;
		const __u64 own = attr->sample_type & (before_cpu | PERF_SAMPLE_CPU);

		/* The dummy event and a group's members have no samples. */
		if (!attr->sample_period || is_dummy_attr(attr))
			continue;
		if (type && own != type)
			return (struct sample_layout){};
		type = own;
	}
	if ((type & needed) != needed)
		return (struct sample_layout){};
	return (struct sample_layout){
		.pid = word_after(type, before_pid),
		.time = word_after(type, before_pid | PERF_SAMPLE_TID),
		.cpu = type & PERF_SAMPLE_CPU ? word_after(type, before_cpu) : 0,
	};
}
