// SPDX-License-Identifier: GPL-2.0-only
/* The SHARE_VM and UNWATCHED records of a snapshot. */
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "sources/exact_maps.h"
#include "sources/unwatched.h"
#include "stream/snapshot_mm_users.h"

struct users {
	bool some_watched;
	bool some_unwatched;
};

static bool some_child_was_not_watched(const struct mirror_stream *stream)
{
	return atomic_long_read(&stream->missed_tasks) ||
	       atomic_long_read(&stream->unwatched[PERFMIRROR_UNWATCHED_OUTSIDE]) ||
	       atomic_long_read(&stream->unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP]);
}

/* The threads of @process that use @mm. */
static struct users users_in(struct mirror_stream *stream, struct task_struct *process,
			     const struct mm_struct *mm)
{
	struct task_struct *thread;
	struct users users = {};
	bool is_new;

	for_each_thread(process, thread) {
		if (READ_ONCE(thread->mm) != mm || READ_ONCE(thread->flags) & PF_KTHREAD)
			continue;
		is_new = READ_ONCE(thread->__state) == TASK_NEW;
		/* Pairs with the barrier in on_fork(): a task that has run has its watch. */
		smp_rmb();
		if (mirror_snapshot_covers(stream, thread)) {
			users.some_watched = true;
			users.some_unwatched |= mirror_is_outside_cgroup(stream, thread);
		} else if (is_new) {
			/* It is yet to inherit its watch, unless its fork has said otherwise. */
			users.some_unwatched |= some_child_was_not_watched(stream);
		} else if (!(READ_ONCE(thread->flags) & PF_EXITING)) {
			users.some_unwatched = true;
		}
	}
	return users;
}

/* Whether the address space has more references than the process has threads. */
bool mirror_mm_may_be_shared(struct task_struct *task)
{
	const u64 now = ktime_get_ns();
	const struct mm_struct *mm;
	struct task_struct *thread;
	int references;

	task_lock(task);
	mm = task->mm;
	references = mm ? atomic_read(&mm->mm_users) : 0;
	task_unlock(task);

	/* A younger thread's reference may not have been counted. */
	for_each_thread(task, thread)
		references -= READ_ONCE(thread->mm) == mm && thread->start_time < now;
	return references > 0;
}

/*
 * The oldest watched process counts as the owner. Its records name all the
 * others, as those can change the address space before their own turn comes.
 * Returns false if a reader cannot know of every change from these records.
 */
static bool stage_other_processes(struct mirror_writer *writer, struct task_struct *task,
				  const struct mm_struct *mm, long *budget)
{
	struct mirror_stream *stream = writer->stream;
	bool complete = true, is_older = true;
	struct task_struct *other;
	struct users users;

	for_each_process(other) {
		if (same_thread_group(other, task)) {
			is_older = false;
			continue;
		}
		*budget -= get_nr_threads(other);
		users = users_in(stream, other, mm);
		complete &= !users.some_unwatched;
		if (!users.some_watched)
			continue;

		if (is_older) {
			mirror_exact_write_sharing(writer, writer->pids,
						   mirror_task_pids(stream, other));
			break;
		}
		if (!mirror_stage_has_room(stream))
			return false;
		mirror_exact_write_sharing(writer, mirror_task_pids(stream, other), writer->pids);
	}
	return complete;
}

/* Goes right after the leader's FORK and COMM. @shared is from mirror_mm_may_be_shared(). */
void mirror_stage_mm_users(struct mirror_writer *writer, struct task_struct *task, bool shared,
			   long *budget)
{
	const struct mm_struct *mm = READ_ONCE(task->mm);
	bool complete;

	if (!mm)
		return;

	complete = !users_in(writer->stream, task, mm).some_unwatched;
	if (shared)
		complete &= *budget > 0 && stage_other_processes(writer, task, mm, budget);
	if (!complete)
		mirror_write_unwatched(writer, writer->pids, PERFMIRROR_UNWATCHED_OUTSIDE);
}
