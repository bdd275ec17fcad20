/* SPDX-License-Identifier: GPL-2.0-only */
/* Where perf keeps a task's events: in one context, or in one for software and one for hardware. */
#ifndef MIRROR_PERF_CONTEXT_H
#define MIRROR_PERF_CONTEXT_H

#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#ifdef HAVE_ONE_PERF_CONTEXT
#define COMPAT_NR_PERF_CONTEXTS 1
#else
#define COMPAT_NR_PERF_CONTEXTS perf_nr_task_contexts
#endif

/* Needs RCU. May be NULL. */
static inline struct perf_event_context *compat_perf_context(const struct task_struct *task, int n)
{
#ifdef HAVE_ONE_PERF_CONTEXT
	return READ_ONCE(task->perf_event_ctxp);
#else
	return READ_ONCE(task->perf_event_ctxp[n]);
#endif
}

struct compat_context_walk {
	const struct task_struct *task;
	int next;
	struct perf_event_context *context;
};

static __always_inline bool compat_next_context(struct compat_context_walk *walk)
{
	while (walk->next < COMPAT_NR_PERF_CONTEXTS) {
		walk->context = compat_perf_context(walk->task, walk->next++);
		if (walk->context)
			return true;
	}
	return false;
}

/* Needs RCU. A "break" does not leave this loop. */
#define compat_for_each_task_counter(counter, task)                                        \
	for (struct compat_context_walk __walk = { task }; compat_next_context(&__walk);)  \
		list_for_each_entry_rcu(counter, &__walk.context->event_list, event_entry, \
					!preemptible())

#ifdef HAVE_PERF_TIME_CTX
#define compat_time_offset(owner) READ_ONCE((owner)->time.offset)
#else
#define compat_time_offset(owner) READ_ONCE((owner)->timeoffset)
#endif

/* The present time on the clock of @counter's tstamp. Its context runs on this CPU. */
static inline u64 compat_counter_time(const struct perf_event *counter)
{
#ifdef CONFIG_CGROUP_PERF
	const struct perf_cgroup *cgroup = READ_ONCE(counter->cgrp);

	if (cgroup)
		return local_clock() + compat_time_offset(this_cpu_ptr(cgroup->info));
#endif
	return local_clock() + compat_time_offset(counter->ctx);
}

/*
 * Takes one register of PERF_SAMPLE_REGS_INTR out of @data again. Since Linux 6.3, all events
 * that sample one software event share @data, and each record is as long as all their fields.
 * If an earlier event has put more registers in, later records stay too long, but never too short.
 */
static inline void compat_forget_interrupted_regs(struct perf_sample_data *data)
{
#ifdef HAVE_SAMPLE_DYN_SIZE
	data->dyn_size -= (data->regs_intr.regs ? 2 : 1) * sizeof(u64);
	data->sample_flags &= ~PERF_SAMPLE_REGS_INTR;
#endif
}

#endif /* MIRROR_PERF_CONTEXT_H */
