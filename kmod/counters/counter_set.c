// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "counters/counter_set.h"
#include "counters/cpu_counters.h"

/*
 * perf's times stand still for a pinned event that has found the PMU full. This one
 * never does, so a set with a hardware group has it, to tell how long its threads ran.
 */
static const struct mirror_event_settings clock_settings = {
	.attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY },
};

/* In all sets. perf charges them to no cgroup, and no descriptor limits them. */
static atomic_long_t nr_kernel_counters;

struct creation {
	struct mirror_counters *counters;
	struct mirror_counter_set *set;
	struct task_struct *task;
	bool enable_on_exec;
};

static int add_event(const struct creation *new, const struct mirror_event_settings *settings,
		     unsigned int index, int cpu)
{
	const struct perf_event_attr *of_stream = &new->counters->stream->settings.attr;
	struct perf_event_attr attr = mirror_event_attr(settings);
	struct mirror_counter_set *set = new->set;
	struct mirror_task_counter *own = &set->counters[index];
	struct perf_event *event;

	/* See mirror_counter_set_bequeath(). */
	attr.inherit = of_stream->inherit && attr.type != PERF_TYPE_BREAKPOINT;
	attr.inherit_thread = of_stream->inherit_thread;
	attr.enable_on_exec = new->enable_on_exec;
	event = mirror_counter_create(&attr, cpu, new->task, new->counters->handlers->on_task, own);
	if (IS_ERR(event))
		return PTR_ERR(event);
	if (!own->nr_events++)
		own->first_event = set->nr_events;
	set->events[set->nr_events++] = event;
	atomic_long_inc(&nr_kernel_counters);
	return 0;
}

static bool never_needs_cpus(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_BREAKPOINT;
}

/*
 * A kernel counter has one PMU, so where the cores differ, an event needs one on each CPU.
 * So does a tracepoint: only such a counter sees another task wake its own.
 */
static int add_events(const struct creation *new, unsigned int index)
{
	const struct mirror_event_settings *settings =
		&new->counters->stream->settings.events[index];
	unsigned int cpu;
	int err;

	if (never_needs_cpus(&settings->attr) || (settings->attr.type != PERF_TYPE_TRACEPOINT &&
						  mirror_cpus_are_alike(new->counters, index)))
		return add_event(new, settings, index, -1);

	for_each_present_cpu(cpu) {
		err = add_event(new, settings, index, cpu);
		if (err && err != -ENOENT)
			return err;
	}
	return 0;
}

/*
 * In this order, a plain event is counted by a group's members before their leader
 * takes its sample, as in perf.
 */
static int add_all_events(const struct creation *new)
{
	const struct mirror_settings *settings = &new->counters->stream->settings;
	const struct cred *own_cred = override_creds(new->counters->cred);
	unsigned int i;
	int err = 0;

	if (settings->pinned_hardware)
		err = add_event(new, &clock_settings, settings->nr_events, -1);
	for (i = 0; i < settings->nr_events && !err; i++)
		err = fatal_signal_pending(current) ? -EINTR : add_events(new, i);
	revert_creds(own_cred);
	return err;
}

static struct mirror_counter_set *alloc_set(struct mirror_counters *counters)
{
	const struct mirror_event_settings *events = counters->stream->settings.events;
	const unsigned int nr_counters = counters->stream->settings.nr_events + 1;
	struct mirror_counter_set *set;
	size_t most_events = 1;
	unsigned int i;

	if (atomic_long_read(&nr_kernel_counters) * sizeof(struct perf_event) >
	    totalram_pages() / 8 * PAGE_SIZE)
		return NULL;
	set = kvzalloc(struct_size(set, counters, nr_counters), GFP_KERNEL_ACCOUNT);
	if (!set)
		return NULL;

	set->id = ++counters->last_set_id;
	set->nr_counters = nr_counters;
	for (i = 0; i < nr_counters; i++) {
		set->counters[i] = (struct mirror_task_counter){
			.stream = counters->stream,
			.cpus = counters->cpus,
			.set_id = set->id,
			.index = i,
		};
	}

	/* Room for every CPU, as one can be added while the counters are made. */
	for (i = 0; i < nr_counters - 1; i++)
		most_events += never_needs_cpus(&events[i].attr) ? 1 : nr_cpu_ids;
	set->events = kvcalloc(most_events, sizeof(*set->events), GFP_KERNEL_ACCOUNT);
	if (set->events)
		return set;
	kvfree(set);
	return NULL;
}

/* Needs events_lock. The counters start disabled. ESRCH if @task has exited. */
struct mirror_counter_set *mirror_counter_set_create(struct mirror_counters *counters,
						     struct task_struct *task, bool enable_on_exec)
{
	const struct creation new = { counters, alloc_set(counters), task, enable_on_exec };
	int err;

	if (!new.set)
		return ERR_PTR(-ENOMEM);
	err = add_all_events(&new);
	if (!err && !new.set->nr_events)
		err = -ENOENT;
	if (!err)
		return new.set;
	mirror_counter_set_release(new.set);
	return ERR_PTR(err);
}

