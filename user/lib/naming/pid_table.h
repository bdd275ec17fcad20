/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the file that is being written has told stock perf about each pid. */
#ifndef LIB_PID_TABLE_H
#define LIB_PID_TABLE_H

#include "tasks/task_past.h"

struct pid_state {
	/*
	 * No record may be backdated past its @since, which a snapshot moves too. It is also
	 * @used if an earlier run has any record of it.
	 */
	struct task_past past;
	/* It has had an exec or a whole snapshot, or its parent had before the fork. */
	bool described : 1;
	/* It has mapped a jitdump. */
	bool is_jit : 1;
	/* It has had a sample since its fork or exec. */
	bool sampled : 1;
	/* Belongs to struct change_log. */
	__u32 last_change;
};

struct pid_table {
	struct pid_state pids[NR_PASTS];
};

static inline struct pid_state *pid_state_of(struct pid_table *table, __u32 pid)
{
	return &table->pids[past_index(pid)];
}

void perfmirror__pids_note_earlier_run(struct pid_table *table,
				       const struct perfmirror_record *record, bool same_boot);

#endif /* LIB_PID_TABLE_H */
