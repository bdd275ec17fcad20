// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/sched/task.h>

#include "core/refusal.h"
#include "counters/cpu_counters.h"
#include "counters/task_counters.h"

#define LONGEST_SLOT_WAIT_MS 128

/* Needs RCU or events_lock. NULL unless the set is there to stay. */
static struct mirror_counter_set *set_of(const struct mirror_watch *watch)
{
	struct mirror_counter_set *set;

	set = xa_load(&watch->stream->counters->sets, READ_ONCE(watch->counter_set));
	return set && !READ_ONCE(set->retired) ? set : NULL;
}

static bool should_run(const struct mirror_watch *watch)
{
	return mirror_watch_enabled(watch) && mirror_stream_samples(watch->stream);
}

static bool should_run_on_exec(const struct mirror_watch *watch)
{
	return READ_ONCE(watch->enable_on_exec) && mirror_stream_samples(watch->stream);
}

struct census {
	bool enabled;
	bool enable_on_exec;
	unsigned int nr_right;
};

static void count_if_right(struct perf_event *event, size_t index, void *data)
{
	const bool enabled = READ_ONCE(event->state) > PERF_EVENT_STATE_OFF;
	struct census *census = data;

	census->nr_right += enabled == census->enabled &&
			    (enabled || event->attr.enable_on_exec == census->enable_on_exec);
}

/* Needs RCU. Whether the thread has all of its set's counters, each in the state of its watch. */
static bool is_counted(const struct mirror_watch *watch)
{
	struct census census = { should_run(watch), should_run_on_exec(watch) };
	const struct mirror_counter_set *set = set_of(watch);

	if (!set)
		return false;
	mirror_task_events_visit(watch->task, set->counters, set->nr_counters, count_if_right,
				 &census);
	return census.nr_right == set->nr_events;
}

/* Needs RCU, or a reference. mirror_task_counters_serve() must follow. */
void mirror_task_counters_queue(struct mirror_watch *watch)
{
	if (xchg(&watch->queued, 1))
		return;
	refcount_inc(&watch->refs);
	llist_add(&watch->queue_node, &watch->stream->counters->waiting);
}

/*
 * To save work in a switch, perf swaps the counters of two tasks whose contexts are
 * copies of the same generation of one. A generation of its own prevents that. Before
 * Linux 6.12 no attr asks for it, and on no kernel one that does only until an exec.
 */
static void keep_counters_with(struct task_struct *child)
{
	/* perf counts its own up from zero. */
	static atomic64_t last_generation;
	struct perf_event_context *context;
	unsigned long flags;
	int i;

	for (i = 0; i < COMPAT_NR_PERF_CONTEXTS; i++) {
		context = compat_perf_context(child, i);
		if (!context)
			continue;
		raw_spin_lock_irqsave(&context->lock, flags);
		context->parent_gen = atomic64_dec_return(&last_generation);
		raw_spin_unlock_irqrestore(&context->lock, flags);
	}
}

/*
 * For the probe, once @child has inherited its watch, and before it runs. It lacks the
 * counters if its fork had begun before the parent got them.
 */
void mirror_task_counters_fork(const struct mirror_watch *parent, struct task_struct *child)
{
	struct mirror_stream *stream = parent->stream;
	struct mirror_watch *watch = mirror_watch_find(stream, child);
	bool in_need;

	/* We see the gate and the retired sets, or the watch is seen. Pairs with replace_sets(). */
	smp_mb();
	in_need = watch && !is_counted(watch);

	/*
	 * Values are a thread's own, as are the slots of breakpoints, and counters in
	 * another state than its parent's will be.
	 */
	if (stream->settings.nr_values || stream->settings.breakpoints || in_need ||
	    !mirror_watch_enabled(parent))
		keep_counters_with(child);
	if (in_need) {
		mirror_task_counters_queue(watch);
		mirror_counters_update_later(stream->counters);
	}
}

/* An exec can enable the watch at any time. It does so before perf looks at the counters. */
static void follow_watch(struct mirror_counter_set *set, const struct mirror_watch *watch)
{
	bool enabled;

	do {
		enabled = should_run(watch);
		mirror_counter_set_enable(set, enabled);
	} while (enabled != should_run(watch));
}

