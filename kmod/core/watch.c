// SPDX-License-Identifier: GPL-2.0-only
/* Adds, finds and removes watches. */
#include <linux/cgroup.h>
#include <linux/moduleparam.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "compat/locking.h"
#include "core/event.h"
#include "core/pool.h"
#include "core/wakeup.h"
#include "core/watch.h"

#define NR_STRIPES	   512
#define BUCKETS_PER_STRIPE (ARRAY_SIZE(mirror_task_watches) / NR_STRIPES)

unsigned int mirror_max_tasks = 1048576;
module_param_named(max_tasks, mirror_max_tasks, uint, 0644);
MODULE_PARM_DESC(max_tasks, "Most threads that one stream can watch at once");

struct hlist_head mirror_task_watches[1 << MIRROR_WATCH_HASH_BITS];
struct hlist_head mirror_scope_watches __read_mostly;

static struct stripe {
	/* Guards changes to a run of buckets. Taken in task context only. */
	raw_spinlock_t lock;
} ____cacheline_aligned stripes[NR_STRIPES];

/* Guards changes to mirror_scope_watches, and mirror_nr_events. */
static DEFINE_RAW_SPINLOCK(scope_lock);

static struct mirror_stream no_stream;
struct mirror_watch mirror_events_follow = { .stream = &no_stream };
unsigned long mirror_nr_events __read_mostly;

/* By &mirror_watch.has_reported. */
static struct mirror_pool watch_pools[2];

static struct mirror_pool *pool_for(const struct mirror_stream *stream)
{
	return &watch_pools[stream->settings.nr_values > 0];
}

static raw_spinlock_t *lock_of(const struct task_struct *task)
{
	return task ? &stripes[mirror_watch_hash(task) / BUCKETS_PER_STRIPE].lock : &scope_lock;
}

static struct mirror_watch *init_watch(struct mirror_watch *watch, struct mirror_stream *stream)
{
	if (!watch)
		return NULL;

	*watch = (struct mirror_watch){
		.stream = stream,
		.enable_on_exec = stream->settings.attr.enable_on_exec,
		.refs = REFCOUNT_INIT(1),
		.has_reported = stream->settings.nr_values,
	};
	if (watch->has_reported)
		memset(watch->reported, 0,
		       flex_array_size(watch, reported, stream->settings.nr_values));
	return watch;
}

struct mirror_watch *mirror_watch_alloc(struct mirror_stream *stream, gfp_t gfp)
{
	return init_watch(kmem_cache_alloc(pool_for(stream)->cache, gfp | __GFP_NOWARN), stream);
}

static struct mirror_watch *alloc_in_probe(struct mirror_stream *stream)
{
	struct mirror_watch *watch;

	if (!compat_locking_begin())
		return init_watch(mirror_pool_take(pool_for(stream)), stream);
	watch = mirror_watch_alloc(stream, GFP_ATOMIC);
	compat_locking_end();
	return watch;
}

/* Not for probes. Frees at once, so no RCU reader may reach @watch through the table. */
void mirror_watch_put(struct mirror_watch *watch)
{
	while (watch && refcount_dec_and_test(&watch->refs)) {
		struct mirror_watch *origin = watch->origin;

		kmem_cache_free(watch_pools[watch->has_reported].cache, watch);
		watch = origin;
	}
}

/* The stream may be gone by now. */
static void free_watch_rcu(struct rcu_head *rcu)
{
	struct mirror_watch *watch = container_of(rcu, struct mirror_watch, rcu);

	if (watch->task)
		put_task_struct(watch->task);
	mirror_watch_put(watch);
}

static bool count_task(struct mirror_stream *stream)
{
	const unsigned int limit = READ_ONCE(mirror_max_tasks);
	int count = atomic_read(&stream->nr_tasks);

	do {
		if (count >= limit)
			return false;
	} while (!atomic_try_cmpxchg(&stream->nr_tasks, &count, count + 1));
	return true;
}

/* Needs RCU. On success the table owns @watch. */
int mirror_watch_insert(struct mirror_watch *watch, struct task_struct *task)
{
	struct mirror_stream *stream = watch->stream;
	raw_spinlock_t *lock = lock_of(task);
	int err = 0;

	raw_spin_lock(lock);
	/* Tested under the lock, so nothing slips in behind mirror_watches_remove_stream(). */
	if (mirror_stream_stopping(stream)) {
		err = -ESHUTDOWN;
	} else if (mirror_watch_find(stream, task)) {
		err = -EEXIST;
	} else if (!count_task(stream)) {
		err = -ENOSPC;
	} else {
		watch->task = get_task_struct(task);
		watch->live_task = task;
		hlist_add_head_rcu(&watch->node, &mirror_task_watches[mirror_watch_hash(task)]);
	}
	raw_spin_unlock(lock);
	return err;
}

