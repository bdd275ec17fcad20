/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The processes of a recording, each with its parent and its times. */
#ifndef LIB_PROCESS_TREE_H
#define LIB_PROCESS_TREE_H

#include "decode/shortfalls.h"
#include "tasks/tasks.h"

struct tree_node {
	/* First, as it is the key in a search tree. */
	__u32 pid;
	/* How many earlier processes of the file had this pid. */
	__u32 reuses;
	__u32 run;
	/* Empty if it is not known. */
	char comm[COMM_SIZE];
	/* If one was not seen, it is the first or the last moment at which the process was. */
	__u64 start, end;
	/* Of its last exec, or NULL. The strings are in the same block of memory. */
	struct perfmirror_exec_record *exec;
	struct perfmirror_exit_status exit;
	/* From @exit, or between its switch records if the run has them. */
	__u64 cpu_time;
	bool start_seen, end_seen;
	bool has_exit, has_cpu_time;
	/* Records were lost during its life. They can have been any process's. */
	bool spans_loss;
	struct tree_node *parent;

	/* These are set by perfmirror__tree_finish(). Children are in the order of their starts. */
	struct tree_node *first_child, *next_sibling;
	size_t depth;
	/* Counts the processes from 0, each before its children. */
	size_t index;
	bool on_longest_chain;
	/* For the tree's users. */
	bool selected, shown;

	/* For building the tree. */
	size_t visited_from;
	__u32 last_exited;
	/* A record was about it. Otherwise only its children have named it. */
	bool described;
	bool has_mappings;
	bool ended;
	bool unwatched;
};

/* A time in which one thread was on a CPU. */
struct cpu_slice {
	const struct tree_node *process;
	__u32 tid, cpu;
	__u64 start, end;
};

struct process_tree {
	/* Optional. It returns 0 to go on, or a negative errno. */
	int (*take_slice)(void *context, const struct cpu_slice *slice);
	void *context;

	/* After perfmirror__tree_finish(), in the order of their indexes. */
	struct tree_node **all;
	size_t count;
	/* The first and the last time of the file. */
	__u64 start, end;
	__u32 nr_runs;
	struct shortfalls shortfalls;

	/* For building the tree. */
	struct tasks tasks;
	size_t room;
	/* The latest process of each pid. */
	void *by_pid;
	/* Where the present run's processes start in @all, and what its records have told. */
	size_t run_first;
	__u64 run_start, now, last_loss;
	bool run_has_switches;
};

/* Each run of a file starts with this. */
void perfmirror__tree_begin_run(struct process_tree *tree);
int perfmirror__tree_feed(struct process_tree *tree, const struct perfmirror_record *record);
/* Ends the last run, and orders the processes. */
int perfmirror__tree_finish(struct process_tree *tree);
/* The second half of that: links, sorts and numbers them. */
int perfmirror__tree_order(struct process_tree *tree);
void perfmirror__tree_free(struct process_tree *tree);

static inline void process_free(struct tree_node *process)
{
	free(process->exec);
	free(process);
}

static inline bool process_failed(const struct tree_node *process)
{
	return process->has_exit && process->exit.status;
}

/* If so, process_memory() includes earlier programs, and can be the parent's. */
static inline bool memory_is_bound(const struct tree_node *process)
{
	return process->exit.flags & PERFMIRROR_EXIT_NO_PROGRAM_RSS;
}

static inline __u64 process_memory(const struct tree_node *process)
{
	return memory_is_bound(process) ? process->exit.max_rss : process->exit.program_max_rss;
}

static inline __u64 process_duration(const struct tree_node *process)
{
	return process->end - process->start;
}

#endif /* LIB_PROCESS_TREE_H */
