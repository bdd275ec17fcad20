// SPDX-License-Identifier: GPL-2.0-only
/* HOOK and UNHOOK: starts and ends the watches that a target stands for. */
#include <linux/cgroup.h>
#include <linux/sched/task.h>

#include "core/switch_demand.h"
#include "core/watch.h"
#include "counters/task_counters.h"
#include "sources/probe_attach.h"
#include "sources/scope.h"
#include "sources/sideband.h"
#include "sources/unwatched.h"
#include "stream/target.h"

/* The progress of adding a watch to each thread of one target. */
struct attach {
	struct mirror_stream *stream;
	/* Allocated beforehand, as an allocation under RCU cannot sleep and may fail. */
	struct mirror_watch *spare;
	/* Watches that were removed again, as their threads had begun to exit. */
	unsigned int nr_exiting;
	bool added_some;
	bool some_watched_before;
};

static bool target_is_valid(const struct perfmirror_target *target)
{
	const u32 flags = mirror_target_is_scope(target) ? PERFMIRROR_TARGET_F_EXCLUDE_SELF : 0;

	if (target->kind > PERFMIRROR_TARGET_CGROUP || target->flags & ~flags)
		return false;
	return target->kind == PERFMIRROR_TARGET_ALL ? !target->id : target->id >= 0;
}

static struct task_struct *get_target_task(const struct perfmirror_target *target)
{
	struct task_struct *task;
	struct pid *pid;

	if (!target->id)
		return get_task_struct(current);

	rcu_read_lock();
	pid = find_vpid(target->id);
	task = get_pid_task(pid, PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return ERR_PTR(-ESRCH);

	if (target->kind == PERFMIRROR_TARGET_PROCESS && task_tgid(task) != pid) {
		const int err = pid_alive(task) ? -EINVAL : -ESRCH;

		put_task_struct(task);
		return ERR_PTR(err);
	}
	return task;
}

/* Needs RCU. A thread that is exiting, or watched already, is no error here. */
static int watch_thread(struct attach *attach, struct task_struct *thread)
{
	struct mirror_stream *stream = attach->stream;
	struct mirror_watch *watch;
	int err;

	if (READ_ONCE(thread->flags) & PF_EXITING)
		return 0;
	if (mirror_watch_find(stream, thread)) {
		attach->some_watched_before = true;
		return 0;
	}

	watch = attach->spare ?: mirror_watch_alloc(stream, GFP_NOWAIT);
	if (!watch)
		return -EAGAIN;
	err = mirror_watch_insert(watch, thread);
	attach->spare = err ? watch : NULL;
	if (err == -EEXIST) {
		/* The thread is new, and has just inherited a watch. */
		attach->some_watched_before = true;
		return 0;
	}
	if (err)
		return err;

	/*
	 * Either the thread sees its watch, or we see what it did before: that
	 * it set PF_EXITING, or put a new thread on the list. Pairs with the
	 * decrement of signal->live in do_exit(), and with on_fork().
	 */
	smp_mb();
	if (READ_ONCE(thread->flags) & PF_EXITING) {
		attach->nr_exiting += mirror_watch_remove(watch);
		return 0;
	}
	attach->added_some = true;
	if (stream->counters)
		mirror_task_counters_queue(watch);
	return 0;
}

/*
 * New threads are added at the tail of the list. So if a thread is created by
 * one that has no watch to inherit yet, this walk still reaches it.
 */
static int watch_threads(struct attach *attach, struct task_struct *task, bool whole_process)
{
	struct task_struct *thread;
	int err = 0;

	rcu_read_lock();
	if (whole_process) {
		for_each_thread(task, thread) {
			err = watch_thread(attach, thread);
			if (err)
				break;
		}
	} else {
		err = watch_thread(attach, task);
	}
	rcu_read_unlock();
	return err;
}

static int watch_tasks(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	struct attach attach = { .stream = stream };
	struct task_struct *task;
	int err;

	if (stream->scope.watch)
		return -EBUSY;
	if (stream->settings.cpus)
		return -EOPNOTSUPP;
	task = get_target_task(target);
	if (IS_ERR(task))
		return PTR_ERR(task);

	do {
		attach.spare = mirror_watch_alloc(stream, GFP_KERNEL);
		if (!attach.spare)
			err = -ENOMEM;
		else
			err = watch_threads(&attach, task,
					    target->kind == PERFMIRROR_TARGET_PROCESS);
		if (err == -EAGAIN && fatal_signal_pending(current))
			err = -EINTR;
	} while (err == -EAGAIN);
	mirror_watch_put(attach.spare);
	put_task_struct(task);
	if (attach.nr_exiting) {
		synchronize_rcu();
		mirror_watch_uncount(stream, attach.nr_exiting);
	}

	if (!attach.added_some && (stream->had_tasks || !atomic_read(&stream->nr_tasks)))
		return err ?: attach.some_watched_before ? -EEXIST : -ESRCH;

	/* Pairs with the acquire in mirror_stream_ended(). */
	smp_store_release(&stream->had_tasks, true);
	/* If all have exited by now, the stream has ended: wake the reader. */
	mirror_watch_uncount(stream, 0);
	mirror_sync_running_tasks(stream);
	return err;
}

static struct cgroup *get_target_cgroup(struct mirror_stream *stream, int fd)
{
#ifdef CONFIG_CGROUPS
	const int err = mirror_probes_get_for_stream(stream, MIRROR_PROBES_CGROUP);
	struct cgroup *cgroup;