void mirror_watch_insert_scope(struct mirror_watch *watch)
{
	watch->cpu_wide = true;
	raw_spin_lock(&scope_lock);
	hlist_add_head_rcu(&watch->node, &mirror_scope_watches);
	raw_spin_unlock(&scope_lock);
}

/* Each event calls these two once. */
void mirror_watch_events_begin(void)
{
	raw_spin_lock(&scope_lock);
	WRITE_ONCE(mirror_nr_events, mirror_nr_events + 1);
	if (mirror_nr_events == 1)
		hlist_add_tail_rcu(&mirror_events_follow.node, &mirror_scope_watches);
	raw_spin_unlock(&scope_lock);
}

void mirror_watch_events_end(void)
{
	raw_spin_lock(&scope_lock);
	WRITE_ONCE(mirror_nr_events, mirror_nr_events - 1);
	if (!mirror_nr_events)
		hlist_del_rcu(&mirror_events_follow.node);
	raw_spin_unlock(&scope_lock);
}

/* @child has not run yet. An error means that the stream wanted it but has missed it. */
int mirror_watch_inherit(struct mirror_watch *parent, struct task_struct *child)
{
	struct mirror_watch *origin = parent->first_stream_id ? parent->origin : parent;
	struct mirror_stream *stream = parent->stream;
	struct mirror_watch *watch = alloc_in_probe(stream);
	int err;

	if (!watch)
		return -ENOMEM;

	watch->epoch = parent->epoch;
	watch->first_stream_id = mirror_stream_new_ids(stream, nr_cpu_ids);
	watch->enable_on_exec = origin && READ_ONCE(origin->enable_on_exec);
	watch->counter_set = READ_ONCE(parent->counter_set);
	if (watch->enable_on_exec) {
		refcount_inc(&origin->refs);
		watch->origin = origin;
	}

	err = mirror_watch_insert(watch, child);
	if (err)
		call_rcu(&watch->rcu, free_watch_rcu);
	return err == -ENOSPC ? err : 0;
}

static void unlink_watch(struct mirror_watch *watch)
{
	hlist_del_init_rcu(&watch->node);
	call_rcu(&watch->rcu, free_watch_rcu);
}

/*
 * Needs RCU. If several race to remove a watch, only one gets true. That caller
 * must call mirror_watch_uncount() once the thread can write no more records.
 */
bool mirror_watch_remove(struct mirror_watch *watch)
{
	raw_spinlock_t *lock = lock_of(watch->task);
	bool linked;

	raw_spin_lock(lock);
	linked = !hlist_unhashed(&watch->node);
	if (linked)
		unlink_watch(watch);
	raw_spin_unlock(lock);
	return linked;
}

/* Like mirror_watch_remove(), but prototypes still find the watch, until that is called too. */
bool mirror_watch_mark_exited(struct mirror_watch *watch)
{
	raw_spinlock_t *lock = lock_of(watch->task);
	bool linked;

	raw_spin_lock(lock);
	linked = !hlist_unhashed(&watch->node);
	if (linked)
		WRITE_ONCE(watch->live_task, NULL);
	raw_spin_unlock(lock);
	return linked;
}

void mirror_watch_uncount(struct mirror_stream *stream, unsigned int count)
{
	/* Fully ordered; pairs with the acquire in mirror_stream_ended(). */
	if (atomic_sub_and_test(count, &stream->nr_tasks))
		mirror_wakeup_from_probe(stream);
}

/* A stream keeps no list of its watches: every fork and exit would contend for it. */
void mirror_watches_remove_stream(struct mirror_stream *stream)
{
	struct hlist_head *bucket = mirror_task_watches;
	struct mirror_watch *watch;
	struct hlist_node *next;
	unsigned int stripe, i;

	for (stripe = 0; stripe < NR_STRIPES; stripe++) {
		raw_spin_lock(&stripes[stripe].lock);
		for (i = 0; i < BUCKETS_PER_STRIPE; i++, bucket++) {
			hlist_for_each_entry_safe(watch, next, bucket, node) {
				if (watch->stream == stream)
					unlink_watch(watch);
			}
		}
		raw_spin_unlock(&stripes[stripe].lock);
		cond_resched();
	}
}

