// SPDX-License-Identifier: GPL-2.0-only
/* Writes an EXEC record when the current task has loaded a new program. */
#include "compat/compat.h"
#include "compat/locking.h"
#include "core/damage.h"
#include "core/user_copy.h"
#include "record/exec.h"
#include "sources/exec.h"

static bool copy_own(void *to, struct mm_struct *mm, unsigned long from, size_t size)
{
	return mirror_copy_from_current(to, (const void __user *)from, size);
}

/* Returns the buffer that holds the paths. Without one, they stay unknown. */
static char *describe(struct mirror_exec *exec)
{
	/* Only the task itself could change it now. */
	struct file *program = rcu_dereference_protected(current->mm->exe_file, true);
	char *buffer;

	exec->task = current;
	exec->mm = current->mm;
	exec->argv_size = current->mm->arg_end - current->mm->arg_start;
	if (!compat_locking_begin())
		return NULL;
	buffer = kmalloc(MIRROR_EXEC_BUFFER_SIZE, GFP_ATOMIC | __GFP_NOWARN);
	if (buffer)
		mirror_exec_find_paths(exec, &program->f_path, NULL, buffer);
	compat_locking_end();
	return buffer;
}

void mirror_exec_finished(struct mirror_watch *watch)
{
	struct perfmirror_exec *record;
	struct mirror_exec exec = {};
	struct mirror_writer writer;
	char *buffer = NULL;

	for (; watch; watch = mirror_watch_next(watch, current)) {
		if (!mirror_watch_enabled(watch) ||
		    !(watch->stream->settings.flags & PERFMIRROR_F_EXEC_ARGS))
			continue;
		if (!exec.task)
			buffer = describe(&exec);

		mirror_writer_open(&writer, watch, current);
		record = mirror_add_exec(&writer, &exec);
		if (record)
			mirror_exec_copy_argv(record, current->mm, current->mm->arg_start,
					      copy_own);
		else
			mirror_damage_process(watch->stream, writer.pids.pid);
		mirror_writer_close(&writer);
		/* A snapshot can wait for what the paths need. */
		if (!buffer && watch->stream->damage)
			mirror_damage_request_snapshot(watch->stream, writer.pids.pid);
	}
	compat_free_in_probe(buffer);
}
