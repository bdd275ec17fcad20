// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows COMM and FORK records, to know each thread's name. */
#include <search.h>

#include "tasks/task_names.h"

static int compare_tids(const void *a, const void *b)
{
	const struct task_name *left = a, *right = b;

	return (left->tid > right->tid) - (left->tid < right->tid);
}

static struct task_name *lookup(struct task_names *names, __u32 tid)
{
	const struct task_name key = { .tid = tid };
	struct task_name **found;

	if (names->recent && names->recent->tid == tid)
		return names->recent;
	found = tfind(&key, &names->tree, compare_tids);
	names->recent = found ? *found : NULL;
	return names->recent;
}

const char *perfmirror__names_of_record(struct task_names *names,
					const struct perfmirror_record *record)
{
	const struct task_name *name = lookup(names, record->tid);

	if (name)
		return name->comm;
	if (!record->tid)
		return "swapper";
	name = &names->exited[record->tid % NR_EXITED_NAMES];
	return record->role && name->tid == record->tid ? name->comm : NULL;
}

static void forget(struct task_names *names, __u32 tid)
{
	struct task_name *name = lookup(names, tid);

	names->exited[tid % NR_EXITED_NAMES] = name ? *name : (struct task_name){ 0 };
	if (!name)
		return;
	tdelete(name, &names->tree, compare_tids);
	names->recent = NULL;
	free(name);
}

static int set_name(struct task_names *names, __u32 tid, const char *comm)
{
	struct task_name *name = lookup(names, tid);
	const size_t length = strnlen(comm, COMM_SIZE - 1);

	if (!name) {
		name = malloc(sizeof(*name));
		if (!name)
			return fail_no_memory();
		name->tid = tid;
		if (!tsearch(name, &names->tree, compare_tids)) {
			free(name);
			return fail_no_memory();
		}
	}
	memmove(name->comm, comm, length);
	name->comm[length] = '\0';
	return 0;
}

/* Takes note of a COMM or a FORK. */
static int learn(struct task_names *names, const struct perfmirror_record *record)
{
	const struct task_name *parent;

	if (record->type == PERF_RECORD_COMM)
		return set_name(names, record->comm->tid, record->comm->comm);
	/* A task that a snapshot found may have changed its name since it was forked. */
	if (record->type != PERF_RECORD_FORK || record->synthetic)
		return 0;
	parent = lookup(names, record->task->ptid);
	if (parent)
		return set_name(names, record->task->tid, parent->comm);
	forget(names, record->task->tid);
	names->exited[record->task->tid % NR_EXITED_NAMES].tid = 0;
	return 0;
}

/*
 * A thread's name is forgotten after its EXIT, so that memory grows only with the live
 * threads. That waits for the next record, since a PROCESS_END may follow and need the
 * name.
 */
int perfmirror__names_follow(struct task_names *names, const struct perfmirror_record *record)
{
	if (record->subtype == PERFMIRROR_SYNTH_PROCESS_END)
		return 0;
	if (names->after_exit)
		forget(names, names->exited_tid);
	names->after_exit = record->type == PERF_RECORD_EXIT;
	if (names->after_exit)
		names->exited_tid = record->task->tid;
	return learn(names, record);
}

void perfmirror__names_clear(struct task_names *names)
{
	tdestroy(names->tree, free);
	*names = (struct task_names){ 0 };
}
