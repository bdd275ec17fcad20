/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream: what one configured open of the device holds.
 *
 * Producers reach it through a hook, with preemption off, which makes them
 * RCU readers. It is freed a grace period after its last hook has gone.
 */
#ifndef MIRROR_STREAM_H
#define MIRROR_STREAM_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/timer.h>
#include <linux/wait.h>

#include "core/merge.h"
#include "core/ring.h"
#include "core/settings.h"

/* Values of &mirror_stream.gate. Those between them number the disables. */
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

#define MIRROR_NOBODY ((struct mirror_pids){ .pid = U32_MAX, .tid = U32_MAX })

/* A stream's part of one CPU. */
struct mirror_cpu {
	struct mirror_ring ring;
	/* The ring's head at the reader's last scan. */
	unsigned long scanned_head;
	struct mirror_stream *stream;
	u64 id;
	unsigned int nr;
	int itrace_start_due;

	/* What the reader has been told since it last scanned the ring. */
	enum mirror_urgency told;
	struct irq_work tell_reader;

	/* Losses that no LOST record has yet. Whoever takes them out reports them. */
	atomic_long_t unreported;
	struct mirror_pids last_loser;

	/* For each prototype slot, the type that this ring has described last. */
	u32 described_types[PERFMIRROR_MAX_PROTOTYPES];

	local_t produced[PERFMIRROR_STATS_TYPES];
	local_t lost[PERFMIRROR_STATS_TYPES];
};

/* Records that the reader makes itself. They follow the current batch. */
struct mirror_stage {
	void *data;
	size_t start;
	size_t end;
	/* The batch's horizon, as records show it. */
	u64 time;
	unsigned long produced[PERFMIRROR_STATS_TYPES];
};

#define MIRROR_STAGE_SIZE (32 * 1024)

/* What an ALL or CGROUP target covers. */
struct mirror_scope {
	struct mirror_hook *hook;
	struct cgroup *cgroup;
	struct pid *excluded;
	/* For exact maps: the ids of threads that have had their EXIT. */
	unsigned long *exited;
};

struct mirror_stream {
	/* Fixed from the start. */
	struct mirror_settings settings;
	struct mirror_cpu __percpu *cpus;
	struct pid_namespace *pid_ns;
	u64 first_id;
	atomic64_t *next_id;
	/* Both NULL unless the stream can take snapshots. */
	struct mirror_damage *damage;
	struct mirror_snapshot *snapshot;
	/* NULL unless it has events. */
	struct mirror_counters *counters;
	struct list_head wall_clock_node;

	/* Guards changes to the fields of this group, which others read without it. */
	struct mutex control_lock;
	/* A hook is enabled if its epoch is at least this. */
	unsigned long gate;
	/* The gate as it was before a stop, after which snapshots go on. */
	unsigned long snapshot_gate;
	unsigned long nr_disables;
	unsigned long probes;
	struct mirror_scope scope;
	bool had_tasks;
	/* Set a grace period after the gate has closed for good. */
	bool stopped;

	/* The prototype slots that it subscribes to. Their lock guards changes. */
	DECLARE_BITMAP(prototypes, PERFMIRROR_MAX_PROTOTYPES);

	atomic_t nr_tasks ____cacheline_aligned;
	atomic_long_t missed_tasks;
	atomic64_t own_next_id;

	bool ready ____cacheline_aligned;
	/* Readers can go on with what they have begun. */
	bool unread;
	bool wall_clock_lost;
	wait_queue_head_t *readers;
	struct timer_list ready_timer;

	/* Guards the rings' tails, the rest of this group and @snapshot. */
	struct mutex read_lock;
	struct mirror_merge merge;
	struct mirror_stage stage;
	bool batch_open;
};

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
	/* These pair with the release in hook_tasks() and with mirror_hook_uncount(). */
	return smp_load_acquire(&stream->had_tasks) && !atomic_read_acquire(&stream->nr_tasks);
}

/* Event 0 is the stream's own. Only that has an id for nr_cpu_ids, which is no CPU. */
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

	/* The task itself holds its numbers in the first namespace. */
	if (likely(thread && !stream->pid_ns->level))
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
