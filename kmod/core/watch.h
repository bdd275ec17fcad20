/* SPDX-License-Identifier: GPL-2.0-only */
/* The table that tells which streams watch a task. */
#ifndef MIRROR_WATCH_H
#define MIRROR_WATCH_H

#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/llist.h>
#include <linux/rculist.h>
#include <linux/refcount.h>

#include "core/stream.h"

/*
 * Says that one stream watches one thread, or all tasks in the stream's scope.
 * The table's key is the task_struct, as a thread's id can change at exec.
 * An event has one watch for all its tasks, which is in no table.
 */
struct mirror_watch {
	struct hlist_node node;
	/* Holds a reference. NULL in the watch of a scope or of an event. */
	struct task_struct *task;
	/* The same until its EXIT, and then NULL. Only prototypes find a watch after that. */
	struct task_struct *live_task;
	struct mirror_stream *stream;
	/* The gate's value at the exec that enabled this watch. */
	unsigned long epoch;
	/* Its STREAM_ID on CPU 0 if it was inherited, else 0. */
	u64 first_stream_id;

	/* Its switches are SWITCH_CPU_WIDE. */
	bool cpu_wide;
	bool enable_on_exec;
	/* The watch that HOOK made for an ancestor. As in perf, children copy its flag. */
	struct mirror_watch *origin;
	/* For the table, for each watch whose origin this is, and for the counters' queue. */
	refcount_t refs;
	struct rcu_head rcu;

	/* The id of the set of counters that samples its thread, or 0. */
	unsigned long counter_set;
	/* It is in &mirror_counters.waiting. */
	int queued;
	struct llist_node queue_node;
	/* With @has_reported: each value's count at the thread's last sample, which writes it. */
	bool has_reported;
	u64 reported[];
};

#define MIRROR_WATCH_HASH_BITS 15

/* A module parameter, which can change at any time. */
extern unsigned int mirror_max_tasks;

extern struct hlist_head mirror_task_watches[1 << MIRROR_WATCH_HASH_BITS];
extern struct hlist_head mirror_scope_watches;
/* While there are events, this ends the list of scopes. So streams pay nothing for events. */
extern struct mirror_watch mirror_events_follow;
extern unsigned long mirror_nr_events;

int mirror_watches_init(void);
void mirror_watches_exit(void);

struct mirror_watch *mirror_watch_alloc(struct mirror_stream *stream, gfp_t gfp);
void mirror_watch_put(struct mirror_watch *watch);
int mirror_watch_insert(struct mirror_watch *watch, struct task_struct *task);
void mirror_watch_insert_scope(struct mirror_watch *watch);
void mirror_watch_events_begin(void);
void mirror_watch_events_end(void);
int mirror_watch_inherit(struct mirror_watch *parent, struct task_struct *child);
bool mirror_watch_remove(struct mirror_watch *watch);
bool mirror_watch_mark_exited(struct mirror_watch *watch);
void mirror_watch_uncount(struct mirror_stream *stream, unsigned int count);
void mirror_watches_remove_stream(struct mirror_stream *stream);
void mirror_watches_for_each(struct mirror_stream *stream, void (*visit)(struct mirror_watch *));

struct mirror_watch *mirror_scope_watch_scan(struct hlist_node __rcu *const *link,
					     struct task_struct *task);
struct mirror_watch *mirror_scope_watch_next(struct mirror_watch *watch, struct task_struct *task);
struct mirror_watch *mirror_watch_next_or_exited(struct mirror_watch *watch,
						 struct task_struct *task);
bool mirror_snapshot_covers(struct mirror_stream *stream, struct task_struct *task);
bool mirror_scope_covers(const struct mirror_stream *stream, struct task_struct *task);

static inline bool mirror_scope_excludes(const struct mirror_stream *stream,
					 const struct task_struct *task)
{
	const struct pid *excluded = stream->scope.excluded;

	return excluded && READ_ONCE(task->signal->pids[PIDTYPE_TGID]) == excluded;
}

