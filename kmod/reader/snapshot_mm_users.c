// SPDX-License-Identifier: GPL-2.0-only
/* The SHARE_VM and UNWATCHED records of a snapshot. */
#include <linux/sched/task.h>

#include "reader/snapshot_mm_users.h"
#include "sources/exact_maps.h"
#include "sources/unwatched.h"

struct users {
	unsigned int count;
	bool some_watched;
	bool some_unwatched;
};

/* The threads of @process that use @mm. */
static struct users users_in(struct mirror_stream *stream, struct task_struct *process,
			     const struct mm_struct *mm)
{
	struct task_struct *thread;
	struct users users = {};

	for_each_thread(process, thread) {
		if (READ_ONCE(thread->mm) != mm || READ_ONCE(thread->flags) & PF_KTHREAD)
			continue;
		users.count++;
		/* It may be yet to inherit its watch. The fork's own records tell of it. */
		if (READ_ONCE(thread->__state) == TASK_NEW)
			continue;
		/* Pairs with the barrier in on_fork(): a task that has run has its watch. */
		smp_rmb();
		if (mirror_snapshot_covers(stream, thread))
			users.some_watched = true;
		else if (!(READ_ONCE(thread->flags) & PF_EXITING))
			users.some_unwatched = true;
	}
	return users;
}

/* Returns 0 if @task no longer has @mm, which may then be freed. */
static unsigned int count_references(struct task_struct *task, const struct mm_struct *mm)
{
	unsigned int count;

	task_lock(task);
	count = task->mm == mm ? atomic_read(&mm->mm_users) : 0;
	task_unlock(task);
	return count;
}

/*
 * The oldest watched process counts as the owner. Its records name all the
 * others, as those can change the address space before their own turn comes.
 * Returns false if a reader cannot know of every change from these records.
 */
static bool stage_other_processes(struct mirror_writer *writer, struct task_struct *task,
				  const struct mm_struct *mm)
{
	bool complete = true, is_older = true, has_owner = false;
	struct mirror_stream *stream = writer->stream;
	struct task_struct *other;
	struct users users;

	for_each_process(other) {
		if (same_thread_group(other, task)) {
			is_older = false;
			continue;
		}
		users = users_in(stream, other, mm);
		complete &= !users.some_unwatched;
		if (!users.some_watched || has_owner)
			continue;

		has_owner = is_older;
		if (is_older)
			mirror_exact_write_sharing(writer, writer->pids,
						   mirror_task_pids(stream, other));
		else if (mirror_stage_has_room(stream))
			mirror_exact_write_sharing(writer, mirror_task_pids(stream, other),
						   writer->pids);
		else
			complete = false;
	}
	return complete;
}

/* Needs RCU. @task is a watched thread of the process that @writer writes for. */
void mirror_stage_mm_users(struct mirror_writer *writer, struct task_struct *task)
{
	const struct mm_struct *mm = READ_ONCE(task->mm);
	unsigned int references;
	struct users own;
	bool complete;

	if (!mm)
		return;

	/* Count before and after, as threads come and go meanwhile. */
	references = count_references(task, mm);
	own = users_in(writer->stream, task, mm);
	references = max(references, count_references(task, mm));

	complete = !own.some_unwatched;
	if (references > own.count)
		complete &= stage_other_processes(writer, task, mm);
	if (!complete)
		mirror_write_unwatched(writer, writer->pids, PERFMIRROR_UNWATCHED_OUTSIDE);
}
