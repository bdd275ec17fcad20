// SPDX-License-Identifier: GPL-2.0-only
#include "core/refusal.h"
#include "counters/cpu_counters.h"
#include "counters/parking.h"

static bool is_broken(const struct mirror_counter *counter)
{
	return counter->error || mirror_event_found_no_room(counter->event);
}

struct mirror_counter_times mirror_cpu_counter_times(const struct mirror_counter *counter)
{
	struct mirror_counter_times times;

	if (!counter->started)
		return counter->past;

	times = mirror_event_times(counter->event);
	times.enabled -= counter->at_start.enabled;
	times.running -= counter->at_start.running;
	/*
	 * perf's clock stands still for a broken event. One that never waits for
	 * its turn has small gaps where perf has reprogrammed the PMU.
	 */
	if (is_broken(counter))
		times.enabled = max(times.enabled, ktime_get_ns() - counter->start_time);
	else if (counter->event->attr.pinned || mirror_attr_is_software(&counter->settings->attr))
		times.running = times.enabled;

	times.enabled += counter->past.enabled;
	times.running += counter->past.running;
	return times;
}

static void stop_counter(struct mirror_counter *counter)
{
	if (!counter->started)
		return;
	if (counter->event)
		perf_event_disable(counter->event);
	counter->past = mirror_cpu_counter_times(counter);
	counter->started = false;
}

/* Even if this fails, the time from now on counts as enabled. */
static int start_counter(struct mirror_counter *counter)
{
	if (counter->started && !is_broken(counter))
		return 0;

	stop_counter(counter);
	counter->at_start = mirror_event_times(counter->event);
	counter->start_time = ktime_get_ns();
	counter->started = true;
	if (counter->error)
		return counter->error;
	perf_event_enable(counter->event);
	return is_broken(counter) ? -ENOSPC : 0;
}

