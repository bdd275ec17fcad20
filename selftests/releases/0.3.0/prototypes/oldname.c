// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perfmirror_probe.h>
#include <trace/events/task.h>

struct oldname_event {
	u32 pid, tid;
	char comm[16];
};

PERFMIRROR_RAW(oldname, .number = 42, .attr_bit = 63);

PERFMIRROR_TRACEPOINT(oldname, task_rename, struct task_struct *, task, const char *, comm)
{
	struct oldname_event event = { perfmirror_pid(out, task), perfmirror_tid(out, task) };

	strscpy_pad(event.comm, task->comm, sizeof(event.comm));
	perfmirror_write_raw(out, 0, &event, sizeof(event));
}
module_perfmirror_type(oldname_type);

MODULE_DESCRIPTION("PERF_RECORD_OLDNAME, before any kernel has it");
MODULE_LICENSE("GPL");
