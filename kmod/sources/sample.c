// SPDX-License-Identifier: GPL-2.0-only
/* The overflows of a stream's counters. All this can run in an NMI. */
#include "counters/parking.h"
#include "counters/task_counters.h"
#include "record/fast_path.h"
#include "record/sample_site.h"
#include "sources/sample.h"

struct sample {
	struct perf_event *event;
	struct mirror_watch *watch;
	struct mirror_counter *leader;
	/* NULL in a scope. */
	const struct mirror_task_counter *of_task;
	struct pt_regs *regs;
	const struct perf_sample_data *data;
	/* The same as !of_task, in a form that the compiler sees through. */
	bool in_scope;
};

/* A tracepoint such as sched_wakeup also fires for the task that it is about. */
static __always_inline bool is_of_other_task(const struct sample *sample)
{
	return !sample->in_scope && sample->watch->task != current;
}

static __always_inline u64 *put_values(u64 *field, const struct sample *sample, bool fast)
{
	struct mirror_counter *counter = sample->leader;
	const u64 format = fast ? MIRROR_FAST_READ_FORMAT : counter->settings->attr.read_format;
	unsigned int left = counter->settings->nr_values;

	if (format & PERF_FORMAT_GROUP)
		*field++ = left;
	/* The room for the values serves for the thread's counts first. */
	if (!sample->in_scope && (fast || !is_of_other_task(sample)))
		mirror_task_counters_collect(sample->watch, sample->event, sample->of_task, counter,
					     field, !fast);
	do {
		*field++ = sample->in_scope ? mirror_counter_scope_value(counter, !fast) :
					      counter->value;
		if (format & PERF_FORMAT_ID)
			*field++ = counter->id;
		counter++;
	} while (--left);
	return field;
}

static u64 *put_any_values(u64 *field, const void *sample)
{
	return put_values(field, sample, false);
}

/* Returns false if the caller must fall back to write_overflow(). */
static __always_inline bool write_sample_fast(const struct sample *sample, bool has_values)
{
	const struct mirror_watch *watch = sample->watch;
	const struct mirror_event_settings *settings = sample->leader->settings;
	/* With constants, most tests for fields are compiled away. */
	const u64 optional = PERF_SAMPLE_PERIOD | (has_values ? 0 : PERF_SAMPLE_RAW);
	const u64 fields = MIRROR_FAST_FIELDS | (settings->attr.sample_type & optional);
	const unsigned int raw_size = fields & PERF_SAMPLE_RAW ? mirror_raw_size(sample->data) : 0;
	struct mirror_writer writer;
	void *body;

	if (!settings->fast_path || !mirror_has_fast_path(watch->stream) ||
	    !mirror_fast_reserve(&writer, watch, current, PERF_RECORD_SAMPLE,
				 mirror_sample_misc(sample->regs), settings->sample_size + raw_size,
				 &body))
		return false;
	writer.id = sample->leader->id;
	body = mirror_put_first_fields(&writer, body, fields, sample->regs, sample->data);
	if (has_values)
		body = put_values(body, sample, true);
	if (raw_size)
		mirror_put_raw(body, sample->data);
	mirror_stream_writer_close(&writer);
	return true;
}

/* As in perf, a sample within another of the same context gets no frames. */
static const struct mirror_callchain *take_callchain(const struct sample *sample, bool in_use)
{
	const struct mirror_event_settings *settings = sample->leader->settings;
	const struct mirror_stream *stream = sample->leader->stream;
	const size_t size = mirror_callchain_size(stream->settings.max_stack);
	struct mirror_callchain *chain;

	if (unlikely(in_use))
		return &mirror_no_frames;
	chain = this_cpu_ptr(stream->counters->cpus)->callchains + interrupt_context_level() * size;
	mirror_callchain_take(chain, settings->max_stack, !settings->attr.exclude_callchain_kernel,
			      !settings->attr.exclude_callchain_user && !is_of_other_task(sample),
			      sample->regs);
	return chain;
}

static noinline void write_overflow(struct mirror_watch *watch, struct mirror_counter *counter,
				    const struct mirror_task_counter *of_task,
				    const struct perf_sample_data *data, struct pt_regs *regs,
				    struct perf_event *event)
{
	const bool throttled = mirror_event_is_throttled(event);
	const struct sample own = { event, watch, counter, of_task, regs, data, !of_task };
	struct mirror_sample sample = {
		.attr = &counter->settings->attr,
		.size = counter->settings->sample_size,
		.regs = regs,
		.data = data,
		.put_values = put_any_values,
		.values = &own,
	};
	const bool wanted = mirror_sample_is_wanted(sample.attr, regs);
	struct mirror_cpu_counters *cpu = this_cpu_ptr(counter->stream->counters->cpus);
	bool *in_use = &cpu->callchain_in_use[interrupt_context_level()];
	const bool was_in_use = READ_ONCE(*in_use);
	struct mirror_writer writer;

