// SPDX-License-Identifier: GPL-2.0-only
/* Decides when a snapshot is taken, and of which processes. */
#include <linux/jiffies.h>
#include <linux/ktime.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "core/batch.h"
#include "core/damage.h"
#include "core/wakeup.h"
#include "record/record.h"
#include "stream/snapshot.h"
#include "stream/snapshot_cgroups.h"
#include "stream/snapshot_mm_users.h"
#include "stream/snapshot_process.h"

/*
 * Healing keeps the reader from the rings, and could cause the next loss. So a
 * pause follows, which is some times as long as the healing took.
 */
#define HEAL_PAUSE_FACTOR 4
#define HEAL_PAUSE_MIN	  (100 * NSEC_PER_MSEC)
#define HEAL_PAUSE_MAX	  (2 * NSEC_PER_SEC)

/* The pause, in jiffies, after an allocation has failed or after MAX_PASSES. */
#define LONG_STALL (HZ / 10)

/*
 * A pass describes the processes that are pending at its start. Meanwhile they
 * can fork children that are pending too, and so on for ever. After this many
 * passes the snapshot ends, and another one goes on after a pause.
 */
#define MAX_PASSES 16

struct queued_process {
	u64 start_time;
	u32 pid;
};

struct mirror_snapshot {
	struct mirror_stream *stream;
	/* Set by the ioctls. The stream's read_lock guards the rest. */
	bool full_requested;
	bool abandoned;

	/* Waiting for memory or a lock. Until that is over, read() gives no end of file. */
	bool stalled;
	unsigned long retry_at;
	unsigned long nr_lost_healed;
	ktime_t next_heal_at;

	bool running;
	bool healing;
	struct perfmirror_snapshot notice;
	ktime_t began_at;
	struct mirror_cgroup_walk cgroups;
	struct llist_node *lost_ends;
	unsigned int passes;
	struct queued_process *queue;
	unsigned int queue_length;
	unsigned int queue_next;
	struct mirror_process_snapshot process;
};

static void stage_notice(struct mirror_snapshot *snapshot, u32 subtype)
{
	struct mirror_writer writer;

	if (!(snapshot->stream->settings.flags & PERFMIRROR_F_NOTICES))
		return;
	mirror_writer_open_staged(&writer, snapshot->stream, MIRROR_NO_TASK);
	mirror_write_synth(&writer, subtype, &snapshot->notice, sizeof(snapshot->notice));
}

static void make_task_pending(struct mirror_stream *stream, const struct task_struct *task)
{
	mirror_damage_make_pending(stream->damage, mirror_task_pids(stream, task).pid);
}

static void make_watched_task_pending(struct mirror_watch *watch)
{
	make_task_pending(watch->stream, watch->task);
}

/* For a scope this marks every process. Those outside it are skipped later. */
static void make_all_pending(struct mirror_stream *stream)
{
	struct task_struct *task;

	if (!READ_ONCE(stream->scope.watch)) {
		mirror_watches_for_each(stream, make_watched_task_pending);
		return;
	}
	rcu_read_lock();
	for_each_process(task)
		make_task_pending(stream, task);
	rcu_read_unlock();
}

/* Healing waits for the LOST record, so that it comes after it. */
static bool heal_due(struct mirror_snapshot *snapshot)
{
	struct mirror_stream *stream = snapshot->stream;
	s64 wait;

	if (!(stream->settings.flags & PERFMIRROR_F_HEAL) ||
	    snapshot->nr_lost_healed == stream->merge.delivered[PERF_RECORD_LOST])
		return false;
	wait = ktime_sub(snapshot->next_heal_at, ktime_get());
	if (wait <= 0 || mirror_stream_ended(stream))
		return true;
	mirror_wakeup_at_latest(stream, jiffies + nsecs_to_jiffies(wait) + 1);
	return false;
}

