// SPDX-License-Identifier: GPL-2.0-only
#include "counters/event.h"

struct perf_event_attr mirror_event_attr(const struct mirror_event_settings *settings)
{
	const struct perf_event_attr *wanted = &settings->attr;

	return (struct perf_event_attr){
		.type = wanted->type,
		.size = sizeof(*wanted),
		.config = wanted->config,
		.sample_period = wanted->sample_period,
		.freq = wanted->freq,
		/* With it and a fixed period, each plain event is an overflow. */
		.sample_type = wanted->sample_type & PERF_SAMPLE_PERIOD,
		.disabled = 1,
		/* Kernel counters cannot form a group: this keeps them on the PMU together. */
		.pinned = settings->in_group,
		.exclude_user = wanted->exclude_user,
		.exclude_kernel = wanted->exclude_kernel,
		.exclude_hv = wanted->exclude_hv,
		.exclude_idle = wanted->exclude_idle,
		.exclude_host = wanted->exclude_host,
		.exclude_guest = wanted->exclude_guest,
	};
}

/* With those of all that have inherited @event, which may be NULL. */
struct mirror_counter_times mirror_event_times(struct perf_event *event)
{
	struct mirror_counter_times times = {};

	if (event)
		perf_event_read_value(event, &times.enabled, &times.running);
	return times;
}

/* Exact only if @event is stopped. */
struct mirror_period mirror_event_period(const struct perf_event *event)
{
	const struct hw_perf_event *hw = &event->hw;

	return (struct mirror_period){
		.period = hw->sample_period,
		.last_period = hw->last_period,
		.left = local64_read(&hw->period_left),
		.since_adapted = local64_read(&event->count) - hw->freq_count_stamp,
	};
}

/* @event is stopped, and its count is up to date. */
void mirror_event_set_period(struct perf_event *event, const struct mirror_period *period)
{
	struct hw_perf_event *hw = &event->hw;

	hw->sample_period = period->period;
	hw->last_period = period->last_period;
	local64_set(&hw->period_left, period->left);
	hw->freq_count_stamp = local64_read(&event->count) - period->since_adapted;
}
