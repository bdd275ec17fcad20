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

/* A record's parts. The name is padded, and the time in a FORK or an EXIT is still to be set. */
struct parts {
	u32 type;
	u16 misc;
	const void *fixed;
	unsigned int fixed_size;
	const char *name;
	unsigned int name_size;
};

static noinline bool write_at_site(struct mirror_writer *writer, const struct parts *parts,
				   struct task_struct *task, struct task_struct *other)
{
	struct mirror_site_record record = {
		.site = site_of(parts->type),
		.type = parts->type,
		.draft = { .misc = parts->misc, .name = parts->name },
		.fixed_size = parts->fixed_size,
		.name_size = parts->name_size,
		.subject = { .task = task, .other = other },
	};

	if (parts->fixed_size)
		memcpy(&record.draft.task, parts->fixed, parts->fixed_size);
	if (task && is_fork_or_exit(parts->type))
		put_items(writer, &record);
	return mirror_site_write(writer, &record);
}

static __always_inline bool write_parts(struct mirror_writer *writer, const struct parts parts,
					struct task_struct *task, struct task_struct *other)
{
	void *body;

	if (mirror_has_prototypes(writer->stream) ||
	    unlikely(is_fork_or_exit(parts.type) && writer->stream->settings.flags & ITEM_FLAGS)) {
		/* A copy, so that the usual way keeps @parts in registers. */
		const struct parts copy = parts;

		return write_at_site(writer, &copy, task, other);
	}

	body = mirror_writer_add(writer, parts.type, parts.misc,
				 parts.fixed_size + parts.name_size);
	if (!body)
		return false;
	if (parts.fixed_size)
		memcpy(body, parts.fixed, parts.fixed_size);
	if (parts.name)
		memcpy(body + parts.fixed_size, parts.name, parts.name_size);
	if (is_fork_or_exit(parts.type))
		((struct perfmirror_task_body *)body)->time = writer->time;
	return true;
}

static __always_inline struct perfmirror_task_body task_body(u64 time, struct mirror_pids pids,
							     struct mirror_pids parent)
{
	return (struct perfmirror_task_body){
		.pid = pids.pid,
		.ppid = parent.pid,
		.tid = pids.tid,
		.ptid = parent.tid,
		.time = time,
	};
}

bool mirror_write_task(struct mirror_writer *writer, u32 type, u16 misc, struct mirror_pids pids,
		       struct mirror_pids parent, struct task_struct *task)
{
	const struct perfmirror_task_body body = task_body(0, pids, parent);

	return write_parts(writer, (struct parts){ type, misc, &body, sizeof(body) }, task,
			   type == PERF_RECORD_FORK && writer->cpu ? current : NULL);
}

/* Exact maps and scopes can have more to say of a task than this one record. */
static __always_inline bool add_task_fast(struct mirror_writer *writer,
					  const struct mirror_watch *watch, u32 type, void **body)
{
	return watch->task && mirror_has_fast_path(watch->stream) &&
	       !(watch->stream->settings.flags & (ITEM_FLAGS | PERFMIRROR_F_EXACT_MAPS)) &&
	       mirror_fast_add(writer, watch, current, type, 0, sizeof(struct perfmirror_task_body),
			       body);
}

bool mirror_write_fork_fast(const struct mirror_watch *watch, const struct task_struct *child)
{
	struct mirror_writer writer;
	struct mirror_pids pids;
	void *body;

	if (!add_task_fast(&writer, watch, PERF_RECORD_FORK, &body))
		return false;
	pids = mirror_task_pids(writer.stream, child);
	*(struct perfmirror_task_body *)body = task_body(writer.time, pids, writer.pids);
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
	*(struct perfmirror_task_body *)body =
		task_body(writer.time, writer.pids, mirror_parent_pids(writer.stream, current));
	mirror_stream_writer_close(&writer);
	return true;
}

bool mirror_write_comm(struct mirror_writer *writer, u16 misc, struct mirror_pids pids,
		       struct task_struct *task)
{
	char comm[TASK_COMM_LEN];
	struct parts parts = { PERF_RECORD_COMM, misc, &pids, sizeof(pids), comm };
	size_t length;

	/* The name can change under us, so measure a copy. */
	memcpy(comm, task->comm, sizeof(comm));
	length = strnlen(comm, sizeof(comm) - 1);
	memset(comm + length, 0, sizeof(comm) - length);
	parts.name_size = ALIGN(length + 1, sizeof(u64));
	return write_parts(writer, parts, task, NULL);
}

void mirror_write_switch(struct mirror_writer *writer, u16 misc, struct task_struct *task,
			 struct task_struct *other)
{
	write_parts(writer, (struct parts){ PERF_RECORD_SWITCH, misc }, task, other);
}

void mirror_write_cpu_switch(struct mirror_writer *writer, u16 misc, struct task_struct *task,
			     struct task_struct *other)
{
	const struct mirror_pids pids = mirror_task_pids(writer->stream, other);

	write_parts(writer,
		    (struct parts){ PERF_RECORD_SWITCH_CPU_WIDE, misc, &pids, sizeof(pids) }, task,
		    other);
}