/* Calls @visit under RCU for the watch of each of @stream's threads. */
void mirror_watches_for_each(struct mirror_stream *stream, void (*visit)(struct mirror_watch *))
{
	const struct hlist_head *bucket = mirror_task_watches;
	struct mirror_watch *watch;
	unsigned int stripe, i;

	for (stripe = 0; stripe < NR_STRIPES; stripe++) {
		rcu_read_lock();
		for (i = 0; i < BUCKETS_PER_STRIPE; i++, bucket++) {
			hlist_for_each_entry_rcu(watch, bucket, node) {
				if (watch->stream == stream && READ_ONCE(watch->live_task))
					visit(watch);
			}
		}
		rcu_read_unlock();
		cond_resched();
	}
}

/* A task that leaves is watched until its UNWATCHED record, so that no change is missed before. */
static bool is_leaving(const struct mirror_stream *stream, const struct task_struct *task)
{
	const struct mirror_scope *scope = &stream->scope;
	const struct pid *leaving;

	if (!mirror_is_exact(stream))
		return false;
	/* Pairs with the release by which the kernel gives @task its new cgroup. */
	smp_rmb();
	leaving = READ_ONCE(scope->leaving);
	if (likely(!leaving))
		return false;
	if (READ_ONCE(scope->whole_process_leaves))
		return leaving == READ_ONCE(task->signal->pids[PIDTYPE_TGID]);
	return leaving == READ_ONCE(task->thread_pid);
}

/* Needs RCU. */
bool mirror_scope_covers(const struct mirror_stream *stream, struct task_struct *task)
{
	if (mirror_scope_excludes(stream, task))
		return false;
	if (mirror_is_outside_cgroup(stream, task) && !is_leaving(stream, task))
		return false;
	return stream->in_initial_pid_ns || is_idle_task(task) ||
	       mirror_pid_nr(stream, READ_ONCE(task->thread_pid));
}

/* Needs RCU. Whether @task is watched, and its EXIT is still to come. */
bool mirror_snapshot_covers(struct mirror_stream *stream, struct task_struct *task)
{
	const struct mirror_watch *watch = mirror_watch_of(stream, task);

	if (READ_ONCE(task->flags) & PF_EXITING)
		return false;
	return watch && READ_ONCE(watch->epoch) >= READ_ONCE(stream->snapshot_gate);
}

struct mirror_watch *mirror_scope_watch_scan(struct hlist_node __rcu *const *link,
					     struct task_struct *task)
{
	struct hlist_node *node;

	for (; (node = rcu_dereference_sched(*link)); link = &hlist_next_rcu(node)) {
		struct mirror_watch *watch = hlist_entry(node, struct mirror_watch, node);

		if (watch == &mirror_events_follow)
			return mirror_event_next_watch(NULL, task);
		if (mirror_scope_covers(watch->stream, task))
			return watch;
	}
	return NULL;
}

struct mirror_watch *mirror_scope_watch_next(struct mirror_watch *watch, struct task_struct *task)
{
	const struct mirror_event *event = watch->stream->event;

	if (event)
		return mirror_event_next_watch(event, task);
	return mirror_scope_watch_scan(&hlist_next_rcu(&watch->node), task);
}

/* Like mirror_watch_next(), with the watches that are marked as exited. NULL gives the first. */
struct mirror_watch *mirror_watch_next_or_exited(struct mirror_watch *watch,
						 struct task_struct *task)
{
	struct hlist_node __rcu *const *link;
	struct hlist_node *node;

	if (watch && !watch->task)
		return mirror_watch_next(watch, task);

	link = watch ? &hlist_next_rcu(&watch->node) :
		       &hlist_first_rcu(&mirror_task_watches[mirror_watch_hash(task)]);
	for (; (node = rcu_dereference_sched(*link)); link = &hlist_next_rcu(node)) {
		watch = hlist_entry(node, struct mirror_watch, node);
		if (watch->task == task)
			return watch;
	}
	return mirror_scope_watch_scan(&hlist_first_rcu(&mirror_scope_watches), task);
}

int __init mirror_watches_init(void)
{
	const struct mirror_watch *watch;
	unsigned int i;
	int err;

	for (i = 0; i < NR_STRIPES; i++)
		raw_spin_lock_init(&stripes[i].lock);

	err = mirror_pool_init(&watch_pools[false], "perfmirror_watch", sizeof(*watch));
	if (err)
		return err;
	err = mirror_pool_init(&watch_pools[true], "perfmirror_group_watch",
			       struct_size(watch, reported, PERFMIRROR_MAX_VALUES));
	if (err)
		mirror_pool_destroy(&watch_pools[false]);
	return err;
}

void mirror_watches_exit(void)
{
	rcu_barrier();
	mirror_pool_destroy(&watch_pools[true]);
	mirror_pool_destroy(&watch_pools[false]);
}
