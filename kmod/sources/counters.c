// SPDX-License-Identifier: GPL-2.0-only
/* Opens, reads and closes the kernel counters behind a stream's events. */
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/watch.h"
#include "sources/counters.h"

static int hotplug_state;

/* Interrupts are off. */
static u64 read_count(const struct mirror_counter *counter)
{
	struct perf_event *event = READ_ONCE(counter->event);

	if (!event)
		return 0;
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
	return local64_read(&event->count);
}

void mirror_counters_set_charging(struct mirror_counters *counters, bool charging)
{
	struct mirror_cpu_counters *cpu = this_cpu_ptr(counters->cpus);
	struct mirror_counter *counter = cpu->counters;
	const struct mirror_counter *end = counter + counters->stream->settings.nr_events;
	unsigned long flags;

	local_irq_save(flags);
	if (cpu->charging != charging) {
		for (; counter < end; counter++) {
			if (charging)
				counter->base_count = read_count(counter) - counter->paused_value;
			else
				counter->paused_value = read_count(counter) - counter->base_count;
		}
		/*
		 * This flag tells an NMI which of the two fields to use. Pairs
		 * with the load in mirror_counter_value(), on this CPU.
		 */
		barrier();
		WRITE_ONCE(cpu->charging, charging);
	}
	local_irq_restore(flags);
}

/* For a task switch: the task that goes out may have left a scope while it ran. */
void mirror_counters_pause_scopes(void)
{
	const struct mirror_watch *watch;

	hlist_for_each_entry_rcu(watch, &mirror_scope_watches, node, !preemptible())
		mirror_counters_charge(watch->stream, false);
}

/* What the watched tasks have added to @counter, which is one of this CPU's. */
u64 mirror_counter_value(struct mirror_counter *counter)
{
	const struct mirror_cpu_counters *cpu = this_cpu_ptr(counter->stream->counters->cpus);
	unsigned long flags;
	u64 value;

	local_irq_save(flags);
	value = READ_ONCE(cpu->charging) ? read_count(counter) - counter->base_count :
					   counter->paused_value;
	/* An NMI in the middle of a pause can see more than the pause will keep. */
	if ((s64)(value - counter->last_reported) > 0)
		counter->last_reported = value;
	value = counter->last_reported;
	local_irq_restore(flags);
	return value;
}

static struct perf_event *create_event(struct mirror_counter *counter, unsigned int nr)
{
	const struct mirror_event_settings *settings = counter->settings;
	const struct perf_event_attr *wanted = &settings->attr;
	struct perf_event_attr attr = {
		.type = wanted->type,
		.size = sizeof(attr),
		.config = wanted->config,
		.sample_period = settings->own_period ? 1 : wanted->sample_period,
		.freq = wanted->freq,
		/* It changes how software events are sampled. */
		.sample_type = wanted->sample_type & PERF_SAMPLE_PERIOD,
		.disabled = 1,
		/* Kernel counters cannot form a group: this keeps them on the PMU together. */
		.pinned = 1,
		.exclude_user = wanted->exclude_user,
		.exclude_kernel = wanted->exclude_kernel,
		.exclude_hv = wanted->exclude_hv,
		.exclude_idle = wanted->exclude_idle,
		.exclude_host = wanted->exclude_host,
		.exclude_guest = wanted->exclude_guest,
	};

	return perf_event_create_kernel_counter(&attr, nr, NULL,
						counter->stream->counters->on_overflow, counter);
}

/* perf drops a CPU's events for good when it goes offline. The new one takes over the count. */
static int open_counter(struct mirror_counter *counter, unsigned int nr)
{
	struct perf_event *old = counter->event, *event;

	/* Keep the old one if it is still attached, even if it is not active just now. */
	if (old && READ_ONCE(old->attach_state) & PERF_ATTACH_CONTEXT &&
	    READ_ONCE(old->state) != PERF_EVENT_STATE_ERROR)
		return 0;

	event = create_event(counter, nr);
	if (IS_ERR(event))
		return PTR_ERR(event);
	if (old)
		local64_set(&event->count, local64_read(&old->count));
	/* Pairs with the address dependency in read_count(). */
	smp_store_release(&counter->event, event);
	perf_event_enable(event);
	if (old)
		perf_event_release_kernel(old);
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR ? -ENOSPC : 0;
}