	if (err)
		return ERR_PTR(err);
	cgroup = cgroup_get_from_fd(fd);
	return IS_ERR(cgroup) ? ERR_PTR(-EBADF) : cgroup;
#else
	return ERR_PTR(-EOPNOTSUPP);
#endif
}

static void put_target_cgroup(struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUPS
	if (cgroup)
		cgroup_put(cgroup);
#endif
}

/* The probe could not see a removal that came before the watch was in the table. */
static void check_cgroup_exists(struct mirror_stream *stream)
{
#ifdef CONFIG_CGROUPS
	const struct cgroup *cgroup = stream->scope.cgroup;

	/* Pairs with the barrier in mirror_scope_cgroup_removed(). */
	smp_mb();
	if (cgroup && !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE))
		mirror_scope_tell_removal(stream);
#endif
}

static int watch_scope(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	struct mirror_scope *scope = &stream->scope;
	struct cgroup *cgroup = NULL;
	struct mirror_watch *watch;
	int err;

	if (scope->watch || stream->had_tasks)
		return -EBUSY;

	/* A scope's counters are parked while other tasks run. */
	if (stream->counters) {
		err = mirror_probes_get_for_stream(stream, BIT(MIRROR_PROBE_SWITCH));
		if (err)
			return err;
		mirror_switch_demand_all(stream);
	}
	if (stream->settings.flags & PERFMIRROR_F_EXACT_MAPS) {
		scope->exited = scope->exited ?: mirror_pid_bitmap_alloc();
		if (!scope->exited)
			return -ENOMEM;
	}
	if (target->kind == PERFMIRROR_TARGET_CGROUP)
		cgroup = get_target_cgroup(stream, target->id);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);

	watch = mirror_watch_alloc(stream, GFP_KERNEL);
	if (!watch) {
		put_target_cgroup(cgroup);
		return -ENOMEM;
	}
	watch->enable_on_exec = false;

	scope->cgroup = cgroup;
	if (target->flags & PERFMIRROR_TARGET_F_EXCLUDE_SELF)
		scope->excluded = get_pid(task_tgid(current));
	/* Pairs with the acquire in mirror_watch_of(). */
	smp_store_release(&scope->watch, watch);
	mirror_watch_insert_scope(watch);
	check_cgroup_exists(stream);
	mirror_sync_running_tasks(stream);
	return 0;
}

int mirror_target_add(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	lockdep_assert_held(&stream->control_lock);

	if (!target_is_valid(target))
		return -EINVAL;
	if (stream->stopped)
		return -ESHUTDOWN;
	return mirror_target_is_scope(target) ? watch_scope(stream, target) :
						watch_tasks(stream, target);
}

static unsigned int unwatch_threads(struct mirror_stream *stream, struct task_struct *task,
				    bool whole_process)
{
	struct mirror_writer writer;
	unsigned int removed = 0;
	struct task_struct *thread;
	struct mirror_watch *watch;

	rcu_read_lock();
	for_each_thread(task, thread) {
		watch = whole_process || thread == task ? mirror_watch_find(stream, thread) : NULL;
		if (!watch)
			continue;
		mirror_unwatch_begin(&writer, stream, thread, PERFMIRROR_UNWATCHED_UNHOOK);
		removed += mirror_watch_remove(watch);
		mirror_unwatch_end(&writer);
	}
	rcu_read_unlock();

	if (removed) {
		synchronize_rcu();
		mirror_watch_uncount(stream, removed);
	}
	return removed;
}

int mirror_target_remove(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	struct task_struct *task;
	int err = -ENOENT;

	lockdep_assert_held(&stream->control_lock);

	if (!target_is_valid(target) || mirror_target_is_scope(target))
		return -EINVAL;
	task = get_target_task(target);
	if (IS_ERR(task))
		return PTR_ERR(task);

	/* Repeat, as a new thread can inherit a watch just before that is removed. */
	while (unwatch_threads(stream, task, target->kind == PERFMIRROR_TARGET_PROCESS)) {
		err = 0;
		if (fatal_signal_pending(current))
			break;
	}
	put_task_struct(task);
	return err;
}

/* @stream must be stopping. Afterwards no producer can reach it. */
void mirror_target_remove_all(struct mirror_stream *stream)
{
	struct mirror_scope *scope = &stream->scope;

	if (scope->watch)
		mirror_watch_remove(scope->watch);
	/* With none counted, none can appear: a fork inherits from one that is counted. */
	if (atomic_read(&stream->nr_tasks))
		mirror_watches_remove_stream(stream);
	synchronize_rcu();

	put_target_cgroup(scope->cgroup);
	put_pid(scope->excluded);
	put_pid(scope->leaving);
	kvfree(scope->exited);
}
