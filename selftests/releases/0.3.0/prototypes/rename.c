// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perfmirror_probe.h>
#include <trace/events/task.h>

/* The record's fields. This defines rename_emit(), which takes a value for each. */
PERFMIRROR_RECORD(rename, STRING, from, STRING, to);

/* After the tracepoint's name come the arguments of its TP_PROTO. */
PERFMIRROR_TRACEPOINT(rename, task_rename, struct task_struct *, task, const char *, comm)
{
	rename_emit(out, task->comm, comm);
}
module_perfmirror_type(rename_type);

MODULE_DESCRIPTION("A task's old and new name");
MODULE_LICENSE("GPL");
