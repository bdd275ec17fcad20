// SPDX-License-Identifier: GPL-2.0-only
#include "sample_storm.h"

#include <linux/hw_breakpoint.h>

#include "system.h"

/* One under the runqueue's lock, one that fires for another task, and one within our probes. */
static const char *const tracepoints[] = { "sched/sched_switch", "sched/sched_waking",
					   "timer/hrtimer_start" };

#define NR_TRACEPOINTS (sizeof(tracepoints) / sizeof(*tracepoints))

static __u64 tracepoint_id(size_t index)
{
	return read_number(format("/sys/kernel/tracing/events/%s/id", tracepoints[index]));
}

static void choose_leader(struct perf_event_attr *attr, uint64_t *seed, const long *word)
{
	attr->sample_period = 1 + random_below(seed, 50);
	switch (random_below(seed, 4)) {
	case 0:
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		attr->sample_period = SEC / 50;
		break;
	case 1:
		attr->config = PERF_COUNT_SW_PAGE_FAULTS;
		break;
	case 2:
		attr->type = PERF_TYPE_TRACEPOINT;
		attr->config = tracepoint_id(random_below(seed, NR_TRACEPOINTS));
		attr->sample_type |= PERF_SAMPLE_RAW;
		break;
	default:
		attr->type = PERF_TYPE_BREAKPOINT;
		attr->config = 0;
		attr->bp_type = HW_BREAKPOINT_W;
		attr->bp_addr = (uintptr_t)word;
		attr->bp_len = sizeof(*word);
	}
}

/* A group of two, which a clock or the page faults are the member of. */
int sample_storm_configure(struct stream *stream, struct perfmirror_config config, uint64_t *seed,
			   const long *word)
{
	const struct perf_event_attr attr = stream->log.attr;
	struct perf_event_attr group[2];
	const struct perfmirror_config_event events[] = {
		{ .attr = (uintptr_t)&group[0] },
		{ .attr = (uintptr_t)&group[1], .flags = PERFMIRROR_EVENT_F_MEMBER },
	};
	int err;

	group[0] = ATTR(.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	group[0].clockid = attr.clockid;
	group[0].sample_type = attr.sample_type | PERF_SAMPLE_READ |
			       (random_below(seed, 2) ? PERF_SAMPLE_CALLCHAIN : 0);
	group[1] = group[0];
	group[1].config = random_below(seed, 2) ? PERF_COUNT_SW_CPU_CLOCK :
						  PERF_COUNT_SW_PAGE_FAULTS;
	choose_leader(&group[0], seed, word);
	/* The smallest ring has room for this much. */
	if (!random_below(seed, 3)) {
		group[0].sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER |
					PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR;
		stream->log.attr.sample_type |= PERF_SAMPLE_ADDR;
		group[0].sample_regs_user = 0xfff;
		group[0].sample_regs_intr = 0xfff;
		group[0].sample_stack_user = 8 * random_below(seed, 256);
	}

	config.events = (uintptr_t)events;
	config.nr_events = 2;
	err = try_configure(stream->fd, attr, config);
	if (err != ENOSPC || group[0].type != PERF_TYPE_BREAKPOINT)
		return err;
	/* Other streams have all the slots. */
	config.events = 0;
	config.nr_events = 0;
	stream->log.attr = attr;
	return try_configure(stream->fd, attr, config);
}

void sample_storm_hold_events(void)
{
	struct perf_event_attr attr = BARE_ATTR(.disabled = 1);

	for (attr.config = 0; attr.config <= PERF_COUNT_SW_DUMMY; attr.config++)
		must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
	attr.type = PERF_TYPE_TRACEPOINT;
	for (size_t i = 0; i < NR_TRACEPOINTS; i++) {
		attr.config = tracepoint_id(i);
		must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
	}
}
