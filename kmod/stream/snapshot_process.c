// SPDX-License-Identifier: GPL-2.0-only
/* Describes one process: its threads, their names and its mappings. */
#include <linux/mm.h>
#include <linux/sched/clock.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "core/batch.h"
#include "record/container.h"
#include "record/record.h"
#include "sources/exact_maps.h"
#include "sources/unwatched.h"
#include "stream/snapshot_exec.h"
#include "stream/snapshot_mm_users.h"
#include "stream/snapshot_process.h"

/* Bounds the time under a process's mmap lock when few of its VMAs get a record. */
#define MAX_VISITS_PER_STEP 1024

#define MMAP_LOCK_SPIN_NS (50 * NSEC_PER_USEC)

/* Needs RCU. */
static struct task_struct *first_covered_thread(const struct mirror_process_snapshot *process)
{
	struct task_struct *leader = pid_task(process->tgid, PIDTYPE_TGID);
	struct task_struct *thread;

	if (!leader)
		return NULL;
	for_each_thread(leader, thread) {
		if (mirror_snapshot_covers(process->stream, thread))
			return thread;
	}
	return NULL;
}

static void stage_task(struct mirror_stream *stream, struct task_struct *task,
		       struct mirror_pids pids, struct mirror_pids parent)
{
	struct mirror_writer writer;

	mirror_writer_open_staged(&writer, stream, pids);
	if (stream->settings.task_records)
		mirror_write_task(&writer, PERF_RECORD_FORK,
				  PERF_RECORD_MISC_FORK_EXEC | PERFMIRROR_MISC_SYNTHETIC, pids,
				  parent, task);
	if (stream->settings.attr.comm)
		mirror_write_comm(&writer, PERFMIRROR_MISC_SYNTHETIC, pids, task);
	if (stream->settings.attr.namespaces)
		mirror_write_namespaces(&writer, pids, task);
}

static struct mirror_pids leader_pids(const struct mirror_process_snapshot *process)
{
	const u32 pid = mirror_pid_nr(process->stream, process->tgid);

	return (struct mirror_pids){ .pid = pid, .tid = pid };
}

/*
 * Needs RCU. The process has no watched thread left to describe it by. If it is
 * exiting, its EXIT may be still to come, so say that what readers have is wrong.
 */
static void stage_too_late(const struct mirror_process_snapshot *process)
{
	struct task_struct *leader = pid_task(process->tgid, PIDTYPE_TGID);
	struct mirror_stream *stream = process->stream;
	struct mirror_writer writer;

	if (!leader || !(READ_ONCE(leader->flags) & PF_EXITING) ||
	    (READ_ONCE(stream->scope.watch) && !mirror_scope_covers(stream, leader)))
		return;
	mirror_writer_open_staged(&writer, stream, leader_pids(process));
	mirror_write_unwatched(&writer, writer.pids, PERFMIRROR_UNWATCHED_EXITING);
}

/* Needs RCU. For a thread that had a live FORK before its parent had a COMM. */
static void stage_comm(struct mirror_stream *stream, struct task_struct *thread)
{
	struct mirror_writer writer;

	if (!thread || !stream->settings.attr.comm || !mirror_snapshot_covers(stream, thread))
		return;
	mirror_writer_open_staged(&writer, stream, mirror_task_pids(stream, thread));
	/* It can have exited and been reaped since that test. */
	if (writer.pids.tid != U32_MAX)
		mirror_write_comm(&writer, PERFMIRROR_MISC_SYNTHETIC, writer.pids, thread);
}

static unsigned int count_threads(const struct mirror_process_snapshot *process)
{
	struct task_struct *leader;
	unsigned int count;

	rcu_read_lock();
	leader = pid_task(process->tgid, PIDTYPE_TGID);
	count = leader ? get_nr_threads(leader) : 0;
	rcu_read_unlock();
	return count;
}

