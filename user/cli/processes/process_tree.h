/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The processes of a recording, each with its parent and its times. */
#ifndef CLI_PROCESS_TREE_H
#define CLI_PROCESS_TREE_H

#include "output/shortfalls.h"
#include "print/task_names.h"

struct process {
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
	struct process *parent;

	/* These are set by process_tree_finish(). Children are in the order of their starts. */
	struct process *first_child, *next_sibling;
	size_t depth;
	/* Counts the processes from 0, each before its children. */
	size_t index;
	bool on_longest_chain;
	/* For the tree's users. */
	bool selected, shown;

	/* For building the tree. */
	void *threads;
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
	const struct process *process;
	__u32 tid, cpu;
	__u64 start, end;
};

struct process_tree {
	/* Optional. It returns 0 to go on, or a negative errno. */
	int (*take_slice)(void *context, const struct cpu_slice *slice);
	void *context;

	/* After process_tree_finish(), in the order of their indexes. */
	struct process **all;
	size_t count;
	/* The first and the last time of the file. */
	__u64 start, end;
	__u32 nr_runs;
	struct shortfalls shortfalls;

	/* For building the tree. */
	size_t room;
	/* The latest process of each pid. */
	void *by_pid;
	/* Where the present run's processes start in @all, and what its records have told. */
	size_t run_first;
	__u64 run_start, now, last_loss;
	bool run_has_switches;
};

/* Reads a whole file. It returns, and sets *@damaged, as consume_file() does. */
int process_tree_read(struct process_tree *tree, const char *path, bool *damaged);
/* Links, sorts and numbers the processes. Returns false if memory ran out. */
bool process_tree_finish(struct process_tree *tree);
/* Says where the tree may have holes. */
void process_tree_warn(const struct process_tree *tree);
void process_tree_free(struct process_tree *tree);

static inline void process_free(struct process *process)
{
	free(process->exec);
	free(process);
}

static inline bool process_failed(const struct process *process)
{
	return process->has_exit && process->exit.status;
}

/* If so, process_memory() includes earlier programs, and can be the parent's. */
static inline bool memory_is_bound(const struct process *process)
{
	return process->exit.flags & PERFMIRROR_EXIT_NO_PROGRAM_RSS;
}

static inline __u64 process_memory(const struct process *process)
{
	return memory_is_bound(process) ? process->exit.max_rss : process->exit.program_max_rss;
}

static inline __u64 process_duration(const struct process *process)
{
	return process->end - process->start;
}

#endif /* CLI_PROCESS_TREE_H */