static bool begin_snapshot(struct mirror_snapshot *snapshot)
{
	struct mirror_stream *stream = snapshot->stream;
	struct mirror_damage *damage = stream->damage;
	/* These pair with the releases that set them. */
	const bool full = xchg(&snapshot->full_requested, false);
	const bool requested = xchg(&damage->snapshot_requested, false);
	const bool heal = heal_due(snapshot);

	if (!full && !requested && !heal)
		return false;

	snapshot->running = true;
	snapshot->healing = heal;
	snapshot->began_at = ktime_get();
	snapshot->passes = 0;
	snapshot->process.search_budget = MIRROR_MM_USERS_BUDGET;
	snapshot->notice.sequence++;
	snapshot->notice.flags = full ? PERFMIRROR_SNAPSHOT_FULL : 0;

	/* The walks below can miss a new child, so have each fork mark its child meanwhile. */
	WRITE_ONCE(damage->all_pending, true);
	mirror_batch_begin(stream);
	if ((heal && xchg(&damage->sharer_damaged, false)) || full)
		make_all_pending(stream);
	if (((heal && xchg(&damage->cgroups_damaged, false)) || full) &&
	    stream->settings.attr.cgroup)
		mirror_cgroup_walk_begin(&snapshot->cgroups);
	if (heal) {
		if (!READ_ONCE(damage->beyond_repair))
			snapshot->notice.flags |= PERFMIRROR_SNAPSHOT_HEALS;
		snapshot->lost_ends = mirror_damage_begin_healing(damage);
		snapshot->nr_lost_healed = stream->merge.delivered[PERF_RECORD_LOST];
	}
	/* Pairs with the acquire in awaits_snapshot(). */
	smp_store_release(&damage->all_pending, false);
	stage_notice(snapshot, PERFMIRROR_SYNTH_SNAPSHOT_BEGIN);
	return true;
}

static void free_progress(struct mirror_snapshot *snapshot)
{
	while (snapshot->lost_ends) {
		snapshot->lost_ends = mirror_damage_free_end(snapshot->stream->damage,
							     snapshot->lost_ends);
		cond_resched();
	}
	mirror_cgroup_walk_end(&snapshot->cgroups);
	mirror_process_snapshot_end(&snapshot->process);
	kvfree(snapshot->queue);
	snapshot->queue = NULL;
	snapshot->queue_length = 0;
	snapshot->queue_next = 0;
}

static void stall(struct mirror_snapshot *snapshot, unsigned long pause)
{
	snapshot->retry_at = jiffies + pause;
	WRITE_ONCE(snapshot->stalled, true);
}

static void end_snapshot(struct mirror_snapshot *snapshot)
{
	free_progress(snapshot);
	snapshot->running = false;
	mirror_batch_begin(snapshot->stream);
	stage_notice(snapshot, PERFMIRROR_SYNTH_SNAPSHOT_END);

	if (snapshot->healing) {
		const ktime_t now = ktime_get();
		const s64 pause = ktime_sub(now, snapshot->began_at) * HEAL_PAUSE_FACTOR;

		snapshot->next_heal_at = now + clamp_t(s64, pause, HEAL_PAUSE_MIN, HEAL_PAUSE_MAX);
	}
}

static void stage_lost_end(struct mirror_stream *stream, const struct mirror_lost_end *end)
{
	const struct perfmirror_unwatched unwatched = { .reason = end->unwatched_reason };
	struct mirror_writer writer;
	struct task_struct *task;

	mirror_writer_open_staged(&writer, stream, end->task);
	rcu_read_lock();
	task = pid_task(find_pid_ns(end->task.tid, stream->pid_ns), PIDTYPE_PID);
	/* If a watched task has the id now, the record would be taken to be about that one. */
	if (task && mirror_snapshot_covers(stream, task))
		make_task_pending(stream, task);
	else if (!unwatched.reason)
		mirror_write_task(&writer, PERF_RECORD_EXIT, PERFMIRROR_MISC_SYNTHETIC, end->task,
				  end->parent, NULL);
	else
		mirror_write_synth(&writer, PERFMIRROR_SYNTH_UNWATCHED, &unwatched,
				   sizeof(unwatched));
	rcu_read_unlock();
}

static void stage_lost_ends(struct mirror_snapshot *snapshot)
{
	struct mirror_stream *stream = snapshot->stream;

	mirror_batch_begin(stream);
	while (snapshot->lost_ends && mirror_stage_has_room(stream)) {
		stage_lost_end(stream,
			       llist_entry(snapshot->lost_ends, struct mirror_lost_end, node));
		snapshot->lost_ends = mirror_damage_free_end(stream->damage, snapshot->lost_ends);
		cond_resched();
	}
}

static int compare_age(const void *left, const void *right)
{
	const struct queued_process *a = left, *b = right;

	if (a->start_time != b->start_time)
		return a->start_time < b->start_time ? -1 : 1;
	return (int)a->pid - (int)b->pid;
}

static u64 start_time_of(const struct mirror_stream *stream, u32 pid)
{
	const struct task_struct *leader;
	u64 start_time;

	rcu_read_lock();
	leader = pid_task(find_pid_ns(pid, stream->pid_ns), PIDTYPE_TGID);
	start_time = leader ? leader->start_time : 0;
	rcu_read_unlock();
	return start_time;
}

