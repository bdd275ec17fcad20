// SPDX-License-Identifier: GPL-2.0-only
#include "counters/event.h"

struct perf_event_attr mirror_event_attr(const struct mirror_event_settings *settings)
{
	const struct perf_event_attr *wanted = &settings->attr;
	/* AMD's IBS fills these in only on request. */
	const u64 of_pmu = wanted->type >= PERF_TYPE_MAX ? PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC :
							   0;

	return (struct perf_event_attr){
		.type = wanted->type,
		.size = sizeof(*wanted),
		.config = wanted->config,
		.config1 = wanted->config1,
		.config2 = wanted->config2,
		.bp_type = wanted->bp_type,
		.sample_period = wanted->sample_period,
		.freq = wanted->freq,
		/*
		 * With PERIOD and a fixed period, each plain event is an overflow. With RAW, perf
		 * checks that we may have a tracepoint's data, and passes it on.
		 */
		.sample_type = wanted->sample_type &
			       (PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW | of_pmu),
		.disabled = 1,
		/* Kernel counters cannot form a group: this keeps them on the PMU together. */
		.pinned = settings->in_group || wanted->pinned,
		.exclusive = wanted->exclusive,
		.exclude_user = wanted->exclude_user,
		.exclude_kernel = wanted->exclude_kernel,
		.exclude_hv = wanted->exclude_hv,
		.exclude_idle = wanted->exclude_idle,
		.exclude_host = wanted->exclude_host,
		.exclude_guest = wanted->exclude_guest,
	};
}

/*
 * On arm64 a task steps over a breakpoint only if that has perf's own handler. So a breakpoint
 * keeps it, and its samples come by the probe that an event's do, with the registers as theirs.
 */
static struct perf_event *create_breakpoint(struct perf_event_attr *attr, int cpu,
					    struct task_struct *task, void *context)
{
	struct perf_event *event;

	attr->sample_type |= PERF_SAMPLE_REGS_INTR;
	attr->sample_regs_intr = BIT_ULL(0);
	event = perf_event_create_kernel_counter(attr, cpu, task, NULL, NULL);
	if (!IS_ERR(event))
		WRITE_ONCE(event->overflow_handler_context, context);
	return event;
}

/* EOPNOTSUPP for a PMU that is not the CPU's own, or whose output is not samples. */
struct perf_event *mirror_counter_create(struct perf_event_attr *attr, int cpu,
					 struct task_struct *task, perf_overflow_handler_t handler,
					 void *context)
{
	struct perf_event *event;

	if (attr->type == PERF_TYPE_BREAKPOINT)
		return create_breakpoint(attr, cpu, task, context);

	event = perf_event_create_kernel_counter(attr, cpu, task, handler, context);
	if (IS_ERR(event) || attr->type < PERF_TYPE_MAX ||
	    (event->pmu->task_ctx_nr == perf_hw_context && !event->pmu->setup_aux))
		return event;
	perf_event_release_kernel(event);
	return ERR_PTR(-EOPNOTSUPP);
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
