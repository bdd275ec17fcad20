// SPDX-License-Identifier: GPL-2.0-only
/* FORK, EXIT, COMM and the two kinds of SWITCH. */
#include <linux/string.h>

#include "record/record.h"

struct task_body {
	u32 pid;
	u32 ppid;
	u32 tid;
	u32 ptid;
	u64 time;
};

struct comm_body {
	struct mirror_pids task;
	char comm[];
};

bool mirror_write_task(struct mirror_writer *writer, u32 type, u16 misc, struct mirror_pids task,
		       struct mirror_pids parent)
{
	struct task_body *body = mirror_writer_add(writer, type, misc, sizeof(*body));

	if (!body)
		return false;

	*body = (struct task_body){
		.pid = task.pid,
		.ppid = parent.pid,
		.tid = task.tid,
		.ptid = parent.tid,
		.time = writer->time,
	};
	return true;
}

bool mirror_write_comm(struct mirror_writer *writer, u16 misc, struct mirror_pids pids,
		       const struct task_struct *task)
{
	char comm[TASK_COMM_LEN];
	struct comm_body *body;
	size_t length, size;

	/* The name can change under us, so measure a copy. */
	memcpy(comm, task->comm, sizeof(comm));
	length = strnlen(comm, sizeof(comm) - 1);
	size = ALIGN(length + 1, sizeof(u64));

	body = mirror_writer_add(writer, PERF_RECORD_COMM, misc, sizeof(*body) + size);
	if (!body)
		return false;

	body->task = pids;
	memcpy_and_pad(body->comm, size, comm, length, 0);
	return true;
}

bool mirror_write_switch(struct mirror_writer *writer, u16 misc)
{
	return mirror_writer_add(writer, PERF_RECORD_SWITCH, misc, 0);
}

bool mirror_write_cpu_switch(struct mirror_writer *writer, u16 misc, struct mirror_pids other)
{
	struct mirror_pids *body;

	body = mirror_writer_add(writer, PERF_RECORD_SWITCH_CPU_WIDE, misc, sizeof(*body));
	if (body)
		*body = other;
	return body;
}