static int open_online_counters(struct mirror_counters *counters)
{
	unsigned int nr, i;
	int err, first_err = 0;

	mutex_lock(&counters->events_lock);
	for_each_online_cpu(nr) {
		for (i = 0; i < counters->stream->settings.nr_events; i++) {
			err = open_counter(&per_cpu_ptr(counters->cpus, nr)->counters[i], nr);
			/* That CPU is on its way down, or up: then we will be called again. */
			if (err != -ENODEV)
				first_err = first_err ?: err;
		}
	}
	mutex_unlock(&counters->events_lock);
	return first_err;
}

static void reopen(struct work_struct *work)
{
	const int err =
		open_online_counters(container_of(work, struct mirror_counters, reopen_work));

	if (err)
		pr_err_ratelimited(KBUILD_MODNAME ": no counters on a new CPU: error %d\n", err);
}

/* Creating an event takes the hotplug lock, which is held here. */
static int cpu_came_online(unsigned int nr, struct hlist_node *node)
{
	queue_work(system_long_wq,
		   &hlist_entry(node, struct mirror_counters, hotplug_node)->reopen_work);
	return 0;
}

static void init_cpu(struct mirror_counters *counters, unsigned int nr)
{
	struct mirror_stream *stream = counters->stream;
	unsigned int i;

	for (i = 0; i < stream->settings.nr_events; i++) {
		per_cpu_ptr(counters->cpus, nr)->counters[i] = (struct mirror_counter){
			.stream = stream,
			.settings = &stream->settings.events[i],
			.id = mirror_stream_id(stream, i + 1, nr),
		};
	}
}

/* After a failure too, the caller closes and frees @stream->counters. */
int mirror_counters_open(struct mirror_stream *stream, perf_overflow_handler_t on_overflow)
{
	const struct mirror_settings *settings = &stream->settings;
	struct mirror_counters *counters = kzalloc(sizeof(*counters), GFP_KERNEL_ACCOUNT);
	const struct mirror_cpu_counters *layout;
	unsigned int nr;
	int err;

	if (!counters)
		return -ENOMEM;
	counters->cpus = __alloc_percpu_gfp(struct_size(layout, counters, settings->nr_events),
					    __alignof__(*layout), GFP_KERNEL_ACCOUNT);
	if (!counters->cpus) {
		kfree(counters);
		return -ENOMEM;
	}

	counters->stream = stream;
	counters->on_overflow = on_overflow;
	counters->values_read = settings->values_read;
	mutex_init(&counters->events_lock);
	INIT_WORK(&counters->reopen_work, reopen);
	for_each_possible_cpu(nr)
		init_cpu(counters, nr);
	stream->counters = counters;

	err = cpuhp_state_add_instance_nocalls(hotplug_state, &counters->hotplug_node);
	counters->follows_hotplug = !err;
	return err ?: open_online_counters(counters);
}

/* Handlers that are running go on until the end of a grace period. */
void mirror_counters_close(struct mirror_counters *counters)
{
	struct perf_event *event;
	unsigned int nr, i;

	if (counters->follows_hotplug)
		cpuhp_state_remove_instance_nocalls(hotplug_state, &counters->hotplug_node);
	cancel_work_sync(&counters->reopen_work);

	for_each_possible_cpu(nr) {
		for (i = 0; i < counters->stream->settings.nr_events; i++) {
			event = xchg(&per_cpu_ptr(counters->cpus, nr)->counters[i].event, NULL);
			if (event)
				perf_event_release_kernel(event);
		}
	}
}

void mirror_counters_free(struct mirror_counters *counters)
{
	if (counters)
		free_percpu(counters->cpus);
	kfree(counters);
}

int __init mirror_counters_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perfmirror:online",
						cpu_came_online, NULL);
	return min(hotplug_state, 0);
}

void mirror_counters_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
