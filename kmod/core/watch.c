// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/moduleparam.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "core/wakeup.h"
#include "core/watch.h"

#define NR_STRIPES	   512
#define BUCKETS_PER_STRIPE (ARRAY_SIZE(mirror_task_hooks) / NR_STRIPES)

unsigned int mirror_max_tasks = 1048576;
module_param_named(max_tasks, mirror_max_tasks, uint, 0644);
MODULE_PARM_DESC(max_tasks, "Most threads that one stream can have hooked at once");

struct hlist_head mirror_task_hooks[1 << MIRROR_HOOK_HASH_BITS];
struct hlist_head mirror_scope_hooks __read_mostly;

static struct stripe {
	/* Guards changes to a run of buckets. Taken in task context only. */
	spinlock_t lock;
} ____cacheline_aligned stripes[NR_STRIPES];

/* Guards changes to mirror_scope_hooks. */
static DEFINE_SPINLOCK(scope_lock);

static struct kmem_cache *hook_cache;

static spinlock_t *lock_of(const struct task_struct *task)
{
	return task ? &stripes[mirror_hook_hash(task) / BUCKETS_PER_STRIPE].lock : &scope_lock;
}

struct mirror_hook *mirror_hook_alloc(struct mirror_stream *stream, gfp_t gfp)
{
	struct mirror_hook *hook = kmem_cache_alloc(hook_cache, gfp | __GFP_NOWARN);

	if (hook) {
		*hook = (struct mirror_hook){
			.stream = stream,
			.enable_on_exec = stream->settings.attr.enable_on_exec,
			.refs = REFCOUNT_INIT(1),
		};
	}
	return hook;
}

/* For a hook that no reader can reach. */
void mirror_hook_discard(struct mirror_hook *hook)
{
	while (hook && refcount_dec_and_test(&hook->refs)) {
		struct mirror_hook *origin = hook->origin;

		kmem_cache_free(hook_cache, hook);
		hook = origin;
	}
}

/* The stream may be gone by now. */
static void free_hook_rcu(struct rcu_head *rcu)
{
	struct mirror_hook *hook = container_of(rcu, struct mirror_hook, rcu);

	if (hook->task)
		put_task_struct(hook->task);
	mirror_hook_discard(hook);
}

/* Needs RCU. Finds a thread's own hook only, not that of a scope. */
struct mirror_hook *mirror_hook_find(const struct mirror_stream *stream, struct task_struct *task)
{
	struct mirror_hook *hook;

