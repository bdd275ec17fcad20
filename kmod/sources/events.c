// SPDX-License-Identifier: GPL-2.0-only
/* An event's samples and switches, and the end of a task's copy of its counter. */
#include "core/event.h"
#include "counters/event.h"
#include "record/fast_path.h"
#include "record/sample_site.h"
#include "record/values.h"
#include "sources/events.h"
#include "sources/sample.h"
#include "sources/sideband.h"

static void write_sample(struct mirror_writer *writer, struct perf_event *copy,
			 const struct perf_sample_data *data)
{
	const struct mirror_event_settings *settings = &writer->event->sampling;
	struct mirror_sample sample = {
		.attr = &settings->attr,
		.size = settings->sample_size,
		.regs = data->regs_intr.regs,
		.data = data,
	};
	struct mirror_values values;

	if (settings->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		sample.callchain = (const void *)data->callchain;
	if (settings->attr.sample_type & PERF_SAMPLE_READ) {
		values = mirror_values_measure(copy);
		sample.size += values.size;
		sample.put_values = mirror_put_values;
		sample.values = &values;
	}
	if (mirror_write_overflow(writer, &sample, copy))
		mirror_event_count_sample(writer);
}

/* perf has filled in @data, and is about to find that @copy has no ring. It can be an NMI. */
void mirror_events_sample(struct perf_event *copy, struct perf_sample_data *data)
{
	struct mirror_event *event = mirror_event_of(mirror_counter_origin(copy));
	const bool throttled = mirror_event_is_throttled(copy);
	struct mirror_writer writer;

	if (unlikely(!event) && mirror_event_is_own_breakpoint(copy))
		mirror_sample_breakpoint(copy, data);
	if (!event || !is_sampling_event(copy))
		return;

	mirror_event_writer_open(&writer, event, copy, current);
	if (unlikely(throttled || event->throttled))
		mirror_write_throttling(&writer, &event->throttled, throttled);
	if (likely(data->regs_intr.regs &&
		   mirror_sample_is_wanted(&copy->attr, data->regs_intr.regs)))
		write_sample(&writer, copy, data);
	mirror_event_writer_close(&writer);
	/* Only we have asked for them, and they must not lengthen the samples of real perf. */
	if (!(event->sampling.attr.sample_type & PERF_SAMPLE_REGS_INTR))
		compat_forget_interrupted_regs(data);
}

struct task_switch {
	struct task_struct *task, *other;
	u16 misc;
};

static __always_inline void write_switch(struct mirror_event *event, const struct perf_event *copy,
					 void *context)
{
	const struct task_switch *what = context;
	struct mirror_writer writer;
	void *body;

	if (!what->misc && mirror_site_is_used(&event->stream, PERFMIRROR_SITE_SCHED_IN))
		mirror_site_sched_in(event->watch, what->task);
	if (!event->stream.settings.attr.context_switch)
		return;
	if (!event->watch->cpu_wide &&
	    mirror_event_fast_add(&writer, event, copy, what->task, PERF_RECORD_SWITCH, what->misc,
				  0, &body))
		mirror_event_writer_close(&writer);
	else
		mirror_write_any_switch(event->watch, what->task, what->other, what->misc);
}

void mirror_events_switch(struct task_struct *prev, struct task_struct *next)
{
	struct task_switch out = { prev, next, mirror_switch_out_misc(prev) }, in = { next, prev };

	mirror_events_visit(prev, write_switch, &out);
	mirror_events_visit(next, write_switch, &in);
}

static void end_copy(struct perf_event *copy)
{
	struct mirror_event *event = mirror_event_of(mirror_counter_origin(copy));
	struct mirror_writer writer;

	if (!event)
		return;
	if (copy->parent && copy->attr.inherit_stat) {
		mirror_event_writer_open(&writer, event, copy, current);
		mirror_write_read(&writer, copy);
		mirror_event_writer_close(&writer);
	}
	if (!copy->parent || READ_ONCE(copy->parent->state) <= PERF_EVENT_STATE_EXIT)
		mirror_event_expect_hangup(event);
}

/* perf is about to end all counters of the current task. */
void mirror_events_exit(void)
{
	struct perf_event *copy;

	compat_for_each_task_counter(copy, current)
		end_copy(copy);
}

void mirror_events_exec(void)
{
	struct perf_event *copy;

	compat_for_each_task_counter(copy, current) {
		if (copy->attr.remove_on_exec)
			end_copy(copy);
	}
}
