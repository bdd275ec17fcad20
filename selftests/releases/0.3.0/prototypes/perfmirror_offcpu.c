// SPDX-License-Identifier: GPL-2.0-only
/* At each wake-up, a sample of where the task had blocked. Its period is the time since then. */
#include <linux/perfmirror_patch.h>
#include <trace/events/sched.h>

struct blocked {
	u64 since, nr_ips, ips[64];
};

PERFMIRROR_PROBE(blocks);
PERFMIRROR_TRACEPOINT(blocks, sched_switch, bool, preempt, struct task_struct *, prev,
		      struct task_struct *, next, unsigned int, state)
{
	struct blocked *b = perfmirror_task_state(out, prev);

	if (b)
		b->since = state && !preempt ? ktime_get_mono_fast_ns() : 0;
	if (b && b->since)
		b->nr_ips = perfmirror_callchain(out, b->ips, 64, PERFMIRROR_CHAIN_BOTH);
}

PERFMIRROR_PROBE(wakes);
PERFMIRROR_TRACEPOINT_FOR(wakes, sched_wakeup, task, struct task_struct *, task)
{
	const struct blocked *b = perfmirror_task_state(out, task);
	struct perfmirror_sample sample;

	/* A task that is woken before it has left its CPU was never off it. */
	if (!b || !b->since || task->on_cpu)
		return;
	sample = (struct perfmirror_sample){ .ips = b->ips, .nr_ips = b->nr_ips };
	sample.period = ktime_get_mono_fast_ns() - b->since;
	perfmirror_sample(out, &sample, perfmirror_is_clock);
}
module_perfmirror_patch(offcpu, PERFMIRROR_TYPES(&blocks_type, &wakes_type),
			.task_state_size = sizeof(struct blocked));

MODULE_DESCRIPTION("Off-CPU samples");
MODULE_LICENSE("GPL");