/* Needs RCU. Stages the leader's FORK and COMM, and who else uses the address space. */
static void stage_exact_leader(struct mirror_process_snapshot *process, struct task_struct *leader,
			       struct task_struct *watched)
{
	struct mirror_stream *stream = process->stream;
	struct mirror_writer writer;
	bool shared;

	process->known_mm = READ_ONCE(watched->mm);
	shared = mirror_mm_may_be_shared(watched);
	mirror_writer_open_staged(&writer, stream, leader_pids(process));
	/* The FORK parts it from those that it shares with, and no SHARE_VM will follow. */
	if (shared && process->search_budget <= 0)
		mirror_write_unwatched(&writer, writer.pids, PERFMIRROR_UNWATCHED_OUTSIDE);
	stage_task(stream, leader, writer.pids, process->parent);
	mirror_exact_forget_copies(stream, leader);
	mirror_stage_mm_users(&writer, watched, shared, &process->search_budget);
}

static enum mirror_process_part part_after_threads(const struct mirror_stream *stream)
{
	return stream->settings.flags & PERFMIRROR_F_EXEC_ARGS ? MIRROR_PROCESS_EXEC :
								 MIRROR_PROCESS_MAPPINGS;
}

/*
 * Threads are listed oldest first. Any that do not fit in the array were
 * created after the batch began, so their live FORK is still to come.
 */
static int stage_leader(struct mirror_process_snapshot *process)
{
	const unsigned int room = count_threads(process);
	struct mirror_stream *stream = process->stream;
	struct task_struct *leader, *watched, *thread;

	process->threads = kvmalloc_array(room, sizeof(*process->threads),
					  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!process->threads)
		return -ENOMEM;

	process->part = MIRROR_PROCESS_DONE;
	rcu_read_lock();
	leader = pid_task(process->tgid, PIDTYPE_TGID);
	watched = first_covered_thread(process);
	if (!leader) {
		stage_comm(stream, pid_task(process->tgid, PIDTYPE_PID));
	} else if (!watched) {
		stage_too_late(process);
	} else {
		process->leader_was_dead = READ_ONCE(leader->flags) & PF_EXITING;
		process->parent = mirror_parent_pids(stream, leader);
		if (mirror_is_exact(stream))
			stage_exact_leader(process, leader, watched);
		else
			stage_task(stream, leader, leader_pids(process), process->parent);
		for_each_thread(leader, thread) {
			if (process->nr_threads == room)
				break;
			if (thread != leader && mirror_snapshot_covers(stream, thread))
				process->threads[process->nr_threads++] = get_task_struct(thread);
		}
		process->part = process->nr_threads ? MIRROR_PROCESS_THREADS :
						      part_after_threads(stream);
	}
	rcu_read_unlock();
	return 0;
}

/* As in the records that the perf tool makes from /proc, a thread's parent is its leader. */
static void stage_threads(struct mirror_process_snapshot *process)
{
	struct mirror_stream *stream = process->stream;

	while (process->next_thread < process->nr_threads && mirror_stage_has_room(stream)) {
		struct task_struct *thread = process->threads[process->next_thread++];
		struct mirror_pids pids;

		rcu_read_lock();
		if (mirror_snapshot_covers(stream, thread)) {
			pids = mirror_task_pids(stream, thread);
			/* An exec may have made it the leader, which has had its FORK. */
			if (pids.tid != pids.pid && pids.tid != U32_MAX)
				stage_task(stream, thread, pids, leader_pids(process));
		}
		rcu_read_unlock();
		put_task_struct(thread);
		cond_resched();
	}
	if (process->next_thread == process->nr_threads)
		process->part = part_after_threads(stream);
}

static bool stage_mapping(struct mirror_writer *writer, struct task_struct *task,
			  struct vm_area_struct *vma)
{
	const struct mirror_settings *settings = &writer->stream->settings;
	struct mirror_mapping mapping;
	bool complete;

