/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a snapshot that describes one process. */
#ifndef MIRROR_SNAPSHOT_PROCESS_H
#define MIRROR_SNAPSHOT_PROCESS_H

#include "core/stream.h"

enum mirror_process_part {
	MIRROR_PROCESS_LEADER,
	MIRROR_PROCESS_THREADS,
	MIRROR_PROCESS_EXEC,
	MIRROR_PROCESS_MAPPINGS,
	MIRROR_PROCESS_DEAD_LEADER,
	MIRROR_PROCESS_DONE,
};

/* Between steps it holds references, but no lock and no address space. */
struct mirror_process_snapshot {
	struct mirror_stream *stream;
	/* What is left of the whole snapshot's MIRROR_MM_USERS_BUDGET. */
	long search_budget;
	/* NULL if no process is under way. */
	struct pid *tgid;
	enum mirror_process_part part;
	bool leader_was_dead;
	struct mirror_pids parent;
	struct task_struct **threads;
	unsigned int nr_threads;
	unsigned int next_thread;
	/* The address space that readers take the process to have. Only ever compared. */
	const struct mm_struct *known_mm;
	unsigned long next_address;
	/* Who had the mmap lock when we last failed to get it, or 0. */
	unsigned long lock_holder;
};

void mirror_process_snapshot_begin(struct mirror_process_snapshot *process, u32 pid);
int mirror_process_snapshot_step(struct mirror_process_snapshot *process);
void mirror_process_snapshot_end(struct mirror_process_snapshot *process);

#endif /* MIRROR_SNAPSHOT_PROCESS_H */
