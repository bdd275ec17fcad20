// SPDX-License-Identifier: GPL-2.0-only
/*
 * A PMU with two counters on each CPU, for a machine that has none. It takes the
 * generic hardware events, counts nanoseconds for each, and never overflows. As
 * on a hybrid machine, CPU 0 lacks bus-cycles. No CPU has ref-cycles.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#define NR_COUNTERS 2

static DEFINE_PER_CPU(unsigned int, nr_used);

static bool for_tasks = true;
module_param(for_tasks, bool, 0444);
MODULE_PARM_DESC(for_tasks, "Count for tasks too. Without, the kernel takes it for real hardware");

static int get_in_use(char *buffer, const struct kernel_param *param)
{
	unsigned int cpu, total = 0;

	for_each_possible_cpu(cpu)
		total += READ_ONCE(per_cpu(nr_used, cpu));
	return sysfs_emit(buffer, "%u\n", total);
}

static const struct kernel_param_ops in_use_ops = { .get = get_in_use };
module_param_cb(in_use, &in_use_ops, NULL, 0444);
MODULE_PARM_DESC(in_use, "Counters that are taken, on all CPUs together");

static int counters_event_init(struct perf_event *event)
{
	const u64 config = event->attr.config;

	if (event->attr.type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	if (config == PERF_COUNT_HW_REF_CPU_CYCLES ||
	    (config == PERF_COUNT_HW_BUS_CYCLES && !event->cpu))
		return -ENOENT;
	return 0;
}

static void counters_read(struct perf_event *event)
{
	const u64 now = local_clock();

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void counters_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, local_clock());
}

static void counters_stop(struct perf_event *event, int flags)
{
	counters_read(event);
}

static int counters_add(struct perf_event *event, int flags)
{
	if (this_cpu_read(nr_used) == NR_COUNTERS)
		return -EAGAIN;
	(*this_cpu_ptr(&nr_used))++;
	counters_start(event, flags);
	return 0;
}

static void counters_del(struct perf_event *event, int flags)
{
	counters_stop(event, flags);
	(*this_cpu_ptr(&nr_used))--;
}

static struct pmu counters_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE,
	.event_init = counters_event_init,
	.add = counters_add,
	.del = counters_del,
	.start = counters_start,
	.stop = counters_stop,
	.read = counters_read,
};

static int __init counters_init(void)
{
	/* Linux 6.1 gives the hardware context to one PMU only, and never takes it back. */
	counters_pmu.task_ctx_nr = for_tasks ? perf_sw_context : perf_invalid_context;
	return perf_pmu_register(&counters_pmu, "perfmirror_counters", -1);
}
module_init(counters_init);

static void __exit counters_exit(void)
{
	perf_pmu_unregister(&counters_pmu);
}
module_exit(counters_exit);

MODULE_DESCRIPTION("Test-only PMU with few counters and two types of core");
MODULE_LICENSE("GPL");
