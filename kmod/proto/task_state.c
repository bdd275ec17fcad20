// SPDX-License-Identifier: GPL-2.0-only
/* A probe can be under the runqueue's lock or in an NMI, so new states come from a reserve. */
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "proto/task_state.h"
#include "sources/probe_attach.h"

#define TABLE_BITS   12
#define RESERVE_SIZE 1024

struct mirror_task_states {
	size_t size;
	struct tracepoint *fork, *free;
	atomic_long_t failures;

	struct llist_head reserve;
	atomic_t nr_reserved;
	struct irq_work refill_request;
	struct work_struct refill_work;

	/* Guards changes to @table, and the removal of states from @reserve. */
	raw_spinlock_t lock;
	struct hlist_head table[1 << TABLE_BITS];
};

/* Set with interrupts off around such a lock. An NMI or a probe there must not ask for one. */
static DEFINE_PER_CPU(bool, is_locking);

struct mirror_task_state *mirror_task_state_find(const struct mirror_task_states *states,
						 const struct task_struct *task)
{
	struct mirror_task_state *state;

	hlist_for_each_entry_rcu(state, &states->table[hash_ptr(task, TABLE_BITS)], node,
				 !preemptible()) {
		if (state->task == task)
			return state;
	}
	return NULL;
}

static void add_state(struct mirror_task_states *states, struct task_struct *task)
{
	const struct mirror_task_state *of_parent = NULL;
	struct mirror_task_state *state;
	struct llist_node *spare;

	spare = mirror_task_state_find(states, task) ? NULL : llist_del_first(&states->reserve);
	if (!spare)
		return;
	atomic_dec(&states->nr_reserved);
	state = llist_entry(spare, struct mirror_task_state, reserve_node);
	state->task = task;
	/* A probe in fork can ask for it before the tracepoint does. */
	if (READ_ONCE(task->__state) == TASK_NEW)
		of_parent = mirror_task_state_find(states, current);
	if (of_parent)
		memcpy(state->data, of_parent->data, states->size);
	hlist_add_head_rcu(&state->node, &states->table[hash_ptr(task, TABLE_BITS)]);
}

static void remove_state(struct mirror_task_states *states, struct task_struct *task)
{
	hlist_del_rcu(&mirror_task_state_find(states, task)->node);
}

static void change_locked(struct mirror_task_states *states, struct task_struct *task,
			  void (*change)(struct mirror_task_states *, struct task_struct *))
{
	unsigned long flags;

	local_irq_save(flags);
	if (this_cpu_xchg(is_locking, true))
		goto out;
	if (!in_nmi()) {
		raw_spin_lock(&states->lock);
		change(states, task);
		raw_spin_unlock(&states->lock);
	} else if (raw_spin_trylock(&states->lock)) {
		change(states, task);
		raw_spin_unlock(&states->lock);
	}
	this_cpu_write(is_locking, false);
out:
	local_irq_restore(flags);
}

/* Only then is its sched_process_free still to come, and a grace period away. */
static bool has_pid(const struct task_struct *task)
{
	bool result;

	rcu_read_lock();
	result = pid_task(READ_ONCE(task->thread_pid), PIDTYPE_PID) == task;
	rcu_read_unlock();
	return result;
}

struct mirror_task_state *mirror_task_state_get(struct mirror_task_states *states,
						struct task_struct *task)
{
	struct mirror_task_state *state = mirror_task_state_find(states, task);

	if (state || !has_pid(task))
		return state;
	change_locked(states, task, add_state);
	if (atomic_read(&states->nr_reserved) < RESERVE_SIZE * 7 / 8 &&
	    cpu_online(smp_processor_id()))
		irq_work_queue(&states->refill_request);

	state = mirror_task_state_find(states, task);
	if (!state)
		atomic_long_inc(&states->failures);
	return state;
}

static void on_fork(void *states, struct task_struct *parent, struct task_struct *child)
{
	preempt_disable();
	if (mirror_task_state_find(states, parent))
		mirror_task_state_get(states, child);
	preempt_enable();
}

static void on_free(void *states, struct task_struct *task)
{
	struct mirror_task_state *state;

	preempt_disable();
	state = mirror_task_state_find(states, task);
	if (state) {
		change_locked(states, task, remove_state);
		kfree_rcu(state, rcu);
	}
	preempt_enable();
}

static void refill(struct work_struct *work)
{
	struct mirror_task_states *states = container_of(work, typeof(*states), refill_work);
	struct mirror_task_state *state;

	while (atomic_read(&states->nr_reserved) < RESERVE_SIZE) {
		state = kzalloc(sizeof(*state) + states->size, GFP_KERNEL | __GFP_NOWARN);
		if (!state)
			return;
		atomic_inc(&states->nr_reserved);
		llist_add(&state->reserve_node, &states->reserve);
	}
}

static void request_refill(struct irq_work *work)
{
	struct mirror_task_states *states = container_of(work, typeof(*states), refill_request);

	queue_work(system_highpri_wq, &states->refill_work);
}

static int attach(struct tracepoint **result, const char *name, void *probe, void *states)
{
	struct tracepoint *tracepoint = mirror_find_tracepoint(name);
	const int err = tracepoint ? tracepoint_probe_register(tracepoint, probe, states) : -ENOENT;

	if (!err)
		*result = tracepoint;
	return err;
}

/* After a failure too, the caller destroys *@result. */
int mirror_task_states_create(size_t size, struct mirror_task_states **result)
{
	struct mirror_task_states *states = kvzalloc(sizeof(*states), GFP_KERNEL);
	int err;

	*result = states;
	if (!states)
		return -ENOMEM;
	states->size = size;
	raw_spin_lock_init(&states->lock);
	init_irq_work(&states->refill_request, request_refill);
	INIT_WORK(&states->refill_work, refill);
	refill(&states->refill_work);

	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_process_free(on_free);
	err = attach(&states->free, "sched_process_free", on_free, states);
	return err ?: attach(&states->fork, "sched_process_fork", on_fork, states);
}

/* No callback of the patch can be running. */
void mirror_task_states_destroy(struct mirror_task_states *states)
{
	struct mirror_task_state *state, *next;
	struct hlist_node *next_node;

	if (!states)
		return;
	if (states->fork)
		tracepoint_probe_unregister(states->fork, on_fork, states);
	if (states->free)
		tracepoint_probe_unregister(states->free, on_free, states);
	tracepoint_synchronize_unregister();
	irq_work_sync(&states->refill_request);
	cancel_work_sync(&states->refill_work);

	llist_for_each_entry_safe(state, next, llist_del_all(&states->reserve), reserve_node)
		kfree(state);
	for (unsigned int i = 0; i < ARRAY_SIZE(states->table); i++) {
		hlist_for_each_entry_safe(state, next_node, &states->table[i], node)
			kfree(state);
	}
	kvfree(states);
}

/* How often a task has had to go without its state. */
unsigned long mirror_task_states_failures(const struct mirror_task_states *states)
{
	return states ? atomic_long_read(&states->failures) : 0;
}
