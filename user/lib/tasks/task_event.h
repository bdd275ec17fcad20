/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What one record says of a task. All that follow tasks go by this. */
#ifndef LIB_TASK_EVENT_H
#define LIB_TASK_EVENT_H

#include "file/perf_data.h"

#define NO_TASK (~0U)

enum task_event_kind {
	/* The record is not about a task, and both ids are NO_TASK. */
	TASK_NONE,
	TASK_BORN,
	/* A FORK that describes a task which exists. */
	TASK_FOUND,
	TASK_EXECS,
	/* Any other COMM. */
	TASK_NAMED,
	TASK_MAPS,
	TASK_EXITS,
	/* A sample, a switch or its namespaces. They do not show that it is still alive. */
	TASK_SEEN,
};

struct task_event {
	enum task_event_kind kind;
	__u32 pid, tid;
};

/* It is from a snapshot, or the perf tool has made it from /proc. */
static inline bool describes_existing(const struct perfmirror_record *record)
{
	if (record->synthetic || (record->fields & PERF_SAMPLE_TIME && !is_real_time(record->time)))
		return true;
	/* Older perf does not set the bit. */
	return record->type == PERF_RECORD_FORK &&
	       (record->misc & PERF_RECORD_MISC_FORK_EXEC || !record->task->time);
}

/* The perf tool also writes mapping records for the kernel and for guests. */
static inline bool is_user_mapping(const struct perfmirror_record *record)
{
	const unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN) &&
	       record->mmap->pid != ~0U;
}

static inline struct task_event task_event_of(const struct perfmirror_record *record)
{
	enum task_event_kind kind;

	if (is_user_mapping(record))
		return (struct task_event){ TASK_MAPS, record->mmap->pid, record->mmap->tid };
	switch (record->type) {
	case PERF_RECORD_FORK:
		kind = describes_existing(record) ? TASK_FOUND : TASK_BORN;
		return (struct task_event){ kind, record->task->pid, record->task->tid };
	case PERF_RECORD_COMM:
		kind = record->comm->exec ? TASK_EXECS : TASK_NAMED;
		return (struct task_event){ kind, record->comm->pid, record->comm->tid };
	case PERF_RECORD_EXIT:
		return (struct task_event){ TASK_EXITS, record->task->pid, record->task->tid };
	case PERF_RECORD_NAMESPACES:
		return (struct task_event){ TASK_SEEN, record->namespaces->pid,
					    record->namespaces->tid };
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return (struct task_event){ TASK_SEEN, record->pid, record->tid };
	default:
		return (struct task_event){ TASK_NONE, NO_TASK, NO_TASK };
	}
}

/* Whether it is of @kind, and about the leader of a process. */
static inline bool is_of_leader(struct task_event event, enum task_event_kind kind)
{
	return event.kind == kind && event.pid == event.tid;
}

#endif /* LIB_TASK_EVENT_H */
