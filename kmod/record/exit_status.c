// SPDX-License-Identifier: GPL-2.0-only
/* The EXIT_STATUS item. It takes no lock, since the exit probe can hold a raw one. */
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "record/exit_status.h"

/* On PREEMPT_RT, the thread that we would wait for may have been preempted. */
#define MAX_TRIES 256

/* A thread that is released meanwhile moves its time to the signal_struct, and spoils the sum. */
static bool try_to_add_times(struct signal_struct *signal, u64 *sum)
{
	seqcount_t *releases = &signal->stats_lock.seqcount.seqcount;
	const unsigned int sequence = raw_seqcount_begin(releases);
	struct task_struct *thread;

	*sum = READ_ONCE(signal->sum_sched_runtime);
	rcu_read_lock();
	__for_each_thread(signal, thread) {
		*sum += READ_ONCE(thread->se.sum_exec_runtime);
		if (read_seqcount_retry(releases, sequence))
			break;
	}
	rcu_read_unlock();
	return !read_seqcount_retry(releases, sequence);
}

/* The kernel's maxrss includes the memory that was left at each exec, which was the parent's. */
static void read_memory(struct perfmirror_exit_status *status)
{
	const u64 earlier = (u64)READ_ONCE(current->signal->maxrss) << PAGE_SHIFT;
	const u64 last = current->mm ? (u64)get_mm_hiwater_rss(current->mm) << PAGE_SHIFT : 0;

	/* The thread that came last may not have updated the signal_struct yet. */
	status->max_rss = max(earlier, last);
	if (!current->mm && earlier)
		status->flags |= PERFMIRROR_EXIT_NO_PROGRAM_RSS;
	else if (!current->vfork_done)
		status->program_max_rss = last;
}

bool mirror_exit_status_read(struct perfmirror_exit_status *status)
{
	struct signal_struct *signal = current->signal;
	unsigned int tries;
	u64 cpu_time;

	/* Pairs with the decrement in do_exit(), before which the group's exit code is set. */
	if (atomic_read_acquire(&signal->live))
		return false;

	*status = (struct perfmirror_exit_status){ .status = READ_ONCE(signal->group_exit_code) };
	read_memory(status);

	for (tries = 0; tries < MAX_TRIES; tries++) {
		if (try_to_add_times(signal, &cpu_time)) {
			status->cpu_time = cpu_time;
			return true;
		}
		cpu_relax();
	}
	status->flags |= PERFMIRROR_EXIT_NO_CPU_TIME;
	return true;
}
