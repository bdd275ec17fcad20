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

#include <linux/hash.h>
#include <linux/rculist.h>

#include "core/mapped_ring.h"
#include "core/stream.h"

struct mirror_event {
	/* Fixed from the start. */
	struct hlist_node table_node;
	struct perf_event *counter;
	/* What the sources find. NULL if it takes only samples. */
	struct mirror_watch *watch;
	struct hlist_node cpu_node;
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

extern struct hlist_head mirror_events[1 << MIRROR_EVENT_HASH_BITS];

int mirror_event_insert(struct mirror_event *event);
void mirror_event_remove(struct mirror_event *event);

struct mirror_watch *mirror_event_next_watch(u64 last_id, struct task_struct *task);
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

#endif /* MIRROR_EVENT_H */
