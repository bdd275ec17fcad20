// SPDX-License-Identifier: GPL-2.0-only
/* Opens, starts, stops and closes a stream's counters, as its targets and its gate need. */
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "arch/callchain.h"
#include "counters/counters.h"
#include "counters/cpu_counters.h"
#include "counters/parking.h"
#include "counters/task_counters.h"

static int hotplug_state;

/* A failure shows as time off the PMU. */
static void update_cpus(struct mirror_counters *counters)
{
	struct mirror_stream *stream = counters->stream;
	/* Pairs with the release in watch_scope(). */
	const bool has_scope = smp_load_acquire(&stream->scope.watch);
	const bool enabled = READ_ONCE(stream->gate) == MIRROR_GATE_OPEN;

	mirror_cpu_counters_run(counters, has_scope && enabled && mirror_stream_samples(stream),
				NULL);
	if (has_scope)
		on_each_cpu(mirror_parking_sync_this_cpu, stream, true);
}

/* For a CPU that has come online, a task that has changed its cgroup, or a child in need. */
static void run_update_work(struct work_struct *work)
{
	struct mirror_counters *counters = container_of(work, struct mirror_counters, update_work);

	mutex_lock(&counters->events_lock);
	mirror_task_counters_serve(counters);
	update_cpus(counters);
	mutex_unlock(&counters->events_lock);
}

/* Creating an event takes the hotplug lock, which is held here. */
static int cpu_came_online(unsigned int nr, struct hlist_node *node)
{
	mirror_counters_update_later(hlist_entry(node, struct mirror_counters, hotplug_node));
	return 0;
}

/* Call this after a HOOK. Fails if a thread could not get its counters. */
int mirror_counters_add_targets(struct mirror_stream *stream)
{
	struct mirror_counters *counters = stream->counters;
	int err;

	if (!counters)
		return 0;
	mutex_lock(&counters->events_lock);
	err = mirror_task_counters_serve(counters);
	if (stream->scope.watch)
		update_cpus(counters);
	mutex_unlock(&counters->events_lock);
	return err;
}

static void update_counters(struct mirror_counters *counters, bool review_due)
{
	if (!counters)
		return;
	mutex_lock(&counters->events_lock);
	counters->review_due = review_due;
	mirror_task_counters_review(counters);
	update_cpus(counters);
	mutex_unlock(&counters->events_lock);
}

/* Call this before the gate or the pause changes. mirror_counters_update() must follow. */
void mirror_counters_begin_change(struct mirror_stream *stream)
{
	struct mirror_counters *counters = stream->counters;

	if (!counters)
		return;
	mutex_lock(&counters->events_lock);
	counters->review_due = true;
	mutex_unlock(&counters->events_lock);
}

/* As mirror_counters_update(), while some forks and execs can still miss the change. */
void mirror_counters_update_early(struct mirror_stream *stream)
{
	update_counters(stream->counters, true);
}

/* Call this after the gate or the pause has changed, or watches were removed. */
void mirror_counters_update(struct mirror_stream *stream)
{
	update_counters(stream->counters, false);
}

/* Call this just before counters are to run. Other trouble shows as time off the PMU. */
int mirror_counters_check_room(struct mirror_stream *stream)
{
	struct mirror_counters *counters = stream->counters;
	int err;

	if (!stream->settings.pinned_hardware)
		return 0;
	mutex_lock(&counters->events_lock);
	if (stream->scope.watch)
		err = mirror_cpu_counters_run(counters, true, NULL);
	else
		err = mirror_task_counters_try(counters, NULL);
	if (err == -ENOSPC)
		update_cpus(counters);
	mutex_unlock(&counters->events_lock);
	return err == -ENOSPC ? err : 0;
}

int mirror_counters_stats(struct mirror_counters *counters, unsigned int index,
			  struct perfmirror_event_stats *stats)
{
	struct mirror_counter_times times;
	unsigned int nr;

	if (mutex_lock_killable(&counters->events_lock))
		return -EINTR;
	times = mirror_task_counters_times(counters, index);
	*stats = (struct perfmirror_event_stats){
		.event = index + 1,
		.time_enabled = times.enabled,
		.time_running = times.running,
	};
	for_each_possible_cpu(nr) {
		const struct mirror_counter *counter = mirror_counter_at(counters, index, nr);

		times = mirror_cpu_counter_times(counter);
		stats->time_enabled += times.enabled;
		stats->time_running += times.running;
		stats->throttles += READ_ONCE(counter->throttles);
		stats->nr_cpus += counter->event || counter->error != -ENODEV;
		stats->nr_cpus_lacking += counter->error == -ENOENT;
	}
	mutex_unlock(&counters->events_lock);
	return 0;
}

