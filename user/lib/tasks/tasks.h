/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The tasks that are alive at one point of a recording, with their names. A user hangs its
 * own data on them, in structures that start with struct task or struct task_group.
 */
#ifndef LIB_TASKS_H
#define LIB_TASKS_H

#include "tasks/task_event.h"

/* The kernel's TASK_COMM_LEN. */
#define COMM_SIZE 16

#define NR_ENDED_TASKS 256

/* A thread and a process start with their id, which is their key in a search tree. */
struct task {
	__u32 tid;
	bool has_comm;
	char comm[COMM_SIZE];
	struct task_group *group;
	/* In the group's list. @link is what points to this task. */
	struct task *next, **link;
};

struct task_group {
	__u32 pid;
	struct task *first;
	/* The thread whose FORK made it, until it has a record of its own; or 0. */
	__u32 just_forked_by;
	__u64 losses_at_fork;
};

/* What a record does to the tasks. */
struct task_change {
	/* A FORK that only repeats an earlier one is TASK_SEEN. */
	struct task_event event;
	/* NULL for TASK_NONE and TASK_SEEN, and at the EXIT of a thread that had no record. */
	struct task *task;
	/* At the birth of a process, the thread that has forked it. */
	struct task *forker;
	/* The EXIT is of the last thread. A user that expects more of them clears this. */
	bool ends_group;
};

/* All are optional. Those that return an int return 0 or a negative errno. */
struct task_hooks {
	size_t task_size, group_size;
	/* For each record, once the tasks that it names exist and before it ends any. */
	int (*apply)(void *context, const struct perfmirror_record *record,
		     struct task_change *change);
	int (*begin_group)(void *context, struct task_group *group);
	/* The group is freed even if this fails. */
	int (*end_group)(void *context, struct task_group *group);
	void (*end_task)(struct task *task);
};

struct ended_task {
	__u32 tid;
	char comm[COMM_SIZE];
	/* The position at which it ended, or 0 if this is no task with a name. */
	__u64 position;
};

struct tasks {
	/* The user may set these three, and zeroes the rest. */
	struct task_hooks hooks;
	void *context;
	bool never_repeats_forks;

	void *by_tid, *by_pid;
	/* The last one that was looked up, since a thread's records often follow each other. */
	struct task *recent;
	/* Counts the records. A PROCESS_END belongs to the one before it. */
	__u64 position;
	__u64 losses;
	/* A prototype can fire after its task's EXIT. The index is the tid's remainder. */
	struct ended_task ended[NR_ENDED_TASKS];
};

/* Give it every record, in order. */
int perfmirror__tasks_feed(struct tasks *tasks, const struct perfmirror_record *record);
/* The name of the thread of the last record that was fed, or NULL. */
const char *perfmirror__tasks_comm(struct tasks *tasks, const struct perfmirror_record *record);
/* Ends all tasks, as at the end of a run. That also frees all memory. */
int perfmirror__tasks_clear(struct tasks *tasks);

struct task *perfmirror__tasks_find(struct tasks *tasks, __u32 tid);
struct task_group *perfmirror__tasks_find_group(const struct tasks *tasks, __u32 pid);
/* Finds or adds a thread and its process. Returns NULL if out of memory. */
struct task *perfmirror__tasks_get(struct tasks *tasks, __u32 pid, __u32 tid);
/* Ends the other threads of a process, and returns its leader as the last function does. */
struct task *perfmirror__tasks_keep_leader(struct tasks *tasks, __u32 pid);

#endif /* LIB_TASKS_H */
