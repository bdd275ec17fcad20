// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds out which pids the earlier runs of a file have used, and which of them are JITs. */
#include "naming/pid_table.h"
#include "replay/range_tree.h"

void perfmirror__pids_note_earlier_run(struct pid_table *table,
				       const struct perfmirror_record *record, bool same_boot)
{
	const struct task_event event = task_event_of(record);

	pid_state_of(table, record->pid)->past.used = true;
	pid_state_of(table, record->tid)->past.used = true;

	if (event.kind == TASK_MAPS && same_boot && is_jitdump(record->mmap->filename))
		pid_state_of(table, event.pid)->is_jit = true;
	if (record->type == PERF_RECORD_FORK || event.kind == TASK_EXECS ||
	    event.kind == TASK_EXITS)
		*pid_state_of(table, event.tid) = (struct pid_state){ .past.used = true };
}
