/* SPDX-License-Identifier: GPL-2.0-only */
/* The table that tells which streams watch a task. */
#ifndef MIRROR_HOOK_H
#define MIRROR_HOOK_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/refcount.h>

#include "core/stream.h"

/*
 * Ties one stream to one thread, or to the stream's scope. The key is the
 * task_struct, as a thread's id can change at exec.
 */
struct mirror_hook {
	struct hlist_node node;
	/* Holds a reference. NULL in the hook of a scope. */
	struct task_struct *task;
	struct mirror_stream *stream;
	/* The gate's value at the exec that enabled this hook. */
	unsigned long epoch;
	/* Its STREAM_ID on CPU 0 if it was inherited, else 0. */
	u64 first_stream_id;

	bool enable_on_exec;
	/* perf gives a child the enable_on_exec of the first hook in its line. */
	struct mirror_hook *origin;
	/* One for the table, and one for each hook whose origin this is. */
	refcount_t refs;
	struct rcu_head rcu;
};

#define MIRROR_HOOK_HASH_BITS 15

/* A module parameter, which can change at any time. */
extern unsigned int mirror_max_tasks;

extern struct hlist_head mirror_task_hooks[1 << MIRROR_HOOK_HASH_BITS];
extern struct hlist_head mirror_scope_hooks;

int mirror_hooks_init(void);
void mirror_hooks_exit(void);

struct mirror_hook *mirror_hook_alloc(struct mirror_stream *stream, gfp_t gfp);
void mirror_hook_discard(struct mirror_hook *hook);
int mirror_hook_insert(struct mirror_hook *hook, struct task_struct *task);
void mirror_hook_insert_scope(struct mirror_hook *hook);
int mirror_hook_inherit(struct mirror_hook *parent, struct task_struct *child);
bool mirror_hook_remove(struct mirror_hook *hook);
void mirror_hook_uncount(struct mirror_stream *stream, unsigned int count);
void mirror_hooks_remove_stream(struct mirror_stream *stream);
void mirror_hooks_visit(struct mirror_stream *stream, void (*visit)(const struct mirror_hook *));

struct mirror_hook *mirror_hook_find(const struct mirror_stream *stream, struct task_struct *task);
struct mirror_hook *mirror_hook_watching(const struct mirror_stream *stream,
					 struct task_struct *task);
struct mirror_hook *mirror_scope_hook_from(struct hlist_node __rcu *const *link,
					   struct task_struct *task);
bool mirror_scope_covers(const struct mirror_stream *stream, struct task_struct *task);

static inline bool mirror_scope_excludes(const struct mirror_stream *stream,
					 const struct task_struct *task)
{
	const struct pid *excluded = stream->scope.excluded;

	return excluded && READ_ONCE(task->signal->pids[PIDTYPE_TGID]) == excluded;
}

static inline unsigned int mirror_hook_hash(const struct task_struct *task)
{
	return hash_ptr(task, MIRROR_HOOK_HASH_BITS);
}

static __always_inline struct mirror_hook *mirror_hook_from(struct hlist_node __rcu *const *link,
							    struct task_struct *task)
{
	struct hlist_node *node;

	for (; (node = rcu_dereference_sched(*link)); link = &hlist_next_rcu(node)) {
		struct mirror_hook *hook = hlist_entry(node, struct mirror_hook, node);

		if (hook->task == task)
			return hook;
	}
	if (likely(hlist_empty(&mirror_scope_hooks)))
		return NULL;
	return mirror_scope_hook_from(&hlist_first_rcu(&mirror_scope_hooks), task);
}

/*
 * These two go through the hooks that watch @task: its own, and then those of
 * the scopes that it is in. Preemption must be off.
 */
static __always_inline struct mirror_hook *mirror_hook_first(struct task_struct *task)
{
	return mirror_hook_from(&hlist_first_rcu(&mirror_task_hooks[mirror_hook_hash(task)]), task);
}

static __always_inline struct mirror_hook *mirror_hook_next(struct mirror_hook *hook,
							    struct task_struct *task)
{
	if (unlikely(!hook->task))
		return mirror_scope_hook_from(&hlist_next_rcu(&hook->node), task);
	return mirror_hook_from(&hlist_next_rcu(&hook->node), task);
}

static inline bool mirror_hook_enabled(const struct mirror_hook *hook)
{
	return READ_ONCE(hook->epoch) >= READ_ONCE(hook->stream->gate);
}

#endif /* MIRROR_HOOK_H */
