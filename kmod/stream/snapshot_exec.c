// SPDX-License-Identifier: GPL-2.0-only
/* Reads a running process's program, working directory and arguments. */
#include <linux/highmem.h>

#include "compat/compat.h"
#include "record/exec.h"
#include "stream/snapshot_exec.h"

static_assert(sizeof(struct perfmirror_synth) + sizeof(struct perfmirror_exec) +
		      MIRROR_EXEC_BUFFER_SIZE + PERFMIRROR_MAX_ARGV_SIZE + 512 <
	      MIRROR_STAGE_SIZE);

/* A page fault could wait for ever, for userfaultfd or a file server. */
static bool copy_present(void *to, struct mm_struct *mm, unsigned long from, size_t size)
{
	struct page *page = compat_get_present_page(mm, from);

	if (!page)
		return false;
	memcpy_from_page(to, page, offset_in_page(from), size);
	put_page(page);
	return true;
}

/* With its zero, and at most @limit. A missing page counts in full, so the copy is cut there. */
static size_t string_size(struct mm_struct *mm, unsigned long start, size_t limit)
{
	size_t done, part, length;

	for (done = 0; done < limit; done += part) {
		struct page *page = compat_get_present_page(mm, start + done);
		const size_t offset = offset_in_page(start + done);
		const char *text;

		if (!page)
			break;
		part = min_t(size_t, limit - done, PAGE_SIZE - offset);
		text = kmap_local_page(page);
		length = strnlen(text + offset, part);
		kunmap_local(text);
		put_page(page);
		if (length < part)
			return done + length + 1;
	}
	return limit;
}

/* Finds what /proc/PID/cmdline gives. Returns false while an exec is under way. */
static bool find_arguments(struct mm_struct *mm, unsigned long *start, unsigned long *size)
{
	unsigned long end, title_end;
	char last;

	spin_lock(&mm->arg_lock);
	*start = mm->arg_start;
	end = mm->arg_end;
	title_end = mm->env_start == end ? max(end, mm->env_end) : end;
	spin_unlock(&mm->arg_lock);
	if (!end || end < *start)
		return false;

	*size = end - *start;
	/* Without its last zero, it is a title: one string that can run into the environment. */
	if (*size && copy_present(&last, mm, end - 1, 1) && last)
		*size = string_size(mm, *start, min(title_end - *start, PAGE_SIZE));
	return true;
}

static void get_files(struct task_struct *task, struct mm_struct *mm,
		      struct mirror_exec_files *files)
{
	files->program = compat_get_exe_file(mm);
	task_lock(task);
	if (compat_own_fs(task))
		get_fs_pwd(compat_own_fs(task), &files->cwd);
	task_unlock(task);
}

void mirror_exec_files_put(struct mirror_exec_files *files)
{
	if (files->program)
		fput(files->program);
	if (files->cwd.dentry)
		path_put(&files->cwd);
}

int mirror_stage_exec(struct mirror_writer *writer, struct task_struct *task, struct mm_struct *mm,
		      struct mirror_exec_files *files)
{
	struct mirror_exec exec = { .task = task, .mm = mm };
	struct perfmirror_exec *record;
	unsigned long start;
	char *buffer;

	/* The live record of that exec is still to come. */
	if (!find_arguments(mm, &start, &exec.argv_size))
		return 0;

	buffer = kmalloc(MIRROR_EXEC_BUFFER_SIZE, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!buffer)
		return -ENOMEM;
	get_files(task, mm, files);
	rcu_read_lock();
	mirror_exec_find_paths(&exec, files->program ? &files->program->f_path : NULL, &files->cwd,
			       buffer);
	rcu_read_unlock();

	record = mirror_add_exec(writer, &exec);
	if (record)
		mirror_exec_copy_argv(record, mm, start, copy_present);
	kfree(buffer);
	return 0;
}