	/* These pair with the load above, in a sample that nests on this CPU. */
	WRITE_ONCE(*in_use, true);
	barrier();
	if (wanted && sample.attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		sample.callchain = take_callchain(&own, was_in_use);

	if (unlikely(is_of_other_task(&own)))
		mirror_writer_open_bare(&writer, watch, current);
	else
		mirror_writer_open(&writer, watch, current);
	writer.id = counter->id;
	writer.stream_id = counter->id;
	if (unlikely(throttled || counter->throttled)) {
		mirror_write_throttling(&writer, &counter->throttled, throttled);
		WRITE_ONCE(counter->throttles, counter->throttles + throttled);
	}
	if (likely(wanted))
		mirror_write_overflow(&writer, &sample, event);
	mirror_writer_close(&writer);
	barrier();
	WRITE_ONCE(*in_use, was_in_use);
}

static __always_inline void write_sample(const struct sample *sample, bool has_values)
{
	if (unlikely(mirror_event_is_throttled(sample->event) || sample->leader->throttled) ||
	    (mirror_sample_is_wanted(&sample->leader->settings->attr, sample->regs) &&
	     !write_sample_fast(sample, has_values)))
		write_overflow(sample->watch, sample->leader, sample->of_task, sample->data,
			       sample->regs, sample->event);
}

static __always_inline void handle_overflow(const struct sample *sample)
{
	unsigned long flags;

	if (!sample->leader->settings->nr_values) {
		write_sample(sample, false);
		return;
	}
	/* An interrupt's sample would come later in the ring, but with lower values. */
	local_irq_save(flags);
	write_sample(sample, true);
	local_irq_restore(flags);
}

static __always_inline bool is_sampled(const struct mirror_watch *watch,
				       const struct mirror_task_counter *of_task)
{
	return watch && READ_ONCE(watch->counter_set) == of_task->set_id &&
	       mirror_watch_enabled(watch);
}

static noinline void write_for_other_task(struct perf_event *event, struct mirror_counter *counter,
					  struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct mirror_task_counter *of_task = event->overflow_handler_context;
	struct mirror_watch *watch = mirror_watch_find(of_task->stream,
						       READ_ONCE(event->ctx->task));

	/* Some kernels call even a disabled counter for this. */
	if (is_sampled(watch, of_task) && mirror_stream_samples(of_task->stream))
		write_overflow(watch, counter, of_task, data, regs, event);
}

static void on_task_overflow(struct perf_event *event, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	const struct mirror_task_counter *of_task = event->overflow_handler_context;
	struct mirror_counter *counter = &this_cpu_ptr(of_task->cpus)->counters[of_task->index];
	struct sample sample = { event, NULL, counter, of_task, regs, data, false };

	if (counter->settings->attr.type == PERF_TYPE_TRACEPOINT &&
	    unlikely(READ_ONCE(event->ctx->task) != current)) {
		write_for_other_task(event, counter, data, regs);
		return;
	}
	sample.watch = mirror_watch_find(of_task->stream, current);
	if (likely(is_sampled(sample.watch, of_task)))
		handle_overflow(&sample);
}

static void on_cpu_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	struct mirror_counter *counter = event->overflow_handler_context;
	struct mirror_watch *watch = mirror_watch_of(counter->stream, current);
	const struct sample sample = { event, watch, counter, NULL, regs, data, true };

	if (unlikely(READ_ONCE(counter->parked)))
		mirror_counter_park_again(counter, event);
	else if (watch && mirror_watch_enabled(watch))
		handle_overflow(&sample);
}

/* perf has prepared @data for a counter of which mirror_event_is_own_breakpoint() is true. */
void mirror_sample_breakpoint(struct perf_event *event, struct perf_sample_data *data)
{
	if (event->attach_state & PERF_ATTACH_TASK)
		on_task_overflow(event, data, data->regs_intr.regs);
	else
		on_cpu_overflow(event, data, data->regs_intr.regs);
}

const struct mirror_handlers mirror_sample_handlers = {
	.on_cpu = on_cpu_overflow,
	.on_task = on_task_overflow,
};
