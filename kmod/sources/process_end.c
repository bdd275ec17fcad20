// SPDX-License-Identifier: GPL-2.0-only
/* PROCESS_END records. */
#include <linux/hash.h>
#include <linux/spinlock.h>

#include "record/record.h"
#include "sources/process_end.h"

#define LOCK_HASH_BITS 6

static struct {
	/* Guards the order of EXITs: a process's threads write theirs one at a time. */
	raw_spinlock_t lock;
} ____cacheline_aligned exits[1 << LOCK_HASH_BITS];

raw_spinlock_t *mirror_process_end_lock(void)
{
	return &exits[hash_ptr(current->signal, LOCK_HASH_BITS)].lock;
}

static bool exit_record_pending(const struct mirror_stream *stream, struct task_struct *thread)
{
	const struct mirror_watch *watch = mirror_watch_of(stream, thread);
	u32 tid;

	if (!watch || watch->task)
		return watch;

	/*
	 * A scope has no watch for each thread, so it keeps a bitmap of those
	 * that have had their EXIT. That lacks zombies older than the stream.
	 */
	tid = mirror_task_pids(stream, thread).tid;
	return !READ_ONCE(thread->exit_state) && tid < PID_MAX_LIMIT &&
	       !test_bit(tid, stream->scope.exited);
}

/* A fork or an exec has given @task an id, which may still be marked as exited. */
void mirror_process_end_note_start(const struct mirror_watch *watch, struct task_struct *task)
{
	const struct mirror_stream *stream = watch->stream;
	u32 tid;

	if (watch->task || !(stream->settings.flags & PERFMIRROR_F_EXACT_MAPS))
		return;
	tid = mirror_task_pids(stream, task).tid;
	if (tid < PID_MAX_LIMIT)
		clear_bit(tid, stream->scope.exited);
}

/* Goes right after the current task's EXIT. */
void mirror_process_end_note_exit(struct mirror_writer *writer, const struct mirror_watch *watch)
{
	const struct mirror_stream *stream = watch->stream;
	struct task_struct *thread;
	bool last = true;

	lockdep_assert_held(mirror_process_end_lock());

	if (!(current->flags & PF_EXITING))
		return;
	if (!watch->task)
		set_bit(writer->pids.tid, stream->scope.exited);
	if (atomic_read(&current->signal->live))
		return;

	rcu_read_lock();
	for_each_thread(current, thread) {
		last = !exit_record_pending(stream, thread);
		if (!last)
			break;
	}
	rcu_read_unlock();
	if (last)
		mirror_add_synth(writer, PERFMIRROR_SYNTH_PROCESS_END, 0);
}

void __init mirror_process_end_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(exits); i++)
		raw_spin_lock_init(&exits[i].lock);
}
