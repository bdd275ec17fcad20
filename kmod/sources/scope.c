// SPDX-License-Identifier: GPL-2.0-only
/* Follows tasks into and out of an ALL or CGROUP target. */
#include <linux/cgroup.h>

#include "core/damage.h"
#include "counters/parking.h"
#include "sources/process_end.h"
#include "sources/scope.h"
#include "sources/unwatched.h"

/* The stream knows nothing of a task that enters its scope, so it needs a snapshot. */
static void task_entered_scope(const struct mirror_watch *watch, struct task_struct *task)
{
	struct mirror_stream *stream = watch->stream;
	struct task_struct *thread;

	if (mirror_is_exact(stream)) {
		rcu_read_lock();
		for_each_thread(task, thread) {
			if (!(READ_ONCE(thread->flags) & PF_EXITING))
				mirror_process_end_note_start(watch, thread);
		}
		rcu_read_unlock();
	}
	if (mirror_watch_enabled(watch) && stream->settings.flags & PERFMIRROR_F_SNAPSHOT)
		mirror_damage_request_snapshot(stream, mirror_task_pids(stream, task).pid);
}

/* If the parent, the current task, is outside a scope, its child enters with no FORK. */
void mirror_scope_fork(struct mirror_watch *watch, struct task_struct *child)
{
	for (; watch; watch = mirror_watch_next(watch, child)) {
		if (!watch->task && !mirror_scope_covers(watch->stream, current))
			task_entered_scope(watch, child);
	}
}

#ifdef CONFIG_CGROUPS

/* A move in a cgroup v1 hierarchy leaves the task where it is in ours. */
static bool move_concerns(const struct mirror_scope *scope, const struct cgroup *to)
{
	return scope->cgroup && scope->cgroup->root == to->root;
}

/* A leader that has exited does not move with its threads, so look at those that do. */
static bool moves_watched_thread(const struct mirror_stream *stream, struct task_struct *task,
				 bool whole_process)
{
	struct task_struct *thread;
	bool found = false;

	if (!whole_process)
		return mirror_scope_covers(stream, task);

	rcu_read_lock();
	for_each_thread(task, thread) {
		found = !(READ_ONCE(thread->flags) & PF_EXITING) &&
			mirror_scope_covers(stream, thread);
		if (found)
			break;
	}
	rcu_read_unlock();
	return found;
}

static void put_pid_rcu(struct rcu_head *rcu)
{
	put_pid(container_of(rcu, struct pid, rcu));
}

static void set_leaving(struct mirror_scope *scope, struct pid *pid)
{
	/* Others only compare the pointer, so it needs no grace period. */
	struct pid *old = xchg(&scope->leaving, get_pid(pid));

	/*
	 * A probe must not free it. The kernel drops its own reference from the
	 * callback on this rcu_head, so the holder of the last one can use that.
	 */
	if (old && !refcount_dec_not_one(&old->count))
		call_rcu(&old->rcu, put_pid_rcu);
}

/* After the move, nothing tells where the task has come from. */
void mirror_scope_before_move(struct cgroup *to, struct task_struct *task, bool whole_process)
{
	const struct mirror_watch *watch;

	hlist_for_each_entry_rcu(watch, &mirror_scope_watches, node, !preemptible()) {
		struct mirror_scope *scope = &watch->stream->scope;

		if (!move_concerns(scope, to))
			continue;
		scope->saw_move_begin = true;
		/* The last move may have failed, which no probe sees. */
		set_leaving(scope, NULL);
		if (cgroup_is_descendant(to, scope->cgroup) ||
		    !moves_watched_thread(watch->stream, task, whole_process))
			continue;
		WRITE_ONCE(scope->whole_process_leaves, whole_process);
		set_leaving(scope, whole_process ? task_tgid(task) : task_pid(task));
	}
}

/* A task that is moved while it runs has no switch to come. */
static void sync_counters(struct mirror_stream *stream, struct task_struct *task,
			  bool whole_process)
{
	mirror_parking_sync_this_cpu(stream);
	if (task != current || (whole_process && !thread_group_empty(task)))
		mirror_counters_update_later(stream->counters);
}

void mirror_scope_after_move(struct cgroup *to, struct task_struct *task, bool whole_process)
{
	const struct mirror_watch *watch;
	struct mirror_writer writer;

	hlist_for_each_entry_rcu(watch, &mirror_scope_watches, node, !preemptible()) {
		struct mirror_scope *scope = &watch->stream->scope;

		if (!move_concerns(scope, to))
			continue;
		if (cgroup_is_descendant(to, scope->cgroup)) {
			task_entered_scope(watch, task);
		} else if (!mirror_watch_enabled(watch)) {
			set_leaving(scope, NULL);
		} else if (scope->leaving || !scope->saw_move_begin) {
			mirror_unwatch_begin(&writer, watch->stream, task,
					     PERFMIRROR_UNWATCHED_LEFT_CGROUP);
			set_leaving(scope, NULL);
			mirror_unwatch_end(&writer);
		}
		if (watch->stream->counters)
			sync_counters(watch->stream, task, whole_process);
	}
}

void mirror_scope_tell_removal(struct mirror_stream *stream)
{
	struct mirror_writer writer;

	if (xchg(&stream->scope.removal_told, true))
		return;
	mirror_unwatch_begin(&writer, stream, NULL, PERFMIRROR_UNWATCHED_CGROUP_REMOVED);
	mirror_unwatch_end(&writer);
}

void mirror_scope_cgroup_removed(struct cgroup *cgroup)
{
	const struct mirror_watch *watch;

	/* The kernel has cleared CSS_ONLINE. Pairs with the barrier in check_cgroup_exists(). */
	smp_mb();
	hlist_for_each_entry_rcu(watch, &mirror_scope_watches, node, !preemptible()) {
		if (watch->stream->scope.cgroup == cgroup)
			mirror_scope_tell_removal(watch->stream);
	}
}

#endif /* CONFIG_CGROUPS */