/* Probes and handlers do not use @set->events, but can use the rest for a grace period. */
void mirror_counter_set_release(struct mirror_counter_set *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_events; i++)
		perf_event_release_kernel(set->events[i]);
	atomic_long_sub(set->nr_events, &nr_kernel_counters);
	kvfree(set->events);
	kvfree_rcu(set, rcu);
}

static void copy_progress(struct perf_event *event, struct perf_event *old)
{
	struct mirror_period period;

	local64_set(&event->count, local64_read(&old->count));
	if (is_sampling_event(old)) {
		period = mirror_event_period(old);
		mirror_event_set_period(event, &period);
	}
}

static void take_over_event(struct perf_event *old, size_t index, void *data)
{
	const struct mirror_counter_set *set = data;
	const struct mirror_task_counter *own = &set->counters[index];

	for (unsigned int i = own->first_event; i < own->first_event + own->nr_events; i++) {
		if (set->events[i]->cpu == old->cpu)
			copy_progress(set->events[i], old);
	}
}

/* Needs RCU. The new @set goes on where the copy of @old in @watch's thread has got to. */
void mirror_counter_set_take_over(struct mirror_counter_set *set,
				  const struct mirror_counter_set *old,
				  const struct mirror_watch *watch)
{
	mirror_task_events_visit(watch->task, old->counters, old->nr_counters, take_over_event,
				 set);
}

/* This leaves out the heirs. Members run whenever their leader does, and all whenever the clock. */
void mirror_counter_set_enable(struct mirror_counter_set *set, bool enable)
{
	unsigned int i;

	for (i = 0; i < set->nr_events; i++) {
		if (enable)
			perf_event_enable(set->events[set->nr_events - 1 - i]);
		else
			perf_event_disable(set->events[i]);
	}
}

/*
 * Lets children inherit the set's breakpoints, now that they are all there and in their state.
 * A child with only some, or with disabled ones, would lack the slots for a set of its own.
 */
void mirror_counter_set_bequeath(struct mirror_counter_set *set)
{
	const struct mirror_settings *settings = &set->counters[0].stream->settings;
	struct perf_event_context *context = NULL;
	unsigned int i;

	for (i = 0; i < set->nr_events; i++) {
		if (set->events[i]->attr.type == PERF_TYPE_BREAKPOINT)
			context = set->events[i]->ctx;
	}
	if (!context || !settings->attr.inherit)
		return;

	/* Fork copies the counters under the mutex, and exec changes their flags under the lock. */
	mutex_lock(&context->mutex);
	raw_spin_lock_irq(&context->lock);
	for (i = 0; i < set->nr_events; i++) {
		if (set->events[i]->attr.type == PERF_TYPE_BREAKPOINT)
			set->events[i]->attr.inherit = 1;
	}
	raw_spin_unlock_irq(&context->lock);
	mutex_unlock(&context->mutex);
}

/* Enables those that have found the PMU full. Returns the event of one that did again, or -1. */
int mirror_counter_set_retry(struct mirror_counter_set *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_events; i++) {
		if (mirror_event_found_no_room(set->events[i]))
			perf_event_enable(set->events[i]);
		if (mirror_event_found_no_room(set->events[i]))
			return mirror_task_counter_index(set->events[i], set->counters);
	}
	return -1;
}

bool mirror_counter_set_has_heirs(const struct mirror_counter_set *set)
{
	bool found = false;
	unsigned int i;

	for (i = 0; i < set->nr_events && !found; i++) {
		mutex_lock(&set->events[i]->child_mutex);
		found = !list_empty(&set->events[i]->child_list);
		mutex_unlock(&set->events[i]->child_mutex);
	}
	return found;
}

/* A counter on one CPU is enabled wherever its thread runs. */
static struct mirror_counter_times times_of(const struct mirror_counter_set *set,
					    const struct mirror_task_counter *own)
{
	struct mirror_counter_times times, total = {};

	for (unsigned int i = own->first_event; i < own->first_event + own->nr_events; i++) {
		times = mirror_event_times(set->events[i]);
		total.enabled = max(total.enabled, times.enabled);
		total.running += times.running;
	}
	return total;
}

/* Summed over the set's threads. */
struct mirror_counter_times mirror_counter_set_times(const struct mirror_counter_set *set,
						     unsigned int index)
{
	const struct mirror_task_counter *own = &set->counters[index];
	const u64 clock = times_of(set, &set->counters[set->nr_counters - 1]).enabled;
	struct mirror_counter_times total = times_of(set, own);

	total.enabled = max(total.enabled, clock);
	/* A tracepoint's counters are read one after the other, while its threads run on. */
	if (own->stream->settings.events[index].attr.type == PERF_TYPE_TRACEPOINT)
		total.running = total.enabled;
	total.running = min(total.running, total.enabled);
	return total;
}
