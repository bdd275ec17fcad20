// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perfmirror_prototype.h>
#include <linux/sched.h>

static const struct perfmirror_field fields[] = {
	{ .name = "from", .kind = PERFMIRROR_FIELD_STRING },
	{ .name = "to", .kind = PERFMIRROR_FIELD_STRING },
};

/* After the prototype come the tracepoint's arguments: see its TP_PROTO. */
static void on_rename(void *prototype, struct task_struct *task, const char *name)
{
	if (perfmirror_watched(prototype))
		perfmirror_emit(prototype, perfmirror_string(task->comm), perfmirror_string(name));
}

static const struct perfmirror_type rename_type = {
	.name = "rename",
	.fields = fields,
	.nr_fields = ARRAY_SIZE(fields),
	.tracepoint = "task_rename",
	.probe = on_rename,
};
module_perfmirror_type(rename_type);

MODULE_DESCRIPTION("A task's old and new name");
MODULE_LICENSE("GPL");
