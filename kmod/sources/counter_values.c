// SPDX-License-Identifier: GPL-2.0-only
/* Keeps apart what the watched tasks have added to a CPU's counters. */
#include <linux/percpu.h>

#include "core/watch.h"
#include "sources/counters.h"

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
