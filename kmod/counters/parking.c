// SPDX-License-Identifier: GPL-2.0-only
#include <linux/percpu.h>

#include "core/watch.h"
#include "counters/parking.h"

/* perf multiplies a period by 8. */
#define PARKED_PERIOD ((s64)BIT_ULL(58))

/* A plain event counts up to zero, and any other down. */
static void set_parked_period(const struct mirror_counter *counter, struct perf_event *event)
{
	const struct mirror_period far = {
		.period = PARKED_PERIOD,
		.last_period = PARKED_PERIOD,
		.left = mirror_event_is_plain(counter->settings) ? -PARKED_PERIOD : PARKED_PERIOD,
	};

	mirror_event_set_period(event, &far);
}

/*
 * For the handler of a parked counter. At each tick, perf brings the period of a hardware
 * event with a frequency an eighth closer to what that needs. So it overflows in the end.
 */
void mirror_counter_park_again(struct mirror_counter *counter, struct perf_event *event)
{
	if (event->attr.freq)
		set_parked_period(counter, event);
}

/* As perf does for a new period. An event that is off the PMU or throttled is stopped already. */
static bool stop_event(struct perf_event *event)
{
	bool running;

	if (!is_sampling_event(event) || event->state != PERF_EVENT_STATE_ACTIVE)
		return false;

	event->pmu->pmu_disable(event->pmu);
	running = !mirror_event_is_throttled(event);
	if (running)
		event->pmu->stop(event, PERF_EF_UPDATE);
	else
		event->pmu->pmu_enable(event->pmu);
	return running;
}

static void restart_event(struct perf_event *event)
{
	event->pmu->start(event, PERF_EF_RELOAD);
	event->pmu->pmu_enable(event->pmu);
}

static void set_parked(struct mirror_counter *counter, bool parked)
{
	struct perf_event *event = READ_ONCE(counter->event);
	bool stopped;

	if (!event || counter->parked == parked)
		return;

	if (parked)
		counter->parked_count = mirror_event_count(event, true) - counter->foreign_count;
	else
		counter->foreign_count = mirror_event_count(event, true) - counter->parked_count;
	stopped = stop_event(event);
	if (parked)
		counter->parked_period = mirror_event_period(event);

	/*
	 * The flag tells an NMI which count to use, and that it may set the period.
	 * Pairs with mirror_counter_scope_value() and on_cpu_overflow().
	 */
	barrier();
	WRITE_ONCE(counter->parked, parked);
	barrier();

	if (is_sampling_event(event) && parked)
		set_parked_period(counter, event);
	else if (is_sampling_event(event))
		mirror_event_set_period(event, &counter->parked_period);
	if (stopped)
		restart_event(event);
}

/* Interrupts are off. @event has never been enabled, and is to replace that of @counter. */
void mirror_counter_park_new(struct mirror_counter *counter, struct perf_event *event)
{
	set_parked(counter, true);
	if (!is_sampling_event(event))
		return;
	if (!counter->event) {
		counter->parked_period = mirror_event_period(event);
		/* perf turns this round when it first starts the event. */
		if (mirror_event_is_plain(counter->settings))
			counter->parked_period.left = -counter->parked_period.left;
	}
	set_parked_period(counter, event);
}

/* The kernel counts these just after the probe on the switch, for the task that goes out. */
static bool counts_switches(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

/* Interrupts are off. */
static void follow(struct mirror_stream *stream, bool prev_covered, bool next_covered)
{
	struct mirror_cpu_counters *cpu = this_cpu_ptr(stream->counters->cpus);
	struct mirror_counter *counter = cpu->counters;
	const struct mirror_counter *end = counter + stream->settings.nr_events;

	cpu->prev_covered = prev_covered;
	cpu->next_covered = next_covered;
	for (; counter < end; counter++)
		set_parked(counter, !(counts_switches(&counter->settings->attr) ? prev_covered :
										  next_covered));
}

static bool covers(const struct mirror_stream *stream, struct task_struct *task)
{
	return READ_ONCE(stream->gate) == MIRROR_GATE_OPEN && mirror_scope_covers(stream, task);
}

/* Interrupts are off. */
void mirror_parking_switch(struct task_struct *prev, struct task_struct *next)
{
	const struct mirror_cpu_counters *cpu;
	const struct mirror_watch *watch;
	bool prev_covered, next_covered;

	hlist_for_each_entry_rcu(watch, &mirror_scope_watches, node, !preemptible()) {
		if (!watch->stream->counters)
			continue;
		cpu = this_cpu_ptr(watch->stream->counters->cpus);
		prev_covered = covers(watch->stream, prev);
		next_covered = covers(watch->stream, next);
		if (prev_covered != cpu->prev_covered || next_covered != cpu->next_covered)
			follow(watch->stream, prev_covered, next_covered);
	}
}

/* For a change that no task switch follows. @stream has a scope, and counters. */
void mirror_parking_sync_this_cpu(void *stream)
{
	unsigned long flags;
	bool covered;

	local_irq_save(flags);
	covered = covers(stream, current);
	follow(stream, covered, covered);
	local_irq_restore(flags);
}
