// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/smp.h>

#include "compat/compat.h"
#include "core/damage.h"
#include "record/record.h"
#include "sources/counters.h"
#include "sources/exact_maps.h"
#include "sources/process_end.h"
#include "sources/sideband.h"

static void start_itrace(const struct mirror_hook *hook, const struct task_struct *task)
{
	struct mirror_writer writer;

	if (likely(!this_cpu_read(hook->stream->cpus->itrace_start_due)))
		return;
	mirror_writer_open(&writer, hook, task);
	mirror_writer_close(&writer);
}

static void catch_up_here(void *data)
{
	struct mirror_stream *stream = data;
	const struct mirror_hook *hook = mirror_hook_watching(stream, current);
	const bool watched = hook && mirror_hook_enabled(hook);

	if (watched)
		start_itrace(hook, current);
	mirror_counters_charge(stream, watched);
}

/* For tasks that are on a CPU already, there is no switch to go by. */
void mirror_event_watch_changed(struct mirror_stream *stream)
{
	if (stream->settings.flags & PERFMIRROR_F_ITRACE_START || stream->settings.values_read)
		on_each_cpu(catch_up_here, stream, true);
}

/* Some tasks are no longer watched. On return, none of them writes or is counted. */
void mirror_event_watch_ended(struct mirror_stream *stream)
{
	mirror_event_watch_changed(stream);
	synchronize_rcu();
	/* A probe that was under way may have set the counters going again. */
	mirror_event_watch_changed(stream);
}

void mirror_event_mmap(struct mirror_hook *hook, struct vm_area_struct *vma)
{
	struct mirror_mapping mapping;
	struct mirror_writer writer;

	mapping.vma = NULL;
	for (; hook; hook = mirror_hook_next(hook, current)) {
		const struct mirror_settings *settings = &hook->stream->settings;

		if (!mirror_hook_enabled(hook) || !mirror_wants_mapping(settings, vma))
			continue;
		/* perf reports the next program's stack, even if the exec then fails. */
		if (unlikely(vma->vm_mm != current->mm) && mirror_is_exact(hook->stream))
			continue;
		if (!mapping.vma)
			mirror_mapping_describe(&mapping, vma);
		if (settings->attr.build_id)
			mirror_mapping_add_build_id(&mapping);

		mirror_writer_open(&writer, hook, current);
		if (!mirror_write_mapping(&writer, 0, &mapping))
			mirror_damage_process(hook->stream, writer.pids.pid);
		mirror_writer_close(&writer);
	}
}

static void enable_on_exec(struct mirror_hook *hook)
{
	const unsigned long gate = READ_ONCE(hook->stream->gate);

	WRITE_ONCE(hook->enable_on_exec, false);
	if (gate == MIRROR_GATE_STOPPED)
		return;
	WRITE_ONCE(hook->epoch, gate);
	start_itrace(hook, current);
	mirror_counters_charge(hook->stream, true);
}

/* The COMM would be too late: perf is on before it, and the task may be switched out there. */
void mirror_event_exec(struct mirror_hook *hook)
{
	for (; hook; hook = mirror_hook_next(hook, current)) {
		if (hook->enable_on_exec)
			enable_on_exec(hook);
	}
}

void mirror_event_comm(struct mirror_hook *hook, struct task_struct *task, bool exec)
{
	struct mirror_writer writer;
	struct mirror_pids pids;

	for (; hook; hook = mirror_hook_next(hook, current)) {
		if (exec)
			mirror_process_end_note_start(hook, task);
		if (!mirror_hook_enabled(hook) || !hook->stream->settings.attr.comm)
			continue;

		pids = mirror_task_pids(hook->stream, task);
		mirror_writer_open(&writer, hook, current);
		if (!mirror_write_comm(&writer, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, pids, task))
			mirror_damage_process(hook->stream, pids.pid);
		mirror_writer_close(&writer);
	}
}

static bool child_inherits(const struct mirror_hook *hook, struct task_struct *child)
{
	const struct perf_event_attr *attr = &hook->stream->settings.attr;

	return hook->task && attr->inherit && !mirror_stream_stopping(hook->stream) &&
	       (!attr->inherit_thread || same_thread_group(child, current));
}

static void write_fork(const struct mirror_hook *hook, struct task_struct *child, int missed)
{
	struct mirror_stream *stream = hook->stream;
	const struct mirror_pids pids = mirror_task_pids(stream, child);
	struct mirror_writer writer;

	mirror_writer_open(&writer, hook, current);
	if (stream->settings.task_records) {
		if (!mirror_write_task(&writer, PERF_RECORD_FORK, 0, pids, writer.pids))
			mirror_damage_process(stream, pids.pid);
		if (stream->damage)
			mirror_damage_inherit(stream, writer.pids, pids);
	}
	if (mirror_is_exact(stream) && child->mm && child->mm == current->mm &&
	    !same_thread_group(child, current))
		mirror_exact_write_sharing(&writer, pids, writer.pids);
	if (unlikely(missed) && stream->settings.flags & PERFMIRROR_F_NOTICES) {
		const struct perfmirror_missed_task notice = {
			.pid = pids.pid,
			.tid = pids.tid,
			.error = -missed,
		};

		mirror_write_synth(&writer, PERFMIRROR_SYNTH_MISSED_TASK, &notice, sizeof(notice));
	}
	mirror_writer_close(&writer);
}

