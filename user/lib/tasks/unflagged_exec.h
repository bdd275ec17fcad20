/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Tells an exec from a change of name, in a file from before Linux 3.16. */
#ifndef LIB_UNFLAGGED_EXEC_H
#define LIB_UNFLAGGED_EXEC_H

#include "tasks/tasks.h"

/* Without comm_exec, the COMM of an exec looks like that of a rename. */
static inline bool may_be_unflagged_exec(const struct perfmirror_record *record)
{
	return !record->comm->exec && record->comm->pid == record->comm->tid &&
	       !describes_existing(record) && record->event && !record->event->attr->comm_exec;
}

/*
 * Whether a mapping after such a COMM shows that it was an exec: only an exec maps the
 * dynamic loader and the vdso, and it names the task after the program.
 */
static inline bool proves_exec(const char *filename, const char *comm)
{
	const char *name = basename(filename);
	const bool is_loader = (!strncmp(name, "ld-", 3) || !strncmp(name, "ld.so", 5)) &&
			       strstr(name, ".so");

	return is_loader || !strcmp(filename, "[vdso]") ||
	       (filename[0] == '/' && filename[1] != '/' && !strncmp(name, comm, COMM_SIZE - 1));
}

#endif /* LIB_UNFLAGGED_EXEC_H */
