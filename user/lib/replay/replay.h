/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The state of a replay: processes, their threads and their address spaces. */
#ifndef LIB_REPLAY_H
#define LIB_REPLAY_H

#include "replay/cgroup_paths.h"
#include "replay/range_tree.h"
#include "replay/replay_gaps.h"
#include "tasks/tasks.h"

/* An address space as it changes. Processes share one after vfork or CLONE_VM. */
struct vm {
	size_t refs;
	struct range *ranges;
	/* The position at which it was last empty. Records lost before that do not affect it. */
	__u64 empty_at;
	/* The PERFMIRROR_DOUBT_* bits that stay until an exec or a snapshot. */
	__u32 doubts;
};

struct thread {
	struct task task;
	/* The address space as it was at FORK_COPY, for the child of the next FORK; or NULL. */
	struct vm *fork_copy;
	/* The position of that FORK_COPY. */
	__u64 copied_at;
};

struct process {
	struct task_group group;
	/* Unique, unlike a pid, which can be reused. */
	__u64 serial;
	struct vm *vm;
	bool uses_others_vm;
	bool has_execed;
	/* After a COMM that may be an exec: its name, and what has been mapped since; or NULL. */
	char new_comm[COMM_SIZE];
	struct vm *new_program;
	/* The position of its first record, its last snapshot or its last exec. */
	__u64 seen_at;
	/* The position at which another task last ended a watch on it; or 0. */
	__u64 unwatched_at;
	/* Its mappings at the FORK, until it execs. Kept only if keeps_inherited is set. */
	struct range *inherited;
	/* Its path is looked up only when it is asked for. */
	__u64 cgroup;
	__u64 mnt_ns;
};

struct perfmirror_replay {
	struct perfmirror_replay_opts opts;
	bool keeps_inherited;
	bool exact;
	/* A COMM has had the flag of an exec, so one without it is no exec. */
	bool flags_execs;
	/* A raw prototype writes some records in the module's place. */
	bool replaced;
	/* The stream has stopped, so any process may have changed unseen. */
	bool stopped;
	/* The position at which all watches last ended, as at a DISABLE; or 0. */
	__u64 all_unwatched_at;
	struct tasks tasks;
	__u64 nr_serials;
	/* The vm that a snapshot is describing, or NULL. It describes one process at a time. */
	struct vm *snapshot_vm;
	__u32 snapshot_pid;
	struct gaps gaps;
	struct cgroup_paths cgroups;
};

struct process *perfmirror__replay_find(const struct perfmirror_replay *replay, __u32 pid);

static inline struct perfmirror_process_container container_of_process(
	const struct perfmirror_replay *replay, const struct process *process)
{
	return (struct perfmirror_process_container){
		.cgroup = process->cgroup,
		.cgroup_path = perfmirror__cgroup_path(&replay->cgroups, process->cgroup),
		.mnt_ns = process->mnt_ns,
	};
}

#endif /* LIB_REPLAY_H */
