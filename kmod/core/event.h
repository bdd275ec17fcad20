/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An event: what one perf_event_open() of a program holds.
 *
 * perf counts for it, with a counter that has no ring and asks for no records. So
 * groups, inheritance and whether the event is enabled are perf's own. The module
 * writes the records. It keeps no watch for each task: the task's copy of the
 * counter stands for one.
 *
 * Producers are RCU readers, which also keeps the counter and the ring in being.
 */
#ifndef MIRROR_EVENT_H
#define MIRROR_EVENT_H

#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/rculist.h>

#include "compat/perf_context.h"
#include "core/mapped_ring.h"
#include "core/stream.h"

struct mirror_event {
	/* Fixed from the start. */
	struct hlist_node table_node;
	struct perf_event *counter;
	/* What the sources find. NULL if it takes only samples, and no prototype needs it. */
	struct mirror_watch *watch;
	struct hlist_node cpu_node;
	/* Its attr asks for side-band records, or it is a dummy, which is there for records. */
	bool is_tracking;
	struct file *counter_file;
	struct mirror_event_settings sampling;

	/* event/ring_mapping.c has the lock for changes to these two. */
	struct mirror_mapped_ring __rcu *ring;
	unsigned int nr_mappings;
	struct mirror_ring_user user;

	/* The last of its THROTTLE and UNTHROTTLE records was a THROTTLE. */
	bool throttled;
	struct delayed_work hangup_work;
	unsigned long hangup_delay;
	struct rcu_work free_work;

	/* The settings and prototypes, as encoders know them. It has no rings and no reader. */
	struct mirror_stream stream;
};

#define MIRROR_EVENT_HASH_BITS 12

/*
 * Most events with a watch that one task or CPU can have, for each value of the argument
 * "cpu". Going through their watches takes a time that grows with the square of this.
 */
#define MIRROR_MAX_EVENT_WATCHES 64

extern struct hlist_head mirror_events[1 << MIRROR_EVENT_HASH_BITS];
/* Those that have a watch, and are for a whole CPU or for a cgroup on it. */
DECLARE_PER_CPU(struct hlist_head, mirror_cpu_events);

int mirror_event_insert(struct mirror_event *event);
void mirror_event_remove(struct mirror_event *event);

struct mirror_watch *mirror_event_next_watch(const struct mirror_event *last,
					     struct task_struct *task);
const struct perf_event *mirror_event_copy(const struct mirror_event *event,
					   const struct task_struct *task);
void mirror_event_expect_hangup(struct mirror_event *event);
void mirror_event_init_hangup(struct mirror_event *event);

/* The counter that @copy was inherited from, or else @copy itself. */
static inline const struct perf_event *mirror_counter_origin(const struct perf_event *copy)
{
	return copy->parent ?: copy;
}

static inline struct hlist_head *mirror_event_bucket(const struct perf_event *counter)
{
	return &mirror_events[hash_ptr(counter, MIRROR_EVENT_HASH_BITS)];
}

/* Preemption is off. NULL unless @counter counts for an event of ours. */
static __always_inline struct mirror_event *mirror_event_of(const struct perf_event *counter)
{
	struct mirror_event *event;

	hlist_for_each_entry_rcu(event, mirror_event_bucket(counter), table_node, !preemptible()) {
		if (event->counter == counter)
			return event;
	}
	return NULL;
}

static __always_inline bool mirror_counter_is_enabled(const struct perf_event *counter)
{
	return READ_ONCE(counter->state) >= PERF_EVENT_STATE_INACTIVE;
}

static inline bool mirror_counter_covers(const struct perf_event *counter, struct task_struct *task)
{
#ifdef CONFIG_CGROUP_PERF
	const struct perf_cgroup *wanted = READ_ONCE(counter->cgrp);

	return !wanted ||
	       cgroup_is_descendant(task_css_check(task, perf_event_cgrp_id, true)->cgroup,
				    wanted->css.cgroup);
#else
	return true;
#endif
}

/*
 * Preemption is off. Calls @visit for each enabled event that has a watch and covers @task on
 * this CPU, in perf's order. @copy is the counter through which it does.
 */
static __always_inline void mirror_events_visit(struct task_struct *task,
						void (*visit)(struct mirror_event *event,
							      const struct perf_event *copy,
							      void *context),
						void *context)
{
	const int cpu = smp_processor_id();
	const struct perf_event *copy;
	struct mirror_event *event;

	hlist_for_each_entry_rcu(event, this_cpu_ptr(&mirror_cpu_events), cpu_node,
				 !preemptible()) {
		if (mirror_counter_is_enabled(event->counter) &&
		    mirror_counter_covers(event->counter, task))
			visit(event, event->counter, context);
	}
	compat_for_each_task_counter(copy, task) {
		if ((copy->cpu != cpu && copy->cpu != -1) || !mirror_counter_is_enabled(copy))
			continue;
		event = mirror_event_of(mirror_counter_origin(copy));
		if (event && event->watch)
			visit(event, copy, context);
	}
}

#endif /* MIRROR_EVENT_H */