/* Needs RCU. Unlike mirror_scope_covers(), this makes no exception for a task that is leaving. */
static inline bool mirror_is_outside_cgroup(const struct mirror_stream *stream,
					    struct task_struct *task)
{
	return stream->scope.cgroup && !task_under_cgroup_hierarchy(task, stream->scope.cgroup);
}

static inline unsigned int mirror_watch_hash(const struct task_struct *task)
{
	return hash_ptr(task, MIRROR_WATCH_HASH_BITS);
}

/* Needs RCU. Finds a thread's own watch only, not that of a scope. */
static inline struct mirror_watch *mirror_watch_find(const struct mirror_stream *stream,
						     struct task_struct *task)
{
	struct mirror_watch *watch;

	hlist_for_each_entry_rcu(watch, &mirror_task_watches[mirror_watch_hash(task)], node) {
		if (READ_ONCE(watch->live_task) == task && watch->stream == stream)
			return watch;
	}
	return NULL;
}

/* Needs RCU. @stream's watch on @task, be it the thread's own or the scope's. */
static inline struct mirror_watch *mirror_watch_of(const struct mirror_stream *stream,
						   struct task_struct *task)
{
	/* Pairs with the release in watch_scope(). */
	struct mirror_watch *scope_watch = smp_load_acquire(&stream->scope.watch);

	if (!scope_watch)
		return mirror_watch_find(stream, task);
	return mirror_scope_covers(stream, task) ? scope_watch : NULL;
}

static __always_inline bool mirror_events_exist(void)
{
	return READ_ONCE(mirror_nr_events);
}

/* Nearly always false if no stream watches either task. @but is a scope that does not count. */
static __always_inline bool mirror_either_may_be_watched(const struct task_struct *a,
							 const struct task_struct *b,
							 const struct hlist_node *but)
{
	const struct hlist_node *scope = READ_ONCE(mirror_scope_watches.first);

	/* So it needs only one branch. */
	return (unsigned long)READ_ONCE(mirror_task_watches[mirror_watch_hash(a)].first) |
	       (unsigned long)READ_ONCE(mirror_task_watches[mirror_watch_hash(b)].first) |
	       (unsigned long)(scope == but ? NULL : scope);
}

static __always_inline struct mirror_watch *mirror_watch_scan(struct hlist_node __rcu *const *link,
							      struct task_struct *task)
{
	struct hlist_node *node;

	for (; (node = rcu_dereference_sched(*link)); link = &hlist_next_rcu(node)) {
		struct mirror_watch *watch = hlist_entry(node, struct mirror_watch, node);

		if (READ_ONCE(watch->live_task) == task)
			return watch;
	}
	if (likely(hlist_empty(&mirror_scope_watches)))
		return NULL;
	return mirror_scope_watch_scan(&hlist_first_rcu(&mirror_scope_watches), task);
}

/*
 * These two iterate over the watches on @task: first its own, then those of the scopes
 * that it is in, and last those of events. Preemption must be off.
 */
static __always_inline struct mirror_watch *mirror_watch_first(struct task_struct *task)
{
	return mirror_watch_scan(&hlist_first_rcu(&mirror_task_watches[mirror_watch_hash(task)]),
				 task);
}

static __always_inline struct mirror_watch *mirror_watch_next(struct mirror_watch *watch,
							      struct task_struct *task)
{
	if (unlikely(!watch->task))
		return mirror_scope_watch_next(watch, task);
	return mirror_watch_scan(&hlist_next_rcu(&watch->node), task);
}

/* Needs RCU, and @watch->task can be used until that ends. */
static inline bool mirror_watch_is_live(const struct mirror_watch *watch)
{
	return !hlist_unhashed_lockless(&watch->node) && READ_ONCE(watch->live_task);
}

static inline bool mirror_watch_enabled(const struct mirror_watch *watch)
{
	return READ_ONCE(watch->epoch) >= READ_ONCE(watch->stream->gate);
}

#endif /* MIRROR_WATCH_H */
