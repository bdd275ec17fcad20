// SPDX-License-Identifier: GPL-2.0-only
/* Decides which streams get which side-band records when a probe fires. */
#include <linux/smp.h>

#include "compat/compat.h"
#include "core/damage.h"
#include "counters/parking.h"
#include "counters/task_counters.h"
#include "record/fast_path.h"
#include "record/record.h"
#include "record/site.h"
#include "sources/containers.h"
#include "sources/exact_maps.h"
#include "sources/process_end.h"
#include "sources/sideband.h"
#include "sources/unwatched.h"

static noinline void write_itrace_start(const struct mirror_watch *watch,
					const struct task_struct *task)
{
	struct mirror_writer writer;

	mirror_writer_open(&writer, watch, task);
	mirror_writer_close(&writer);
}

static __always_inline void start_itrace(const struct mirror_watch *watch,
					 const struct task_struct *task)
{
	if (unlikely(this_cpu_read(watch->stream->cpus->itrace_start_due)))
		write_itrace_start(watch, task);
}

static __always_inline void call_sched_in_types(const struct mirror_watch *watch,
						struct task_struct *task)
{
	if (mirror_site_is_used(watch->stream, PERFMIRROR_SITE_SCHED_IN))
		mirror_site_sched_in(watch, task);
}

static void sync_this_cpu(void *data)
{
	struct mirror_stream *stream = data;
	const struct mirror_watch *watch = mirror_watch_of(stream, current);

	if (watch && mirror_watch_enabled(watch)) {
		call_sched_in_types(watch, current);
		start_itrace(watch, current);
	}
}

/*
 * Call this after watches were added or enabled. ITRACE_START follows a
 * context switch, and a task that is running has none to come.
 */
void mirror_sync_running_tasks(struct mirror_stream *stream)
{
	if (stream->settings.flags & PERFMIRROR_F_ITRACE_START ||
	    mirror_site_is_used(stream, PERFMIRROR_SITE_SCHED_IN))
		on_each_cpu(sync_this_cpu, stream, true);
}

static __always_inline bool wants_mapping(const struct mirror_watch *watch,
					  const struct vm_area_struct *vma)
{
	/* perf reports the next program's stack, even if the exec then fails. */
	return mirror_watch_enabled(watch) && mirror_wants_mapping(&watch->stream->settings, vma) &&
	       !(mirror_is_exact(watch->stream) && unlikely(vma->vm_mm != current->mm));
}

/* For @watch and all that follow it, which share one description. */
static noinline void write_mapping_to_rest(struct mirror_watch *watch, struct vm_area_struct *vma)
{
	struct mirror_mapping mapping;
	struct mirror_writer writer;

	mirror_mapping_describe(&mapping, vma);
	for (; watch; watch = mirror_watch_next(watch, current)) {
		const struct mirror_settings *settings = &watch->stream->settings;

		if (!wants_mapping(watch, vma))
			continue;
		if (unlikely(settings->mapping_extras))
			mirror_mapping_add_extras(&mapping, settings, false);

		mirror_writer_open(&writer, watch, current);
		if (!mirror_write_mapping(&writer, 0, &mapping))
			mirror_damage_process(watch->stream, writer.pids.pid);
		mirror_writer_close(&writer);
	}
	mirror_mapping_release(&mapping);
}

void mirror_sideband_mmap(struct mirror_watch *watch, struct vm_area_struct *vma)
{
	do {
		if (wants_mapping(watch, vma) && !mirror_write_mapping_fast(watch, vma)) {
			write_mapping_to_rest(watch, vma);
			return;
		}
	} while ((watch = mirror_watch_next(watch, current)));
}

static void enable_on_exec(struct mirror_watch *watch)
{
	const unsigned long gate = READ_ONCE(watch->stream->gate);

	if (gate != MIRROR_GATE_STOPPED) {
		WRITE_ONCE(watch->epoch, gate);
		call_sched_in_types(watch, current);
		start_itrace(watch, current);
		/* No snapshot describes a command, which is watched only from here on. */
		if (watch->stream->settings.flags & PERFMIRROR_F_CONTAINER)
			mirror_report_namespaces(watch, current);
	}
	WRITE_ONCE(watch->enable_on_exec, false);
}

