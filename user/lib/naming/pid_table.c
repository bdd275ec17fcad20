// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds out which pids the earlier runs of a file have used, and which of them are JITs. */
#include "naming/pid_table.h"

/* perf inject knows a jitdump by its name, which is "jit-PID.dump". */
bool perfmirror__is_jitdump(const char *path)
{
	const char *name = strrchr(path, '/');
	size_t digits;

	if (!name || strncmp(name, "/jit-", strlen("/jit-")))
		return false;
	name += strlen("/jit-");
	digits = strspn(name, "0123456789");
	return digits && !strcmp(name + digits, ".dump");
}

void perfmirror__pids_note_earlier_run(struct pid_table *table,
				       const struct perfmirror_record *record, bool same_boot)
{
	pid_state_of(table, record->pid)->used = true;
	pid_state_of(table, record->tid)->used = true;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (same_boot && perfmirror__is_jitdump(record->mmap->filename))
			pid_state_of(table, record->mmap->pid)->is_jit = true;
		break;
	case PERF_RECORD_COMM:
		if (record->comm->exec)
			pid_state_of(table, record->comm->pid)->is_jit = false;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		*pid_state_of(table, record->task->tid) = (struct pid_state){ .used = true };
		break;
	}
}
