/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream: what one configured open of the device holds.
 *
 * Producers reach it through a watch, with preemption off, which makes them
 * RCU readers. It is freed a grace period after its last watch has gone.
 */
#ifndef MIRROR_STREAM_H
#define MIRROR_STREAM_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "core/merge.h"
#include "core/ring.h"
#include "core/settings.h"

/*
 * A stream's gate enables or disables all its watches at once: a watch is
 * enabled if its epoch is at least the gate. Epochs start at 0, so an open gate
 * enables all. Each DISABLE sets the gate to a new, higher number, and
 * enable_on_exec raises one watch's epoch to that number.
 */
#define MIRROR_GATE_OPEN    0UL
#define MIRROR_GATE_STOPPED ULONG_MAX

/* How urgently a ring needs the reader. */
enum mirror_urgency {
	MIRROR_URGENCY_NONE,
	MIRROR_URGENCY_SOON,
	MIRROR_URGENCY_NOW,
};

/* A task as the stream's pid namespace sees it. */
struct mirror_pids {
	u32 pid;
	u32 tid;
};

#define MIRROR_NO_TASK ((struct mirror_pids){ .pid = U32_MAX, .tid = U32_MAX })

/* What a stream keeps for each CPU. */
struct mirror_cpu {
	struct mirror_ring ring;
	/* The ring's head when the current batch began. */
	unsigned long scanned_head;
	/* The reader must run the barrier of its writers. */
	bool needs_fence;
	struct mirror_stream *stream;
	u64 id;
	unsigned int nr;
	int itrace_start_due;
	/* It came online when there was no memory for @ring. */
	bool ring_missing;

	/* The most urgent wake-up that writers have asked for since the batch began. */
	enum mirror_urgency signalled;
	struct irq_work wakeup_work;

	/* Losses that are in no LOST record yet. Whoever resets this must write one. */
	atomic_long_t unreported;
	struct mirror_pids last_lost_task;

	local_t produced[PERFMIRROR_STATS_TYPES];
	local_t lost[PERFMIRROR_STATS_TYPES];
};

/* A buffer for the records that the reader makes itself. They end the current batch. */
struct mirror_stage {
	void *data;
	size_t start;
	size_t end;
	/* The batch's horizon, as records show it. */
	u64 time;
	unsigned long produced[PERFMIRROR_STATS_TYPES];
};

/* The most that prototypes can add to the FORK and the COMM of a task, descriptions included. */
#define MIRROR_STAGE_ADDITIONS (34 * 1024)
#define MIRROR_STAGE_SIZE      (32 * 1024 + MIRROR_STAGE_ADDITIONS)

/* What an ALL or CGROUP target covers. */
struct mirror_scope {
	struct mirror_watch *watch;
	struct cgroup *cgroup;
	struct pid *excluded;
	/* The process or thread that is being moved out of @cgroup. cgroup_mutex guards changes. */
	struct pid *leaving;
	bool whole_process_leaves;
	/* Until this is set, a move may be under way whose start the probe has missed. */
	bool saw_move_begin;
	/* The stream has been told that @cgroup is gone. Both HOOK and a probe can find that. */
	bool removal_told;
	/* For exact maps: the ids of threads that have had their EXIT. */
	unsigned long *exited;
};

struct mirror_stream {
	/* Fixed from the start. */
	struct mirror_settings settings;
	struct mirror_cpu __percpu *cpus;
	/* Set if this is part of an event, and not the stream of an open device. */
	struct mirror_event *event;
	struct pid_namespace *pid_ns;
	/* Follows from @pid_ns, and spares each record a look at it. */
	bool in_initial_pid_ns;
	u64 first_id;
	atomic64_t *next_id;
	/* Both NULL unless the stream can take snapshots. */
	struct mirror_damage *damage;
	struct mirror_snapshot *snapshot;
	/* For exact maps: threads in a fork whose copy the records have described exactly. */
	unsigned long *exact_forks;
	/* NULL unless it has events. */
	struct mirror_counters *counters;
	struct list_head wall_clock_node;
	struct list_head kernel_code_node;
	/* Pays for the rings, also for those of CPUs that come online later. */
	struct mem_cgroup *memcg;
	/* The limits on locked memory that the rings count against. */
	struct mirror_memlock *memlock;
	struct hlist_node hotplug_node;
	/* Guards the allocation of the rings. Nests inside the CPU hotplug lock. */
	struct mutex rings_lock;