/* Queues the pending processes, oldest first: that puts parents before their children. */
static int begin_pass(struct mirror_snapshot *snapshot)
{
	const unsigned long *pending = snapshot->stream->damage->pending;
	unsigned int room, pid;

	/* Waits for a fork that is just marking its child. */
	mirror_batch_begin(snapshot->stream);
	free_progress(snapshot);
	room = bitmap_weight(pending, PID_MAX_LIMIT);
	snapshot->queue = kvmalloc_array(room, sizeof(*snapshot->queue),
					 GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!snapshot->queue)
		return -ENOMEM;

	for_each_set_bit(pid, pending, PID_MAX_LIMIT) {
		if (snapshot->queue_length == room)
			break;
		snapshot->queue[snapshot->queue_length++] = (struct queued_process){
			.start_time = start_time_of(snapshot->stream, pid),
			.pid = pid,
		};
		cond_resched();
	}
	sort(snapshot->queue, snapshot->queue_length, sizeof(*snapshot->queue), compare_age, NULL);
	snapshot->passes++;
	return 0;
}

static bool all_passes_done(const struct mirror_snapshot *snapshot)
{
	const struct mirror_settings *settings = &snapshot->stream->settings;

	return (snapshot->passes && !snapshot->queue_length) ||
	       !(settings->task_records || settings->attr.namespaces);
}

static int advance(struct mirror_snapshot *snapshot)
{
	struct mirror_damage *damage = snapshot->stream->damage;
	u32 pid;

	if (snapshot->cgroups.active)
		return mirror_cgroup_walk_step(&snapshot->cgroups, snapshot->stream);
	if (snapshot->process.tgid)
		return mirror_process_snapshot_step(&snapshot->process);
	mirror_damage_end_process(damage);

	if (snapshot->lost_ends) {
		stage_lost_ends(snapshot);
	} else if (snapshot->queue_next < snapshot->queue_length) {
		pid = snapshot->queue[snapshot->queue_next++].pid;
		mirror_damage_begin_process(damage, pid);
		mirror_process_snapshot_begin(&snapshot->process, pid);
	} else if (all_passes_done(snapshot)) {
		end_snapshot(snapshot);
	} else if (snapshot->passes == MAX_PASSES) {
		snapshot->notice.flags |= PERFMIRROR_SNAPSHOT_CONTINUES;
		WRITE_ONCE(damage->snapshot_requested, true);
		end_snapshot(snapshot);
		stall(snapshot, LONG_STALL);
	} else {
		return begin_pass(snapshot);
	}
	return 0;
}

/*
 * Takes the next step, if one is due, and then returns true. The last batch
 * must have been read to its end.
 */
bool mirror_snapshot_step(struct mirror_snapshot *snapshot)
{
	int err;

	lockdep_assert_held(&snapshot->stream->read_lock);

	if (snapshot->stalled && time_before(jiffies, snapshot->retry_at)) {
		mirror_wakeup_at_latest(snapshot->stream, snapshot->retry_at);
		return false;
	}
	WRITE_ONCE(snapshot->stalled, false);

	if (!snapshot->running)
		return begin_snapshot(snapshot);

	if (READ_ONCE(snapshot->abandoned)) {
		snapshot->notice.flags |= PERFMIRROR_SNAPSHOT_ABANDONED;
		end_snapshot(snapshot);
		return true;
	}

	err = advance(snapshot);
	if (err)
		stall(snapshot, err == -ENOMEM ? LONG_STALL : 1);
	return true;
}

bool mirror_snapshot_stalled(const struct mirror_snapshot *snapshot)
{
	return READ_ONCE(snapshot->stalled);
}

void mirror_snapshot_request_full(struct mirror_snapshot *snapshot)
{
	/* Pairs with the exchange in begin_snapshot(). */
	smp_store_release(&snapshot->full_requested, true);
	mirror_wakeup_now(snapshot->stream);
}

/* From now on each snapshot ends as soon as it has begun. */
void mirror_snapshot_abandon(struct mirror_snapshot *snapshot)
{
	WRITE_ONCE(snapshot->abandoned, true);
}

struct mirror_snapshot *mirror_snapshot_create(struct mirror_stream *stream)
{
	struct mirror_snapshot *snapshot = kzalloc(sizeof(*snapshot), GFP_KERNEL_ACCOUNT);

	if (snapshot) {
		snapshot->stream = stream;
		snapshot->process.stream = stream;
	}
	return snapshot;
}

void mirror_snapshot_destroy(struct mirror_snapshot *snapshot)
{
	if (snapshot)
		free_progress(snapshot);
	kfree(snapshot);
}
