// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace PMU that traces nothing. Its events make the real kernel write
 * ITRACE_START on a machine without trace hardware.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

static int test_pmu_event_init(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static void test_pmu_start(struct perf_event *event, int flags)
{
	/* Until this is set, each sched-in writes the record again. */
	event->attach_state |= PERF_ATTACH_ITRACE;
}

static int test_pmu_add(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_START)
		test_pmu_start(event, flags);
	return 0;
}

static void test_pmu_stop(struct perf_event *event, int flags)
{
}

static void test_pmu_read(struct perf_event *event)
{
}

static struct pmu test_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_ITRACE,
	.task_ctx_nr = perf_sw_context,
	.event_init = test_pmu_event_init,
	.add = test_pmu_add,
	.del = test_pmu_stop,
	.start = test_pmu_start,
	.stop = test_pmu_stop,
	.read = test_pmu_read,
};

static int __init test_pmu_init(void)
{
	return perf_pmu_register(&test_pmu, "perfmirror_test", -1);
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	perf_pmu_unregister(&test_pmu);
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("Test-only PMU that makes perf write ITRACE_START");
MODULE_LICENSE("GPL");