	if (settings->flags & PERFMIRROR_F_CONTAINER)
		mirror_container_read(task, true, &mapping.container);
	preempt_disable();
	mirror_mapping_describe(&mapping, vma);
	mapping.snapshot_task = task;
	if (settings->mapping_extras)
		mirror_mapping_add_extras(&mapping, settings, true);
	complete = mirror_mapping_is_complete(&mapping, settings);
	if (complete)
		mirror_write_mapping(writer, PERFMIRROR_MISC_SYNTHETIC, &mapping);
	mirror_mapping_release(&mapping);
	preempt_enable();
	return complete;
}

/* VMAs change, and get their live records, under the write lock. We hold the read lock. */
static int stage_some_mappings(struct mirror_process_snapshot *process,
			       struct mirror_writer *writer, struct task_struct *task,
			       struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, process->next_address);
	const struct mirror_stream *stream = process->stream;
	struct vm_area_struct *vma;
	unsigned int visits = 0;

	for_each_vma(iterator, vma) {
		if (!mirror_stage_has_room(stream) || visits++ == MAX_VISITS_PER_STEP)
			return 0;
		if (mirror_wants_mapping(&stream->settings, vma) &&
		    !stage_mapping(writer, task, vma))
			return -ENOMEM;
		process->next_address = vma->vm_end;
	}
	process->part = MIRROR_PROCESS_DEAD_LEADER;
	return 0;
}

static bool wants_mappings(const struct mirror_settings *settings)
{
	return settings->code_mappings || settings->attr.mmap_data;
}

/* Takes a step of either of the two parts that need the mmap lock, which we hold. */
static int stage_locked(struct mirror_process_snapshot *process, struct task_struct *task,
			struct mm_struct *mm, struct mirror_exec_files *files)
{
	struct mirror_stream *stream = process->stream;
	struct mirror_writer writer;
	bool current_owner;
	int err;

	mmap_assert_locked(mm);
	mirror_batch_begin(stream);

	rcu_read_lock();
	mirror_writer_open_staged(&writer, stream, mirror_task_pids(stream, task));
	current_owner = READ_ONCE(task->mm) == mm && mirror_snapshot_covers(stream, task);
	rcu_read_unlock();
	/* The task has just exec'd or exited. The next step looks at the process afresh. */
	if (!current_owner)
		return 0;

	if (process->part == MIRROR_PROCESS_MAPPINGS)
		return stage_some_mappings(process, &writer, task, mm);
	err = mirror_stage_exec(&writer, task, mm, files);
	if (!err)
		process->part = MIRROR_PROCESS_MAPPINGS;
	return err;
}

/*
 * The mmap lock can be held for ever, say by a task that waits for a dead file
 * server, and the reader must not hang with it. But a trylock alone would never
 * get a busy lock. So wait for the lock only after seeing its holder change.
 */
static bool lock_mappings(struct mirror_process_snapshot *process, struct mm_struct *mm)
{
	const u64 start = local_clock();
	const unsigned long holder = process->lock_holder ?: compat_mmap_lock_holder(mm);

	process->lock_holder = 0;
	while (!mmap_read_trylock(mm)) {
		if (compat_mmap_lock_holder(mm) != holder) {
			/* The new holder can be stuck too, so let any signal end the wait. */
			if (!down_read_interruptible(&mm->mmap_lock))
				return true;
			process->lock_holder = compat_mmap_lock_holder(mm);
			return false;
		}
		if (local_clock() - start > MMAP_LOCK_SPIN_NS) {
			process->lock_holder = holder;
			return false;
		}
		cpu_relax();
	}
	return true;
}

/*
 * An exec changes the address space some time before its COMM. Until then,
 * readers would put the new mappings into the old one, which others may share.
 */
static bool exec_comm_is_due(struct mirror_process_snapshot *process,
			     const struct task_struct *task, const struct mm_struct *mm)
{
	if (!mirror_is_exact(process->stream) || mm == process->known_mm)
		return false;
	if (task->in_execve)
		return true;
	process->known_mm = mm;
	return false;
}