	hlist_for_each_entry_rcu(hook, &mirror_task_hooks[mirror_hook_hash(task)], node) {
		if (hook->task == task && hook->stream == stream)
			return hook;
	}
	return NULL;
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

/* Needs RCU. On success the table owns @hook. */
int mirror_hook_insert(struct mirror_hook *hook, struct task_struct *task)
{
	struct mirror_stream *stream = hook->stream;
	spinlock_t *lock = lock_of(task);
	int err = 0;

	spin_lock(lock);
	/* Tested under the lock, so nothing slips in behind mirror_hooks_remove_stream(). */
	if (mirror_stream_stopping(stream)) {
		err = -ESHUTDOWN;
	} else if (mirror_hook_find(stream, task)) {
		err = -EEXIST;
	} else if (!count_task(stream)) {
		err = -ENOSPC;
	} else {
		hook->task = get_task_struct(task);
		hlist_add_head_rcu(&hook->node, &mirror_task_hooks[mirror_hook_hash(task)]);
	}
	spin_unlock(lock);
	return err;
}

void mirror_hook_insert_scope(struct mirror_hook *hook)
{
	spin_lock(&scope_lock);
	hlist_add_head_rcu(&hook->node, &mirror_scope_hooks);
	spin_unlock(&scope_lock);
}

/* Fails only if @child, which has not run yet, is left unwatched against the stream's will. */
int mirror_hook_inherit(struct mirror_hook *parent, struct task_struct *child)
{
	struct mirror_hook *origin = parent->first_stream_id ? parent->origin : parent;
	struct mirror_stream *stream = parent->stream;
	struct mirror_hook *hook = mirror_hook_alloc(stream, GFP_ATOMIC);
	int err;

	if (!hook)
		return -ENOMEM;

	hook->epoch = parent->epoch;
	hook->first_stream_id = mirror_stream_new_ids(stream, nr_cpu_ids);
	hook->enable_on_exec = origin && READ_ONCE(origin->enable_on_exec);
	if (hook->enable_on_exec) {
		refcount_inc(&origin->refs);
		hook->origin = origin;
	}

	err = mirror_hook_insert(hook, child);
	if (err)
		mirror_hook_discard(hook);
	return err == -ENOSPC ? err : 0;
}

static void unlink_hook(struct mirror_hook *hook)
{
	hlist_del_init_rcu(&hook->node);
	call_rcu(&hook->rcu, free_hook_rcu);
}

/*
 * Needs RCU. Of those who race to remove a thread's hook, one gets true, and
 * calls mirror_hook_uncount() once the thread can write no more records.
 */
bool mirror_hook_remove(struct mirror_hook *hook)
{
	spinlock_t *lock = lock_of(hook->task);
	bool linked;

	spin_lock(lock);
	linked = !hlist_unhashed(&hook->node);
	if (linked)
		unlink_hook(hook);
	spin_unlock(lock);
	return linked;
}

void mirror_hook_uncount(struct mirror_stream *stream, unsigned int count)
{
	/* Fully ordered; pairs with the acquire in mirror_stream_ended(). */
	if (atomic_sub_and_test(count, &stream->nr_tasks))
		mirror_wakeup_now(stream);
}

/* A stream keeps no list of its hooks: every fork and exit would contend for it. */
void mirror_hooks_remove_stream(struct mirror_stream *stream)
{
	struct hlist_head *bucket = mirror_task_hooks;
	struct mirror_hook *hook;
	struct hlist_node *next;
	unsigned int stripe, i;

	for (stripe = 0; stripe < NR_STRIPES; stripe++) {
		spin_lock(&stripes[stripe].lock);
		for (i = 0; i < BUCKETS_PER_STRIPE; i++, bucket++) {
			hlist_for_each_entry_safe(hook, next, bucket, node) {
				if (hook->stream == stream)
					unlink_hook(hook);
			}
		}
		spin_unlock(&stripes[stripe].lock);
		cond_resched();
	}
}

/* Calls @visit under RCU for the hook of each of @stream's threads. */
void mirror_hooks_visit(struct mirror_stream *stream, void (*visit)(const struct mirror_hook *))
{
	const struct hlist_head *bucket = mirror_task_hooks;
	const struct mirror_hook *hook;
	unsigned int stripe, i;

	for (stripe = 0; stripe < NR_STRIPES; stripe++) {
		rcu_read_lock();
		for (i = 0; i < BUCKETS_PER_STRIPE; i++, bucket++) {
			hlist_for_each_entry_rcu(hook, bucket, node) {
				if (hook->stream == stream)
					visit(hook);
			}
		}
		rcu_read_unlock();
		cond_resched();
	}
}

/* Needs RCU. */
bool mirror_scope_covers(const struct mirror_stream *stream, struct task_struct *task)
{
	const struct mirror_scope *scope = &stream->scope;

	if (mirror_scope_excludes(stream, task))
		return false;
	if (scope->cgroup && !task_under_cgroup_hierarchy(task, scope->cgroup))
		return false;
	return !stream->pid_ns->level || is_idle_task(task) ||
	       mirror_pid_nr(stream, READ_ONCE(task->thread_pid));
}

/* Needs RCU. The hook, of either kind, by which @stream watches @task. */
struct mirror_hook *mirror_hook_watching(const struct mirror_stream *stream,
					 struct task_struct *task)
{
	/* Pairs with the release in hook_scope(). */
	struct mirror_hook *scope_hook = smp_load_acquire(&stream->scope.hook);

	if (!scope_hook)
		return mirror_hook_find(stream, task);
	return mirror_scope_covers(stream, task) ? scope_hook : NULL;
}

struct mirror_hook *mirror_scope_hook_from(struct hlist_node __rcu *const *link,
					   struct task_struct *task)
{
	struct hlist_node *node;

	for (; (node = rcu_dereference_sched(*link)); link = &hlist_next_rcu(node)) {
		struct mirror_hook *hook = hlist_entry(node, struct mirror_hook, node);

		if (mirror_scope_covers(hook->stream, task))
			return hook;
	}
	return NULL;
}

int __init mirror_hooks_init(void)
{
	unsigned int i;

	for (i = 0; i < NR_STRIPES; i++)
		spin_lock_init(&stripes[i].lock);
	hook_cache = kmem_cache_create("perfmirror_hook", sizeof(struct mirror_hook), 0, 0, NULL);
	return hook_cache ? 0 : -ENOMEM;
}

void mirror_hooks_exit(void)
{
	rcu_barrier();
	kmem_cache_destroy(hook_cache);
}