/* For every CPU, as a thread takes its counters along to one that has just come online. */
static int init_cpu(struct mirror_counters *counters, unsigned int nr)
{
	struct mirror_cpu_counters *cpu = per_cpu_ptr(counters->cpus, nr);
	struct mirror_stream *stream = counters->stream;
	const struct mirror_settings *settings = &stream->settings;
	unsigned int i;

	cpu->counters = kvmalloc_node(settings->nr_events * sizeof(*cpu->counters),
				      GFP_KERNEL_ACCOUNT, cpu_to_node(nr));
	if (settings->callchains)
		cpu->callchains =
			kvmalloc_node(PERF_NR_CONTEXTS * mirror_callchain_size(settings->max_stack),
				      GFP_KERNEL_ACCOUNT, cpu_to_node(nr));
	if (!cpu->counters || (settings->callchains && !cpu->callchains))
		return -ENOMEM;

	for (i = 0; i < settings->nr_events; i++) {
		cpu->counters[i] = (struct mirror_counter){
			.stream = stream,
			.settings = &settings->events[i],
			.id = mirror_stream_id(stream, i + 1, nr),
			.parked = true,
			.error = -ENODEV,
		};
	}
	return 0;
}

static void free_cpus(struct mirror_counters *counters)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		kvfree(per_cpu_ptr(counters->cpus, nr)->counters);
		kvfree(per_cpu_ptr(counters->cpus, nr)->callchains);
	}
	free_percpu(counters->cpus);
}

static int alloc_cpus(struct mirror_counters *counters)
{
	unsigned int nr;

	counters->cpus = alloc_percpu_gfp(struct mirror_cpu_counters, GFP_KERNEL_ACCOUNT);
	if (!counters->cpus)
		return -ENOMEM;
	for_each_possible_cpu(nr) {
		if (init_cpu(counters, nr)) {
			free_cpus(counters);
			return -ENOMEM;
		}
	}
	return 0;
}

/* A group is tried even if it is not needed yet: only now can the caller choose a smaller one. */
static int open_events(struct mirror_counters *counters, struct perfmirror_refusal *refusal)
{
	int err = cpuhp_state_add_instance_nocalls(hotplug_state, &counters->hotplug_node);

	if (err)
		return err;
	counters->follows_hotplug = true;
	err = mirror_cpu_counters_run(counters, false, refusal);
	if (err || !counters->stream->settings.pinned_hardware)
		return err;
	return mirror_task_counters_try(counters, refusal);
}

/* After a failure too, the caller closes and frees @stream->counters. */
int mirror_counters_open(struct mirror_stream *stream, const struct mirror_handlers *handlers,
			 struct perfmirror_refusal *refusal)
{
	const unsigned int nr_events = stream->settings.nr_events;
	struct mirror_counters *counters;
	int err;

	counters = kzalloc(struct_size(counters, past, nr_events), GFP_KERNEL_ACCOUNT);
	if (!counters)
		return -ENOMEM;
	counters->stream = stream;
	err = alloc_cpus(counters);
	if (err) {
		kfree(counters);
		return err;
	}

	counters->handlers = handlers;
	counters->cred = get_current_cred();
	mutex_init(&counters->events_lock);
	xa_init_flags(&counters->sets, XA_FLAGS_ACCOUNT);
	INIT_WORK(&counters->update_work, run_update_work);
	stream->counters = counters;

	mutex_lock(&counters->events_lock);
	err = open_events(counters, refusal);
	mutex_unlock(&counters->events_lock);
	return err;
}

/* The stream must be stopping. Handlers that are running go on until the end of a grace period. */
void mirror_counters_close(struct mirror_counters *counters)
{
	if (counters->follows_hotplug)
		cpuhp_state_remove_instance_nocalls(hotplug_state, &counters->hotplug_node);

	mutex_lock(&counters->events_lock);
	mirror_task_counters_review(counters);
	mirror_cpu_counters_close(counters);
	mutex_unlock(&counters->events_lock);
}

/* No probe may be left that can reach the stream, as one could queue a watch or the work again. */
void mirror_counters_free(struct mirror_counters *counters)
{
	if (!counters)
		return;

	cancel_work_sync(&counters->update_work);
	/* The stream is stopping, so this only empties the queue. */
	mutex_lock(&counters->events_lock);
	mirror_task_counters_serve(counters);
	mutex_unlock(&counters->events_lock);
	free_cpus(counters);
	put_cred(counters->cred);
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