static int give_own_set(struct mirror_counters *counters, struct mirror_watch *watch,
			struct task_struct *task)
{
	struct mirror_counter_set *set, *old = xa_load(&counters->sets, watch->counter_set);
	int err;

	mirror_cpu_counters_yield_breakpoints(counters);
	set = mirror_counter_set_create(counters, task, should_run_on_exec(watch));
	if (IS_ERR(set))
		return PTR_ERR(set);
	err = xa_insert(&counters->sets, set->id, set, GFP_KERNEL);
	if (err) {
		mirror_counter_set_release(set);
		return err;
	}
	counters->nr_sets++;

	rcu_read_lock();
	if (old)
		mirror_counter_set_take_over(set, old, watch);
	rcu_read_unlock();
	WRITE_ONCE(watch->counter_set, set->id);
	/* A disabled counter is left alone: an exec may be about to enable it. */
	if (should_run(watch))
		follow_watch(set, watch);
	mirror_counter_set_bequeath(set);
	return 0;
}

/*
 * A thread that cannot have counters counts as missed. But if its copies of an
 * outdated set can be what holds the breakpoints' slots, it goes back in the queue.
 */
static int serve_watch(struct mirror_counters *counters, struct mirror_watch *watch, bool may_wait)
{
	struct task_struct *task = NULL;
	int err;

	rcu_read_lock();
	if (!mirror_stream_stopping(counters->stream) && mirror_watch_is_live(watch) &&
	    !is_counted(watch))
		task = get_task_struct(watch->task);
	rcu_read_unlock();
	if (!task)
		return 0;

	err = give_own_set(counters, watch, task);
	put_task_struct(task);
	if (!err || err == -ESRCH)
		return 0;
	if (err == -ENOSPC && watch->counter_set && (may_wait || counters->review_due)) {
		mirror_task_counters_queue(watch);
		return err;
	}
	/* So that no later review waits for it again. */
	WRITE_ONCE(watch->counter_set, 0);
	atomic_long_inc(&counters->stream->missed_tasks);
	return err;
}

/* Parents first: until they have counters, each of their children is queued too. */
static int serve_queue(struct mirror_counters *counters, bool may_wait)
{
	struct llist_node *queue = llist_reverse_order(llist_del_all(&counters->waiting));
	struct mirror_watch *watch, *next;
	int err, first_err = 0;

	llist_for_each_entry_safe(watch, next, queue, queue_node) {
		/* We must see why it was queued. Pairs with mirror_task_counters_queue(). */
		xchg(&watch->queued, 0);
		err = serve_watch(counters, watch, may_wait);
		if (!first_err)
			first_err = err;
		mirror_watch_put(watch);
		cond_resched();
	}
	return first_err;
}

static void queue_if_without_set(struct mirror_watch *watch)
{
	if (!set_of(watch))
		mirror_task_counters_queue(watch);
}

/*
 * A released breakpoint keeps its slot until the last of its exiting heirs has let go of it,
 * and nothing tells when that is.
 */
static void serve_those_waiting_for_slots(struct mirror_counters *counters)
{
	for (unsigned int ms = 1; ms <= LONGEST_SLOT_WAIT_MS; ms *= 2) {
		if (!serve_queue(counters, true))
			return;
		msleep(ms);
	}
	serve_queue(counters, false);
}

static void release_set(struct mirror_counters *counters, struct mirror_counter_set *set)
{
	struct mirror_counter_times times;
	unsigned int i;

	for (i = 0; i < counters->stream->settings.nr_events; i++) {
		times = mirror_counter_set_times(set, i);
		counters->past[i].enabled += times.enabled;
		counters->past[i].running += times.running;
	}
	xa_erase(&counters->sets, set->id);
	counters->nr_sets--;
	mirror_counter_set_release(set);
}

/* Gives each thread of a retired set one of its own, and then releases those sets. */
static void replace_sets(struct mirror_counters *counters)
{
	const bool has_breakpoints = counters->stream->settings.breakpoints;
	const unsigned long first_new = counters->last_set_id + 1;
	struct mirror_counter_set *set;
	unsigned long id;

	/* Pairs with the barrier in mirror_task_counters_fork(). */
	smp_mb();
	if (!mirror_stream_stopping(counters->stream))
		mirror_watches_for_each(counters->stream, queue_if_without_set);
	/* The sets that are to be replaced still hold the breakpoints' slots. */
	serve_queue(counters, has_breakpoints);
	xa_for_each(&counters->sets, id, set) {
		if (set->retired)
			release_set(counters, set);
		cond_resched();
	}
	if (has_breakpoints)
		serve_those_waiting_for_slots(counters);
	/* A group can have found the PMU full of the one that it replaces. */
	xa_for_each_start(&counters->sets, id, set, first_new) {
		mirror_counter_set_retry(set);
		cond_resched();
	}
}

