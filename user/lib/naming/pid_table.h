/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the file that is being written has told stock perf about each pid. */
#ifndef LIB_PID_TABLE_H
#define LIB_PID_TABLE_H

#include "base/base.h"

/* The kernel's PID_MAX_LIMIT. */
#define MAX_PIDS (4U << 20)

struct pid_state {
	/* The time of the last FORK, exec or EXIT. No record may be backdated past it. */
	__u64 since;
	/* Belongs to struct change_log. */
	__u32 last_change;
	/* The file has had one of those three for this pid, or an earlier run has any record. */
	bool used : 1;
	/* A live FORK gave it its parent's mappings. */
	bool forked : 1;
	/* It has had an exec or a whole snapshot, or its parent had before the fork. */
	bool described : 1;
	/* It has mapped a jitdump. */
	bool is_jit : 1;
	/* It has had a sample since its fork or exec. */
	bool sampled : 1;
};

/* Only the pages that are written take memory. The last entry is for what is not a pid. */
struct pid_table {
	struct pid_state pids[MAX_PIDS + 1];
};

static inline struct pid_state *pid_state_of(struct pid_table *table, __u32 pid)
{
	return &table->pids[pid < MAX_PIDS ? pid : MAX_PIDS];
}

bool perfmirror__is_jitdump(const char *path);
void perfmirror__pids_note_earlier_run(struct pid_table *table,
				       const struct perfmirror_record *record, bool same_boot);

#endif /* LIB_PID_TABLE_H */