void mirror_event_fork(struct mirror_hook *hook, struct task_struct *child)
{
	for (; hook; hook = mirror_hook_next(hook, current)) {
		const int missed = child_inherits(hook, child) ? mirror_hook_inherit(hook, child) :
								 0;

		mirror_process_end_note_start(hook, child);
		if (unlikely(missed))
			atomic_long_inc(&hook->stream->missed_tasks);
		if (mirror_hook_enabled(hook) && (hook->stream->settings.task_records || missed))
			write_fork(hook, child, missed);
	}
}

static void write_exit(const struct mirror_hook *hook)
{
	const struct mirror_pids parent = mirror_parent_pids(hook->stream, current);
	struct mirror_writer writer;

	mirror_writer_open(&writer, hook, current);
	if (!mirror_write_task(&writer, PERF_RECORD_EXIT, 0, writer.pids, parent))
		mirror_damage_exit(hook->stream, writer.pids, parent);
	if (mirror_is_exact(hook->stream))
		mirror_process_end_note_exit(&writer, hook);
	mirror_writer_close(&writer);
}

static void exit_from(struct mirror_hook *hook)
{
	/* First, so that no snapshot describes the task after its EXIT. */
	if (hook->task && !mirror_hook_remove(hook))
		return;
	if (mirror_hook_enabled(hook) && hook->stream->settings.task_records)
		write_exit(hook);
	if (hook->task) {
		mirror_counters_charge(hook->stream, false);
		mirror_hook_uncount(hook->stream, 1);
	}
}

/* Also for a live task that has made itself undumpable by an exec. */
void mirror_event_exit(struct mirror_hook *hook)
{
	for (; hook; hook = mirror_hook_next(hook, current)) {
		if (mirror_is_exact(hook->stream)) {
			spin_lock(mirror_process_end_lock());
			exit_from(hook);
			spin_unlock(mirror_process_end_lock());
		} else {
			exit_from(hook);
		}
	}
}

static void write_switch(const struct mirror_hook *hook, struct task_struct *task,
			 struct task_struct *other, u16 misc)
{
	const struct mirror_stream *stream = hook->stream;
	struct mirror_writer writer;

	mirror_writer_open(&writer, hook, task);
	if (hook->task) {
		mirror_write_switch(&writer, misc);
	} else {
		/* Else each wake-up of the recorder would be the cause of the next. */
		if (mirror_scope_excludes(stream, other))
			writer.urgency = MIRROR_URGENCY_NONE;
		mirror_write_cpu_switch(&writer, misc, mirror_task_pids(stream, other));
	}
	mirror_writer_close(&writer);
}

void mirror_event_switch_out(struct mirror_hook *hook, struct task_struct *prev,
			     struct task_struct *next)
{
	u16 misc = PERF_RECORD_MISC_SWITCH_OUT;

	if (task_is_runnable(prev))
		misc |= PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	for (; hook; hook = mirror_hook_next(hook, prev)) {
		mirror_counters_charge(hook->stream, false);
		if (mirror_hook_enabled(hook) && hook->stream->settings.attr.context_switch)
			write_switch(hook, prev, next, misc);
	}
}

void mirror_event_switch_in(struct mirror_hook *hook, struct task_struct *next,
			    struct task_struct *prev)
{
	for (; hook; hook = mirror_hook_next(hook, next)) {
		if (!mirror_hook_enabled(hook))
			continue;
		mirror_counters_charge(hook->stream, true);
		if (hook->stream->settings.attr.context_switch)
			write_switch(hook, next, prev, 0);
		else
			start_itrace(hook, next);
	}
}

/* A task that comes into a scope is as unknown as one that was there first. */
static void welcome(const struct mirror_hook *hook, struct task_struct *task)
{
	struct mirror_stream *stream = hook->stream;
	struct task_struct *thread;

	if (mirror_is_exact(stream)) {
		rcu_read_lock();
		for_each_thread(task, thread) {
			if (!(READ_ONCE(thread->flags) & PF_EXITING))
				mirror_process_end_note_start(hook, thread);
		}
		rcu_read_unlock();
	}
	if (mirror_hook_enabled(hook) && stream->settings.flags & PERFMIRROR_F_SNAPSHOT)
		mirror_damage_newcomer(stream, mirror_task_pids(stream, task).pid);
}

/* Goes by @cgroup: a leader that has exited stays behind when its threads move. */
void mirror_event_new_cgroup(struct task_struct *task, struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUPS
	const struct mirror_hook *hook;

	hlist_for_each_entry_rcu(hook, &mirror_scope_hooks, node) {
		struct cgroup *watched = hook->stream->scope.cgroup;

		if (watched && cgroup_is_descendant(cgroup, watched))
			welcome(hook, task);
	}
#endif
}

/* No FORK tells of a child whose parent, the current task, is outside the scope. */
void mirror_event_born_inside(struct mirror_hook *hook, struct task_struct *child)
{
	for (; hook; hook = mirror_hook_next(hook, child)) {
		if (!hook->task && !mirror_scope_covers(hook->stream, current))
			welcome(hook, child);
	}
}
