/* SPDX-License-Identifier: GPL-2.0-only */
/* A snapshot's EXEC record. */
#ifndef MIRROR_SNAPSHOT_EXEC_H
#define MIRROR_SNAPSHOT_EXEC_H

#include <linux/path.h>

#include "record/writer.h"

/* References that must not be dropped under the mmap lock, as the last one can take long. */
struct mirror_exec_files {
	struct file *program;
	struct path cwd;
};

/* Needs the mmap lock, an empty stage and zeroed @files. Returns 0 or -ENOMEM. */
int mirror_stage_exec(struct mirror_writer *writer, struct task_struct *task, struct mm_struct *mm,
		      struct mirror_exec_files *files);
void mirror_exec_files_put(struct mirror_exec_files *files);

#endif /* MIRROR_SNAPSHOT_EXEC_H */