/* perf enables on exec before the COMM, and a SWITCH record can come in between. */
void mirror_sideband_exec(struct mirror_watch *watch)
{
	for (; watch; watch = mirror_watch_next(watch, current)) {
		if (watch->enable_on_exec)
			enable_on_exec(watch);
	}
}

void mirror_sideband_comm(struct mirror_watch *watch, struct task_struct *task, bool exec)
{
	struct mirror_writer writer;
	struct mirror_pids pids;

	for (; watch; watch = mirror_watch_next(watch, current)) {
		if (exec)
			mirror_process_end_note_start(watch, task);
		if (!mirror_watch_enabled(watch) || !watch->stream->settings.attr.comm)
			continue;

		pids = mirror_task_pids(watch->stream, task);
		mirror_writer_open(&writer, watch, current);
		if (!mirror_write_comm(&writer, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, pids, task))
			mirror_damage_process(watch->stream, pids.pid);
		else if (exec && mirror_is_exact(watch->stream))
			mirror_damage_set_sharer(watch->stream, pids.pid, false);
		mirror_writer_close(&writer);
	}
}

static bool child_inherits(const struct mirror_watch *watch, struct task_struct *child)
{
	const struct perf_event_attr *attr = &watch->stream->settings.attr;

	return watch->task && attr->inherit && !mirror_stream_stopping(watch->stream) &&
	       (!attr->inherit_thread || same_thread_group(child, current));
}

static int inherit(struct mirror_watch *watch, struct task_struct *child)
{
	const int err = mirror_watch_inherit(watch, child);

	if (watch->stream->counters)
		mirror_task_counters_fork(watch, child);
	return err;
}

static void write_missed_task(struct mirror_writer *writer, struct mirror_pids child, int err)
{
	const struct perfmirror_missed_task notice = {
		.pid = child.pid,
		.tid = child.tid,
		.error = -err,
	};

	if (writer->stream->settings.flags & PERFMIRROR_F_NOTICES &&
	    mirror_write_synth(writer, PERFMIRROR_SYNTH_MISSED_TASK, &notice, sizeof(notice)))
		return;
	/* A replay must learn of it even so. For E2BIG, it has from the FORK_COPY. */
	if (err != -E2BIG)
		mirror_write_unwatched(writer, child, PERFMIRROR_UNWATCHED_OUTSIDE);
}

/* Says so if the child is not watched: by the attr's wish, or by CLONE_INTO_CGROUP. */
static void note_unwatched_child(struct mirror_writer *writer, const struct mirror_watch *watch,
				 struct task_struct *child, struct mirror_pids pids)
{
	if (watch->task) {
		if (mirror_is_exact(watch->stream) && !mirror_watch_find(watch->stream, child))
			mirror_write_unwatched(writer, pids, PERFMIRROR_UNWATCHED_OUTSIDE);
	} else if (!mirror_scope_covers(watch->stream, child) ||
		   mirror_is_outside_cgroup(watch->stream, child)) {
		mirror_write_unwatched(writer, pids, PERFMIRROR_UNWATCHED_LEFT_CGROUP);
	}
}

static noinline void write_fork(const struct mirror_watch *watch, struct task_struct *child,
				int missed)
{
	struct mirror_stream *stream = watch->stream;
	const struct mirror_pids pids = mirror_task_pids(stream, child);
	struct mirror_writer writer;
	bool inexact_copy;

	mirror_writer_open(&writer, watch, current);
	if (stream->settings.task_records &&
	    !mirror_write_task(&writer, PERF_RECORD_FORK, 0, pids, writer.pids, child))
		mirror_damage_process(stream, pids.pid);

	inexact_copy = mirror_is_exact(stream) && !mirror_exact_fork(&writer, child);
	if (stream->damage && stream->settings.task_records) {
		mirror_damage_inherit(stream, writer.pids, pids, inexact_copy);
	} else if (inexact_copy && !missed) {
		atomic_long_inc(&stream->missed_tasks);
		write_missed_task(&writer, pids, -E2BIG);
	}

	if (unlikely(missed))
		write_missed_task(&writer, pids, missed);
	else
		note_unwatched_child(&writer, watch, child, pids);
	mirror_writer_close(&writer);
}