/* With a reference, or NULL. Without heirs, one task has @set, though maybe not the first. */
static struct mirror_watch *get_only_watch(struct mirror_counters *counters,
					   const struct mirror_counter_set *set)
{
	struct mirror_watch *watch;

	if (mirror_stream_stopping(counters->stream) || mirror_counter_set_has_heirs(set))
		return NULL;

	rcu_read_lock();
	watch = mirror_watch_find(counters->stream, READ_ONCE(set->events[0]->ctx->task));
	if (watch && watch->counter_set == set->id)
		refcount_inc(&watch->refs);
	else
		watch = NULL;
	rcu_read_unlock();
	return watch;
}

/* Puts @set in the state of its watch, if it can. */
static bool adjust_set(struct mirror_counters *counters, struct mirror_counter_set *set)
{
	struct mirror_watch *watch = get_only_watch(counters, set);
	bool adjusted = false;
	unsigned int i;

	if (!watch)
		return false;

	/* If perf has yet to act on an exec that the watch has seen, it would undo our work. */
	for (i = 0; i < set->nr_events; i++) {
		if (set->events[i]->attr.enable_on_exec != should_run_on_exec(watch))
			goto out;
	}
	follow_watch(set, watch);
	/* A child that was forked meanwhile can have either state. */
	adjusted = !mirror_counter_set_has_heirs(set);
out:
	mirror_watch_put(watch);
	return adjusted;
}

/* For a change of the gate, or watches that were removed. A stopping stream loses all its sets. */
void mirror_task_counters_review(struct mirror_counters *counters)
{
	struct mirror_counter_set *set;
	unsigned long id;

	lockdep_assert_held(&counters->events_lock);

	xa_for_each(&counters->sets, id, set) {
		if (!adjust_set(counters, set))
			WRITE_ONCE(set->retired, true);
		cond_resched();
	}
	if (counters->last_set_id)
		replace_sets(counters);
}

/* Gives counters to the threads in the queue. */
int mirror_task_counters_serve(struct mirror_counters *counters)
{
	const int err = serve_queue(counters, false);

	lockdep_assert_held(&counters->events_lock);

	/* No probe releases a set when its last thread exits, so such sets are cleared out here. */
	if (counters->nr_sets > 2UL * atomic_read(&counters->stream->nr_tasks))
		mirror_task_counters_review(counters);
	return err;
}

/*
 * Finds out whether the PMU has room for the groups, by running them for a moment in the
 * current task. On whole CPUs, they would push other tasks' groups off it for good.
 */
int mirror_task_counters_try(struct mirror_counters *counters, struct perfmirror_refusal *refusal)
{
	const struct mirror_watch *watch;
	struct mirror_counter_set *set;
	bool running;
	int index;

	/* If an exec has started the caller's own groups, they would be in the trial's way. */
	rcu_read_lock();
	watch = mirror_watch_find(counters->stream, current);
	running = watch && should_run(watch);
	rcu_read_unlock();
	if (running)
		return 0;

	set = mirror_counter_set_create(counters, current, false);
	/* HOOK reports that, if the stream turns out to be for threads. */
	if (IS_ERR(set))
		return 0;
	mirror_counter_set_enable(set, true);
	index = mirror_counter_set_retry(set);
	mirror_counter_set_release(set);
	if (index < 0)
		return 0;
	return mirror_refuse(-ENOSPC, refusal, index + 1, "",
			     "the PMU has too few free counters for its group");
}

struct mirror_counter_times mirror_task_counters_times(struct mirror_counters *counters,
						       unsigned int index)
{
	struct mirror_counter_times times, total = counters->past[index];
	struct mirror_counter_set *set;
	unsigned long id;

	xa_for_each(&counters->sets, id, set) {
		times = mirror_counter_set_times(set, index);
		total.enabled += times.enabled;
		total.running += times.running;
		cond_resched();
	}
	return total;
}
