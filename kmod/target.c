// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/sched/task.h>

#include "core/watch.h"
#include "sources/probes.h"
#include "sources/sideband.h"
#include "target.h"

/* Hooking the threads of one target. */
struct attach {
	struct mirror_stream *stream;
	/* Allocated outside RCU, for when memory is short inside. */
	struct mirror_hook *spare;
	/* Hooks that were removed again, as their threads had begun to exit. */
	unsigned int taken_back;
	bool hooked_some;
	bool found_some;
};

static bool is_scope(const struct perfmirror_target *target)
{
	return target->kind == PERFMIRROR_TARGET_ALL || target->kind == PERFMIRROR_TARGET_CGROUP;
}

static bool target_is_valid(const struct perfmirror_target *target)
{
	const u32 flags = is_scope(target) ? PERFMIRROR_TARGET_F_EXCLUDE_SELF : 0;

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

/* Needs RCU. A thread that is exiting, or hooked already, is no error here. */
static int hook_thread(struct attach *attach, struct task_struct *thread)
{
	struct mirror_stream *stream = attach->stream;
	struct mirror_hook *hook;
	int err;

	if (READ_ONCE(thread->flags) & PF_EXITING)
		return 0;
	if (mirror_hook_find(stream, thread)) {
		attach->found_some = true;
		return 0;
	}

	hook = attach->spare ?: mirror_hook_alloc(stream, GFP_NOWAIT);
	if (!hook)
		return -EAGAIN;
	err = mirror_hook_insert(hook, thread);
	attach->spare = err ? hook : NULL;
	if (err == -EEXIST) {
		/* It is new, and has just inherited. */
		attach->found_some = true;
		return 0;
	}
	if (err)
		return err;

	/*
	 * Either the thread sees its hook, or we see what it did before: that
	 * it set PF_EXITING, or put a new thread on the list. Pairs with the
	 * decrement of signal->live in do_exit(), and with on_fork().
	 */
	smp_mb();
	if (!(READ_ONCE(thread->flags) & PF_EXITING))
		attach->hooked_some = true;
	else if (mirror_hook_remove(hook))
		attach->taken_back++;
	return 0;
}

/*
 * New threads join at the list's tail. So one whose creator had no hook to
 * pass on is still ahead of this walk.
 */
static int hook_threads(struct attach *attach, struct task_struct *task, bool whole_process)
{
	struct task_struct *thread;
	int err = 0;

	rcu_read_lock();
	if (whole_process) {
		for_each_thread(task, thread) {
			err = hook_thread(attach, thread);
			if (err)
				break;
		}
	} else {
		err = hook_thread(attach, task);
	}
	rcu_read_unlock();
	return err;
}

static int hook_tasks(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	struct attach attach = { .stream = stream };
	struct task_struct *task;
	int err;

	if (stream->scope.hook)
		return -EBUSY;
	task = get_target_task(target);
	if (IS_ERR(task))
		return PTR_ERR(task);

	do {
		attach.spare = mirror_hook_alloc(stream, GFP_KERNEL);
		if (!attach.spare)
			err = -ENOMEM;
		else
			err = hook_threads(&attach, task,
					   target->kind == PERFMIRROR_TARGET_PROCESS);
		if (err == -EAGAIN && fatal_signal_pending(current))
			err = -EINTR;
	} while (err == -EAGAIN);
	mirror_hook_discard(attach.spare);
	put_task_struct(task);
	if (attach.taken_back) {
		mirror_event_watch_ended(stream);
		mirror_hook_uncount(stream, attach.taken_back);
	}

	if (!attach.hooked_some && (stream->had_tasks || !atomic_read(&stream->nr_tasks)))
		return err ?: attach.found_some ? -EEXIST : -ESRCH;

	/* Pairs with the acquire in mirror_stream_ended(). */
	smp_store_release(&stream->had_tasks, true);
	/* They may all be gone again, and have found nobody to wake. */
	mirror_hook_uncount(stream, 0);
	mirror_event_watch_changed(stream);
	return err;
}

static struct cgroup *get_target_cgroup(struct mirror_stream *stream, int fd)
{
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup = cgroup_get_from_fd(fd);
	int err;

	if (IS_ERR(cgroup))
		return ERR_PTR(-EBADF);
	err = mirror_stream_need_probes(stream, BIT(MIRROR_PROBE_CGROUP));
	if (!err)
		return cgroup;
	cgroup_put(cgroup);
	return ERR_PTR(err);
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

static int hook_scope(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	struct mirror_scope *scope = &stream->scope;
	struct cgroup *cgroup = NULL;
	struct mirror_hook *hook;

	if (scope->hook || stream->had_tasks)
		return -EBUSY;

	if (stream->settings.flags & PERFMIRROR_F_EXACT_MAPS) {
		scope->exited = scope->exited ?: mirror_pid_bitmap_alloc();
		if (!scope->exited)
			return -ENOMEM;
	}
	if (target->kind == PERFMIRROR_TARGET_CGROUP)
		cgroup = get_target_cgroup(stream, target->id);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);

	hook = mirror_hook_alloc(stream, GFP_KERNEL);
	if (!hook) {
		put_target_cgroup(cgroup);
		return -ENOMEM;
	}
	hook->enable_on_exec = false;

	scope->cgroup = cgroup;
	if (target->flags & PERFMIRROR_TARGET_F_EXCLUDE_SELF)
		scope->excluded = get_pid(task_tgid(current));
	/* Pairs with the acquire in mirror_hook_watching(). */
	smp_store_release(&scope->hook, hook);
	mirror_hook_insert_scope(hook);
	mirror_event_watch_changed(stream);
	return 0;
}

int mirror_target_hook(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	lockdep_assert_held(&stream->control_lock);

	if (!target_is_valid(target))
		return -EINVAL;
	if (stream->stopped)
		return -ESHUTDOWN;
	return is_scope(target) ? hook_scope(stream, target) : hook_tasks(stream, target);
}

static unsigned int unhook_threads(struct mirror_stream *stream, struct task_struct *task,
				   bool whole_process)
{
	unsigned int removed = 0;
	struct task_struct *thread;
	struct mirror_hook *hook;

	rcu_read_lock();
	for_each_thread(task, thread) {
		hook = whole_process || thread == task ? mirror_hook_find(stream, thread) : NULL;
		if (hook && mirror_hook_remove(hook))
			removed++;
	}
	rcu_read_unlock();

	if (removed) {
		mirror_event_watch_ended(stream);
		mirror_hook_uncount(stream, removed);
	}
	return removed;
}

int mirror_target_unhook(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	struct task_struct *task;
	int err = -ENOENT;

	lockdep_assert_held(&stream->control_lock);

	if (!target_is_valid(target) || is_scope(target))
		return -EINVAL;
	task = get_target_task(target);
	if (IS_ERR(task))
		return PTR_ERR(task);

	/* Again and again, as a new thread can inherit from a hook on its way out. */
	while (unhook_threads(stream, task, target->kind == PERFMIRROR_TARGET_PROCESS)) {
		err = 0;
		if (fatal_signal_pending(current))
			break;
	}
	put_task_struct(task);
	return err;
}

/* Afterwards no producer can reach @stream, whose gate must be closed for good. */
void mirror_target_remove_all(struct mirror_stream *stream)
{
	struct mirror_scope *scope = &stream->scope;

	if (scope->hook)
		mirror_hook_remove(scope->hook);
	/* A new hook needs an old one, which is counted until its fork is over. */
	if (atomic_read(&stream->nr_tasks))
		mirror_hooks_remove_stream(stream);
	synchronize_rcu();

	put_target_cgroup(scope->cgroup);
	put_pid(scope->excluded);
	kvfree(scope->exited);
}