void mirror_sideband_fork(struct mirror_watch *watch, struct task_struct *child)
{
	for (; watch; watch = mirror_watch_next(watch, current)) {
		const int missed = child_inherits(watch, child) ? inherit(watch, child) : 0;

		mirror_process_end_note_start(watch, child);
		if (unlikely(missed))
			atomic_long_inc(&watch->stream->missed_tasks);
		if (mirror_watch_enabled(watch) &&
		    (missed || (watch->stream->settings.task_records &&
				!mirror_write_fork_fast(watch, child))))
			write_fork(watch, child, missed);
		mirror_report_namespaces(watch, child);
	}
}

/* The kernel ends perf's events of a task that an exec has made undumpable. */
static noinline void write_unwatched_exec(const struct mirror_watch *watch)
{
	struct mirror_writer writer;

	mirror_writer_open(&writer, watch, current);
	mirror_write_unwatched(&writer, writer.pids, PERFMIRROR_UNWATCHED_EXEC);
	mirror_writer_close(&writer);
}

static noinline void write_exit(const struct mirror_watch *watch)
{
	const struct mirror_pids parent = mirror_parent_pids(watch->stream, current);
	struct mirror_writer writer;

	mirror_writer_open(&writer, watch, current);
	if (!mirror_write_task(&writer, PERF_RECORD_EXIT, 0, writer.pids, parent, current))
		mirror_damage_keep_end(watch->stream, &(struct mirror_lost_end){
							      .task = writer.pids,
							      .parent = parent,
						      });
	if (mirror_is_exact(watch->stream)) {
		mirror_process_end_note_exit(&writer, watch);
		/* A scope still watches it after a setuid exec, but readers end it here. */
		if (!(current->flags & PF_EXITING) && !watch->task && watch->stream->damage)
			mirror_damage_request_snapshot(watch->stream, writer.pids.pid);
	}
	mirror_writer_close(&writer);
}

/* Some kernels end perf's events after exit_fs(), and no probe would then remove the watch. */
static bool keeps_exited_watch(const struct mirror_stream *stream)
{
	const struct mirror_subscriptions *all = mirror_subscribed(stream->subscriptions);

	return unlikely(all) && READ_ONCE(all->keeps_exited) && current->flags & PF_EXITING &&
	       current->fs;
}

static void handle_exit(struct mirror_watch *watch)
{
	const bool keep = keeps_exited_watch(watch->stream);

	/* First, so that no snapshot describes the task after its EXIT. */
	if (watch->task && !(keep ? mirror_watch_mark_exited(watch) : mirror_watch_remove(watch)))
		return;
	if (mirror_watch_enabled(watch)) {
		if (unlikely(!(current->flags & PF_EXITING)) && watch->task)
			write_unwatched_exec(watch);
		if (watch->stream->settings.task_records && !mirror_write_exit_fast(watch))
			write_exit(watch);
	}
	if (watch->task && !keep)
		mirror_watch_uncount(watch->stream, 1);
}

void mirror_sideband_late_exit(void)
{
	struct mirror_watch *watch = NULL;

	while ((watch = mirror_watch_next_or_exited(watch, current)) && watch->task) {
		if (!watch->live_task && mirror_watch_remove(watch))
			mirror_watch_uncount(watch->stream, 1);
	}
}

/* The kernel also takes this path for a task that lives on after a setuid exec. */
void mirror_sideband_exit(struct mirror_watch *watch)
{
	for (; watch; watch = mirror_watch_next(watch, current)) {
		if (mirror_is_exact(watch->stream)) {
			raw_spin_lock(mirror_process_end_lock());
			handle_exit(watch);
			raw_spin_unlock(mirror_process_end_lock());
		} else {
			handle_exit(watch);
		}
	}
}

