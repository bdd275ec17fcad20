// SPDX-License-Identifier: GPL-2.0-only
/*
 * ITRACE_START as the patch that once added it: it names the task that is running when
 * an event is first scheduled in on a CPU. It equals the real record.
 */
#include <linux/perfmirror_probe.h>

struct itrace_start_event {
	u32 pid, tid;
};

PERFMIRROR_RAW(itrace_start, .number = PERF_RECORD_ITRACE_START, .replace = true);

PERFMIRROR_AT(itrace_start, SCHED_IN)
{
	const struct itrace_start_event event = {
		.pid = perfmirror_pid(out, subject->task),
		.tid = perfmirror_tid(out, subject->task),
	};
	u64 *started = perfmirror_state(out);

	/* An interrupt can get here too. */
	if (!*started && !xchg(started, 1))
		perfmirror_write_raw(out, 0, &event, sizeof(event));
}
module_perfmirror_type(itrace_start_type);

MODULE_DESCRIPTION("PERF_RECORD_ITRACE_START as a raw prototype");
MODULE_LICENSE("GPL");