static bool needs_new_event(const struct mirror_counter *counter, bool run)
{
	const struct perf_event *event = counter->event;

	/* perf drops a CPU's events for good when it goes offline. */
	if (counter->error || !(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
		return true;
	/* Of pinned events the older goes first, and ours must not evict one that is running. */
	return run && !counter->started && event->attr.pinned &&
	       !mirror_attr_is_software(&counter->settings->attr);
}

struct replacement {
	struct mirror_counter *counter;
	struct perf_event *event;
};

/* On the counter's CPU, which alone parks it. The new event takes over the old one's place. */
static void replace_event(void *data)
{
	const struct replacement *new = data;
	struct mirror_counter *counter = new->counter;

	mirror_counter_park_new(counter, new->event);
	/* Pairs with the address dependency in an NMI's mirror_counter_scope_value(). */
	smp_store_release(&counter->event, new->event);
}

static void open_counter(struct mirror_counter *counter, unsigned int nr, bool run)
{
	const struct mirror_counters *counters = counter->stream->counters;
	struct perf_event_attr attr = mirror_event_attr(counter->settings);
	struct replacement new = { .counter = counter };
	struct perf_event *old = counter->event;
	const struct cred *own_cred;

	if (!needs_new_event(counter, run))
		return;

	stop_counter(counter);
	own_cred = override_creds(counters->cred);
	new.event = mirror_counter_create(&attr, nr, NULL, counters->handlers->on_cpu, counter);
	revert_creds(own_cred);
	counter->error = PTR_ERR_OR_ZERO(new.event);
	if (counter->error)
		return;

	if (smp_call_function_single(nr, replace_event, &new, true)) {
		counter->error = -ENODEV;
		old = new.event;
	}
	if (old)
		perf_event_release_kernel(old);
}

/* ENOENT: this type of core lacks the event. ENODEV: we are called again once the CPU is up. */
static bool is_absent(const struct mirror_counter *counter)
{
	return counter->error == -ENOENT || counter->error == -ENODEV;
}

static bool is_breakpoint(const struct mirror_counters *counters, unsigned int index)
{
	return counters->stream->settings.events[index].attr.type == PERF_TYPE_BREAKPOINT;
}

static int open_event(struct mirror_counters *counters, unsigned int index, bool run)
{
	const struct mirror_settings *settings = &counters->stream->settings;
	bool lacking = false, found = false;
	unsigned int nr;
	int err = 0;

	if (is_breakpoint(counters, index) && counters->threads_have_breakpoints)
		return 0;
	for_each_cpu_and(nr, cpu_online_mask, settings->cpus ?: cpu_possible_mask) {
		struct mirror_counter *counter = mirror_counter_at(counters, index, nr);

		open_counter(counter, nr, run);
		lacking |= counter->error == -ENOENT;
		found |= !counter->error;
		if (!is_absent(counter))
			err = err ?: counter->error;
	}
	/* Only at first: later, the CPUs that have the event may just be offline. */
	return lacking && !found && !counters->opened ? -ENOENT : err;
}

/* A member is of no use on a CPU that has no leader to read it. */
static bool can_count(const struct mirror_counter *counter)
{
	const struct mirror_counter *leader = counter;

	while (leader->settings->is_member)
		leader--;
	return !is_absent(counter) && !is_absent(leader);
}

static int run_event(struct mirror_counters *counters, unsigned int index, bool run)
{
	int err, first_err = 0;
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct mirror_counter *counter = mirror_counter_at(counters, index, nr);

		if (run && cpu_online(nr) && can_count(counter)) {
			err = start_counter(counter);
			first_err = first_err ?: err;
		} else {
			stop_counter(counter);
		}
	}
	return first_err;
}

static int refuse_event(const struct mirror_counters *counters, int err, unsigned int index,
			struct perfmirror_refusal *refusal)
{
	if (err == -ENOSPC && is_breakpoint(counters, index))
		return mirror_refuse(err, refusal, index + 1, "",
				     "the CPU has no breakpoint register left for it");
	if (err == -ENOENT)
		return mirror_refuse(err, refusal, index + 1, "config",
				     "names an event that this machine does not have");
	return mirror_refuse(err, refusal, index + 1, "",
			     "the kernel cannot make a counter for it");
}

/* Goes on after an error, except at first, so that one event's trouble costs no other's samples. */
int mirror_cpu_counters_run(struct mirror_counters *counters, bool run,
			    struct perfmirror_refusal *refusal)
{
	const struct mirror_stream *stream = counters->stream;
	/* Read under the lock, so that no counter is opened behind mirror_counters_close(). */
	const bool stopping = mirror_stream_stopping(stream);
	int err, first_err = 0;
	unsigned int i;

	for (i = 0; i < stream->settings.nr_events; i++) {
		err = stopping ? 0 : open_event(counters, i, run);
		if (!err || counters->opened)
			err = run_event(counters, i, run && !stopping) ?: err;
		if (err && !first_err)
			first_err = refuse_event(counters, err, i, refusal);
		if (err && !counters->opened)
			break;
	}
	counters->opened = true;
	return first_err;
}

/* Handlers that are running go on until the end of a grace period. */
static void close_event(struct mirror_counters *counters, unsigned int index)
{
	struct mirror_counter *counter;
	struct perf_event *event;
	unsigned int nr;

	for_each_possible_cpu(nr) {
		counter = mirror_counter_at(counters, index, nr);
		counter->started = false;
		counter->error = -ENODEV;
		event = xchg(&counter->event, NULL);
		if (event)
			perf_event_release_kernel(event);
	}
}

void mirror_cpu_counters_close(struct mirror_counters *counters)
{
	for (unsigned int i = 0; i < counters->stream->settings.nr_events; i++)
		close_event(counters, i);
}

/* For a stream that has turned out to be for threads. Even a disabled breakpoint holds a slot. */
void mirror_cpu_counters_yield_breakpoints(struct mirror_counters *counters)
{
	if (counters->threads_have_breakpoints)
		return;
	counters->threads_have_breakpoints = true;
	for (unsigned int i = 0; i < counters->stream->settings.nr_events; i++) {
		if (is_breakpoint(counters, i))
			close_event(counters, i);
	}
}

/* Whether one PMU is known to count this hardware event on all CPUs. */
bool mirror_cpus_are_alike(const struct mirror_counters *counters, unsigned int index)
{
	const struct mirror_counter *counter;
	const struct pmu *pmu = NULL;
	unsigned int nr;

	for_each_present_cpu(nr) {
		counter = mirror_counter_at(counters, index, nr);
		if (counter->error || (pmu && counter->event->pmu != pmu))
			return false;
		pmu = counter->event->pmu;
	}
	return true;
}