noinline void mirror_write_any_switch(const struct mirror_watch *watch, struct task_struct *task,
				      struct task_struct *other, u16 misc)
{
	const struct mirror_stream *stream = watch->stream;
	struct mirror_writer writer;

	mirror_writer_open(&writer, watch, task);
	if (!watch->cpu_wide) {
		mirror_write_switch(&writer, misc, task, other);
	} else {
		/* Waking the recorder is a switch too, which must not wake it again. */
		if (mirror_scope_excludes(stream, other) ||
		    (COMPAT_LOCKS_SLEEP &&
		     (task == mirror_worker.task || other == mirror_worker.task)))
			writer.urgency = MIRROR_URGENCY_NONE;
		mirror_write_cpu_switch(&writer, misc, task, other);
	}
	mirror_writer_close(&writer);
}

static __always_inline void write_switch(const struct mirror_watch *watch, struct task_struct *task,
					 struct task_struct *other, u16 misc)
{
	struct mirror_writer writer;
	void *body;

	if (watch->task && mirror_has_fast_path(watch->stream) &&
	    mirror_fast_add(&writer, watch, task, PERF_RECORD_SWITCH, misc, 0, &body))
		mirror_stream_writer_close(&writer);
	else
		mirror_write_any_switch(watch, task, other, misc);
}

/* Those of events come last, and sources/events.c has a quicker way through them. */
static __always_inline bool is_of_stream(const struct mirror_watch *watch)
{
	return watch && !watch->stream->event;
}

/* The two records share an entry of the ring, and so one reading of the clock. */
static __always_inline bool write_both_switches(const struct mirror_watch *out,
						const struct mirror_watch *in,
						struct task_struct *prev, struct task_struct *next)
{
	const unsigned int size = sizeof(struct perf_event_header) + MIRROR_USUAL_SAMPLE_ID_SIZE;
	const struct mirror_stream *stream = out->stream;
	struct perf_event_header *header;
	struct mirror_writer writer;

	if (in->stream != stream || !out->task || !stream->settings.attr.context_switch ||
	    !mirror_has_fast_path(stream) || !mirror_watch_enabled(out) ||
	    !mirror_watch_enabled(in))
		return false;
	header = mirror_fast_claim(&writer, out, prev, 2 * size);
	if (!header)
		return false;
	local_add(2, &writer.cpu->produced[PERF_RECORD_SWITCH]);

	*header = (struct perf_event_header){ PERF_RECORD_SWITCH, mirror_switch_out_misc(prev),
					      size };
	mirror_put_sample_id(&writer, (u64 *)(header + 1), MIRROR_USUAL_FIELDS);
	header = (void *)header + size;
	writer.pids = mirror_task_pids(stream, next);
	*header = (struct perf_event_header){ PERF_RECORD_SWITCH, 0, size };
	mirror_put_sample_id(&writer, (u64 *)(header + 1), MIRROR_USUAL_FIELDS);
	mirror_stream_writer_close(&writer);
	return true;
}

void mirror_sideband_switch(struct task_struct *prev, struct task_struct *next)
{
	struct mirror_watch *watch = mirror_watch_first(prev), *in = mirror_watch_first(next);

	if (watch && in && write_both_switches(watch, in, prev, next)) {
		watch = mirror_watch_next(watch, prev);
		in = mirror_watch_next(in, next);
	}
	for (; is_of_stream(watch); watch = mirror_watch_next(watch, prev)) {
		if (watch->stream->settings.attr.context_switch && mirror_watch_enabled(watch))
			write_switch(watch, prev, next, mirror_switch_out_misc(prev));
	}
	if (!hlist_empty(&mirror_scope_watches))
		mirror_parking_switch(prev, next);

	for (watch = in; is_of_stream(watch); watch = mirror_watch_next(watch, next)) {
		if (!mirror_watch_enabled(watch))
			continue;
		call_sched_in_types(watch, next);
		if (watch->stream->settings.attr.context_switch)
			write_switch(watch, next, prev, 0);
		else
			start_itrace(watch, next);
	}
}
