// SPDX-License-Identifier: GPL-2.0-only
/* FORK, EXIT, COMM and the two kinds of SWITCH. */
#include <linux/string.h>

#include "core/damage.h"
#include "record/container.h"
#include "record/exit_status.h"
#include "record/fast_path.h"
#include "record/record.h"
#include "record/site.h"

/* With any of these, a FORK or an EXIT may have a companion. */
#define ITEM_FLAGS (PERFMIRROR_F_CONTAINER | PERFMIRROR_F_EXIT_STATUS)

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

static enum perfmirror_site site_of(u32 type)
{
	switch (type) {
	case PERF_RECORD_COMM:
		return PERFMIRROR_SITE_COMM;
	case PERF_RECORD_FORK:
		return PERFMIRROR_SITE_FORK;
	case PERF_RECORD_EXIT:
		return PERFMIRROR_SITE_EXIT;
	default:
		return PERFMIRROR_SITE_SWITCH;
	}
}

static void put_items(const struct mirror_writer *writer, struct mirror_site_record *record)
{
	const u64 flags = writer->stream->settings.flags;
	struct perfmirror_container container;
	struct perfmirror_exit_status status;

	if (flags & PERFMIRROR_F_CONTAINER) {
		mirror_container_read(record->subject.task, !writer->cpu, &container);
		mirror_site_put_item(record, PERFMIRROR_ITEM_CONTAINER, &container,
				     sizeof(container));
	}
	if (flags & PERFMIRROR_F_EXIT_STATUS && record->type == PERF_RECORD_EXIT && writer->cpu &&
	    mirror_exit_status_read(&status))
		mirror_site_put_item(record, PERFMIRROR_ITEM_EXIT_STATUS, &status, sizeof(status));
}

static bool is_fork_or_exit(u32 type)
{
	return type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
}

static noinline void *add_at_site(struct mirror_writer *writer, u32 type, u16 misc,
				  unsigned int body_size, struct task_struct *task,
				  struct task_struct *other)
{
	struct mirror_site_record record = {
		.site = site_of(type),
		.type = type,
		.body_size = body_size,
		.subject = { .task = task, .other = other, .misc = misc },
	};

	if (task && is_fork_or_exit(type))
		put_items(writer, &record);
	return mirror_site_add(writer, &record);
}

/* Returns as mirror_site_add() does. */
static __always_inline void *add(struct mirror_writer *writer, u32 type, u16 misc,
				 unsigned int body_size, struct task_struct *task,
				 struct task_struct *other)
{
	if (mirror_has_prototypes(writer->stream) ||
	    unlikely(is_fork_or_exit(type) && writer->stream->settings.flags & ITEM_FLAGS))
		return add_at_site(writer, type, misc, body_size, task, other);
	return mirror_writer_add(writer, type, misc, body_size);
}

static __always_inline struct task_body task_body(const struct mirror_writer *writer,
						  struct mirror_pids pids,
						  struct mirror_pids parent)
{
	return (struct task_body){
		.pid = pids.pid,
		.ppid = parent.pid,
		.tid = pids.tid,
		.ptid = parent.tid,
		.time = writer->time,
	};
}

bool mirror_write_task(struct mirror_writer *writer, u32 type, u16 misc, struct mirror_pids pids,
		       struct mirror_pids parent, struct task_struct *task)
{
	struct task_body *body = add(writer, type, misc, sizeof(*body), task,
				     type == PERF_RECORD_FORK && writer->cpu ? current : NULL);

	if (ZERO_OR_NULL_PTR(body))
		return body;

	*body = task_body(writer, pids, parent);
	return true;
}

/* Exact maps and scopes can have more to say of a task than this one record. */
static __always_inline bool add_task_fast(struct mirror_writer *writer,
					  const struct mirror_watch *watch, u32 type, void **body)
{
	return watch->task && mirror_has_fast_path(watch->stream) &&
	       !(watch->stream->settings.flags & (ITEM_FLAGS | PERFMIRROR_F_EXACT_MAPS)) &&
	       mirror_fast_add(writer, watch, current, type, 0, sizeof(struct task_body), body);
}

bool mirror_write_fork_fast(const struct mirror_watch *watch, const struct task_struct *child)
{
	struct mirror_writer writer;
	struct mirror_pids pids;
	void *body;

	if (!add_task_fast(&writer, watch, PERF_RECORD_FORK, &body))
		return false;
	pids = mirror_task_pids(writer.stream, child);
	*(struct task_body *)body = task_body(&writer, pids, writer.pids);
	if (writer.stream->damage)
		mirror_damage_inherit(writer.stream, writer.pids, pids, false);
	mirror_stream_writer_close(&writer);
	return true;
}

bool mirror_write_exit_fast(const struct mirror_watch *watch)
{
	struct mirror_writer writer;
	void *body;

	if (!add_task_fast(&writer, watch, PERF_RECORD_EXIT, &body))
		return false;
	*(struct task_body *)body = task_body(&writer, writer.pids,
					      mirror_parent_pids(writer.stream, current));
	mirror_stream_writer_close(&writer);
	return true;
}

bool mirror_write_comm(struct mirror_writer *writer, u16 misc, struct mirror_pids pids,
		       struct task_struct *task)
{
	char comm[TASK_COMM_LEN];
	struct comm_body *body;
	size_t length, size;

	/* The name can change under us, so measure a copy. */
	memcpy(comm, task->comm, sizeof(comm));
	length = strnlen(comm, sizeof(comm) - 1);
	size = ALIGN(length + 1, sizeof(u64));

	body = add(writer, PERF_RECORD_COMM, misc, sizeof(*body) + size, task, NULL);
	if (ZERO_OR_NULL_PTR(body))
		return body;

	body->task = pids;
	memcpy_and_pad(body->comm, size, comm, length, 0);
	return true;
}

void mirror_write_switch(struct mirror_writer *writer, u16 misc, struct task_struct *task,
			 struct task_struct *other)
{
	add(writer, PERF_RECORD_SWITCH, misc, 0, task, other);
}

void mirror_write_cpu_switch(struct mirror_writer *writer, u16 misc, struct task_struct *task,
			     struct task_struct *other)
{
	struct mirror_pids *body;

	body = add(writer, PERF_RECORD_SWITCH_CPU_WIDE, misc, sizeof(*body), task, other);
	if (!ZERO_OR_NULL_PTR(body))
		*body = mirror_task_pids(writer->stream, other);
}