	/* Guards changes to the fields of this group, which others read without it. */
	struct mutex control_lock;
	/* See MIRROR_GATE_OPEN. */
	unsigned long gate;
	/* The same, but STOP leaves it as it is, so that a snapshot can finish. */
	unsigned long snapshot_gate;
	unsigned long nr_disables;
	bool samples_paused;
	unsigned long probes;
	struct mirror_scope scope;
	bool wants_all_switches;
	bool had_tasks;
	/* Set by STOP, once no producer can write any more. */
	bool stopped;

	/* NULL until it turns a prototype on. */
	struct mirror_subscriptions *subscriptions;
	/* See record/fast_path.h. Cleared for good when @subscriptions is set. */
	bool fast_path;

	atomic_t nr_tasks ____cacheline_aligned;
	atomic_long_t missed_tasks;
	atomic_long_t unwatched[PERFMIRROR_STATS_REASONS];
	atomic64_t own_next_id;

	/* A wake-up has asked the reader to begin a batch. */
	bool ready ____cacheline_aligned;
	/* A batch or a snapshot has begun, and has not been read to its end. */
	bool unread;
	bool wall_clock_lost;
	wait_queue_head_t *readers;
	/* Guards the starting of @ready_timer, so that a later deadline replaces no earlier one. */
	raw_spinlock_t timer_lock;
	struct hrtimer ready_timer;
	struct kthread_work wake_readers_work;

	/* Guards the rings' tails, the rest of this group and @snapshot. */
	struct mutex read_lock;
	struct mirror_merge merge;
	struct mirror_stage stage;
	bool batch_open;
};

static inline bool mirror_is_exact(const struct mirror_stream *stream)
{
	return stream->settings.flags & PERFMIRROR_F_EXACT_MAPS;
}

static inline bool mirror_stream_stopping(const struct mirror_stream *stream)
{
	return READ_ONCE(stream->gate) == MIRROR_GATE_STOPPED;
}

/* If true, every record that producers will write is in the rings. */
static inline bool mirror_stream_ended(const struct mirror_stream *stream)
{
	/* Pairs with the release in mirror_stream_stop(). */
	if (smp_load_acquire(&stream->stopped))
		return true;
	/* These pair with the release in watch_tasks() and with mirror_watch_uncount(). */
	return smp_load_acquire(&stream->had_tasks) && !atomic_read_acquire(&stream->nr_tasks);
}

/*
 * Each event has an id for each CPU. Event 0, the stream's dummy event, has one
 * more for staged records, which come from no CPU: pass nr_cpu_ids as @cpu.
 */
static inline u64 mirror_stream_id(const struct mirror_stream *stream, unsigned int event,
				   unsigned int cpu)
{
	return stream->first_id + event * nr_cpu_ids + !!event + cpu;
}

/* A bit for each pid, so that a mark needs no lock and no memory. Freed by kvfree(). */
static inline unsigned long *mirror_pid_bitmap_alloc(void)
{
	return kvzalloc(PID_MAX_LIMIT / BITS_PER_BYTE, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
}

/* Returns the first of @count new ids. */
static inline u64 mirror_stream_new_ids(const struct mirror_stream *stream, unsigned int count)
{
	return atomic64_fetch_add(count, stream->next_id);
}

/* 0 if the stream's namespace cannot see @pid. */
static inline u32 mirror_pid_nr(const struct mirror_stream *stream, const struct pid *pid)
{
	const struct pid_namespace *ns = stream->pid_ns;

	if (!pid || ns->level > pid->level || pid->numbers[ns->level].ns != ns)
		return 0;
	return pid->numbers[ns->level].nr;
}

/* Needs RCU. As in perf, a task that has been reaped is -1. */
static __always_inline struct mirror_pids mirror_task_pids(const struct mirror_stream *stream,
							   const struct task_struct *task)
{
	const struct pid *thread = READ_ONCE(task->thread_pid);
	struct mirror_pids pids;

	/* In the initial namespace, the numbers are in the task_struct itself. */
	if (likely(thread && stream->in_initial_pid_ns))
		return (struct mirror_pids){ READ_ONCE(task->tgid), READ_ONCE(task->pid) };

	pids.pid = mirror_pid_nr(stream, READ_ONCE(task->signal->pids[PIDTYPE_TGID]));
	pids.tid = mirror_pid_nr(stream, thread);
	if (unlikely(!thread)) {
		pids.pid = pids.pid ?: U32_MAX;
		pids.tid = U32_MAX;
	}
	return pids;
}

#endif /* MIRROR_STREAM_H */
