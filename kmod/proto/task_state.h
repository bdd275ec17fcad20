/* SPDX-License-Identifier: GPL-2.0-only */
/* What a patch keeps for each task. A task has it from the first time that it is asked for. */
#ifndef MIRROR_PROTO_TASK_STATE_H
#define MIRROR_PROTO_TASK_STATE_H

#include <linux/llist.h>
#include <linux/sched.h>

struct mirror_task_states;

struct mirror_task_state {
	struct hlist_node node;
	const struct task_struct *task;
	union {
		struct llist_node reserve_node;
		struct rcu_head rcu;
	};
	/* Of perfmirror_defer(), until the task returns to user mode; else 0. */
	u64 cookie;
	/* Where in user mode it was about to go on, when it last had one. */
	unsigned long return_ip, return_sp;
	u64 data[];
};

int mirror_task_states_create(size_t size, struct mirror_task_states **result);
void mirror_task_states_destroy(struct mirror_task_states *states);
unsigned long mirror_task_states_failures(const struct mirror_task_states *states);

/* Preemption is off, and the result lasts until it is on again. Each can return NULL. */
struct mirror_task_state *mirror_task_state_find(const struct mirror_task_states *states,
						 const struct task_struct *task);
struct mirror_task_state *mirror_task_state_get(struct mirror_task_states *states,
						struct task_struct *task);

#endif /* MIRROR_PROTO_TASK_STATE_H */
