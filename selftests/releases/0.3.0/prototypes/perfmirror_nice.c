// SPDX-License-Identifier: GPL-2.0-only
/* A new field in the sample_id, and so in every record: the task's nice value. */
#include <linux/perfmirror_patch.h>

PERFMIRROR_SAMPLE_ID_BIT(nice, 29);

PERFMIRROR_RECORD(nice, SIGNED, nice);

PERFMIRROR_INSERT(nice, SAMPLE_ID, nice)
{
	nice_emit(out, task_nice(subject->task));
}
module_perfmirror_patch(nice, PERFMIRROR_TYPES(&nice_type));

MODULE_DESCRIPTION("PERF_SAMPLE_NICE");
MODULE_LICENSE("GPL");