static int stage_address_space(struct mirror_process_snapshot *process)
{
	struct mirror_exec_files files = {};
	struct task_struct *task = NULL;
	struct mm_struct *mm;
	int err = 0;

	rcu_read_lock();
	if (process->part == MIRROR_PROCESS_EXEC || wants_mappings(&process->stream->settings))
		task = first_covered_thread(process);
	if (task)
		get_task_struct(task);
	else
		stage_too_late(process);
	rcu_read_unlock();
	if (!task) {
		process->part = MIRROR_PROCESS_DEAD_LEADER;
		return 0;
	}

	mm = get_task_mm(task);
	if (mm) {
		if (!exec_comm_is_due(process, task, mm) && lock_mappings(process, mm)) {
			err = stage_locked(process, task, mm, &files);
			mmap_read_unlock(mm);
			mirror_exec_files_put(&files);
		} else {
			err = -EBUSY;
		}
		/* If this is the last reference, keep the slow teardown out of read(). */
		mmput_async(mm);
	} else if (!(READ_ONCE(task->flags) & PF_EXITING)) {
		/* A kernel thread. */
		process->part = MIRROR_PROCESS_DONE;
	}
	put_task_struct(task);
	return err;
}

/* Needs RCU. If another task has the id by now, an EXIT would end that one. */
static bool leader_needs_exit(const struct mirror_process_snapshot *process)
{
	struct mirror_stream *stream = process->stream;
	struct task_struct *task = pid_task(process->tgid, PIDTYPE_TGID);

	/* After an exec by another thread, that one is the leader, and alive. */
	if (task)
		return READ_ONCE(task->flags) & PF_EXITING;
	task = pid_task(find_pid_ns(leader_pids(process).pid, stream->pid_ns), PIDTYPE_PID);
	return !task || !mirror_snapshot_covers(stream, task);
}

/* Readers know a process by its leader, so even a dead one got a FORK. Add its EXIT. */
static void stage_dead_leader(struct mirror_process_snapshot *process)
{
	struct mirror_stream *stream = process->stream;
	struct mirror_writer writer;

	rcu_read_lock();
	if (leader_needs_exit(process)) {
		mirror_writer_open_staged(&writer, stream, leader_pids(process));
		mirror_write_task(&writer, PERF_RECORD_EXIT, PERFMIRROR_MISC_SYNTHETIC, writer.pids,
				  process->parent, pid_task(process->tgid, PIDTYPE_TGID));
	}
	rcu_read_unlock();
}

/* Needs an empty stage. After -ENOMEM or -EBUSY, the step can be tried again later. */
int mirror_process_snapshot_step(struct mirror_process_snapshot *process)
{
	switch (process->part) {
	case MIRROR_PROCESS_LEADER:
		mirror_batch_begin(process->stream);
		return stage_leader(process);
	case MIRROR_PROCESS_THREADS:
		mirror_batch_begin(process->stream);
		stage_threads(process);
		break;
	case MIRROR_PROCESS_EXEC:
	case MIRROR_PROCESS_MAPPINGS:
		return stage_address_space(process);
	case MIRROR_PROCESS_DEAD_LEADER:
		if (process->leader_was_dead && process->stream->settings.task_records) {
			mirror_batch_begin(process->stream);
			stage_dead_leader(process);
		}
		fallthrough;
	case MIRROR_PROCESS_DONE:
		mirror_process_snapshot_end(process);
		break;
	}
	return 0;
}

/* Leaves @process->tgid NULL if there is no such process any more. */
void mirror_process_snapshot_begin(struct mirror_process_snapshot *process, u32 pid)
{
	rcu_read_lock();
	process->tgid = get_pid(find_pid_ns(pid, process->stream->pid_ns));
	rcu_read_unlock();
}

void mirror_process_snapshot_end(struct mirror_process_snapshot *process)
{
	while (process->next_thread < process->nr_threads) {
		put_task_struct(process->threads[process->next_thread++]);
		cond_resched();
	}
	kvfree(process->threads);
	put_pid(process->tgid);
	*process = (struct mirror_process_snapshot){
		.stream = process->stream,
		.search_budget = process->search_budget,
	};
}
