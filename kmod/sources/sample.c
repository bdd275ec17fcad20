// SPDX-License-Identifier: GPL-2.0-only
/* SAMPLE, THROTTLE and UNTHROTTLE. All this can run in an NMI. */
#include <linux/string.h>

#include "arch/callchain.h"
#include "arch/user_state.h"
#include "counters/parking.h"
#include "counters/task_counters.h"
#include "record/container.h"
#include "record/fast_path.h"
#include "record/site.h"
#include "sources/sample.h"

#define USER_STATE  (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define LAST_FIELDS (USER_STATE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CGROUP)

struct throttle_body {
	u64 time;
	u64 id;
	u64 stream_id;
};

struct sample {
	struct mirror_watch *watch;
	struct mirror_counter *leader;
	/* NULL in a scope. */
	const struct mirror_task_counter *of_task;
	struct pt_regs *regs;
	const struct perf_sample_data *data;
	const struct mirror_callchain *callchain;
};

static void write_throttling(struct mirror_writer *writer, struct mirror_counter *counter,
			     bool throttled)
{
	const u32 type = throttled ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE;
	struct throttle_body *body;

	if (likely(counter->throttled == throttled))
		return;

	counter->throttled = throttled;
	if (mirror_is_replaced(writer->stream, type))
		return;
	body = mirror_writer_add(writer, type, 0, sizeof(*body));
	if (body)
		*body = (struct throttle_body){ writer->time, counter->id, counter->id };
}

/* For the overflow handler, which runs only after an earlier throttle has ended. */
static noinline void report_throttling(struct mirror_writer *writer, struct mirror_counter *counter,
				       bool throttled)
{
	write_throttling(writer, counter, false);
	write_throttling(writer, counter, throttled);
	if (throttled)
		WRITE_ONCE(counter->throttles, counter->throttles + 1);
}

static __always_inline u64 *put_values(u64 *field, const struct sample *sample, bool fast)
{
	struct mirror_counter *counter = sample->leader;
	const u64 format = fast ? MIRROR_FAST_READ_FORMAT : counter->settings->attr.read_format;
	unsigned int left = counter->settings->nr_values;
	unsigned long flags;

	if (format & PERF_FORMAT_GROUP)
		*field++ = left;
	local_irq_save(flags);
	/* The room for the values serves for the thread's counts first. */
	if (sample->of_task)
		mirror_task_counters_collect(sample->watch, sample->of_task, counter, field, !fast);
	do {
		*field++ = sample->of_task ? counter->value :
					     mirror_counter_scope_value(counter, !fast);
		if (format & PERF_FORMAT_ID)
			*field++ = counter->id;
		counter++;
	} while (--left);
	local_irq_restore(flags);
	return field;
}

static __always_inline u16 sample_misc(const struct sample *sample)
{
	return user_mode(sample->regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
}

/* A sample has no sample_id, but it has all the fields of one, which fill that room. */
static noinline u64 *add_at_site(struct mirror_writer *writer, const struct sample *sample,
				 size_t size)
{
	const struct mirror_site_record record = {
		.site = PERFMIRROR_SITE_SAMPLE,
		.type = PERF_RECORD_SAMPLE,
		.body_size = size - sizeof(struct perf_event_header) -
			     writer->stream->settings.sample_id_size,
		.subject = { .task = current, .regs = sample->regs, .misc = sample_misc(sample) },
	};

	return mirror_site_add(writer, &record);
}

/* Returns what follows the header, or NULL if the sample is lost. */
static u64 *add_sample(struct mirror_writer *writer, const struct sample *sample, size_t size)
{
	struct perf_event_header *header;

	if (mirror_has_prototypes(writer->stream))
		return add_at_site(writer, sample, size);

	header = mirror_writer_reserve(writer, PERF_RECORD_SAMPLE, size);
	if (!header)
		return NULL;
	header->type = PERF_RECORD_SAMPLE;
	header->misc = sample_misc(sample);
	header->size = size;
	return (u64 *)(header + 1);
}

/* Which user registers a sample gets, and how many bytes of their stack. */
struct user_state {
	struct pt_regs *regs;
	size_t stack_size;
};

/* A large stack must leave room for what prototypes add. */
static size_t sample_size_limit(const struct mirror_stream *stream)
{
	if (!mirror_site_is_used(stream, PERFMIRROR_SITE_SAMPLE))
		return PERFMIRROR_MAX_RECORD_SIZE;
	return PERFMIRROR_MAX_RECORD_SIZE - PERFMIRROR_MAX_SITE_SIZE -
	       sizeof(struct perfmirror_synth) - 2 * stream->settings.sample_id_size;
}

/* Returns the sample's size, of which other fields take @size. As in perf, the stack gives way. */
static noinline size_t measure_user_state(struct user_state *user, const struct sample *sample,
					  size_t size)
{
	const struct perf_event_attr *attr = &sample->leader->settings->attr;
	const size_t limit = sample_size_limit(sample->leader->stream);
	unsigned long sp;

	user->regs = mirror_user_regs(sample->regs);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		size += (1 + (user->regs ? hweight64(attr->sample_regs_user) : 0)) * sizeof(u64);
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER))
		return size;

	size += sizeof(u64);
	sp = user->regs ? user_stack_pointer(user->regs) : 0;
	if (!sp || sp >= TASK_SIZE || size + sizeof(u64) >= limit)
		return size;
	user->stack_size = min3((size_t)attr->sample_stack_user,
				(size_t)ALIGN_DOWN(TASK_SIZE - sp, sizeof(u64)),
				limit - size - sizeof(u64));
	return user->stack_size ? size + user->stack_size + sizeof(u64) : size;
}

static u64 *put_user_stack(u64 *field, const struct user_state *user)
{
	const size_t size = user->stack_size;
	const char __user *stack;
	size_t done, part;

	*field++ = size;
	if (!size)
		return field;
	stack = (const char __user *)user_stack_pointer(user->regs);
	/* A page at a time, so that the end of the stack costs nothing before it. */
	for (done = 0; done < size; done += part) {
		part = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(stack + done));
		if (mirror_arch_copy_from_user((void *)field + done, stack + done, part))
			break;
	}
	memset((void *)field + done, 0, size - done);
	field += size / sizeof(u64);
	*field++ = done;
	return field;
}

static noinline void put_last_fields(u64 *field, const struct sample *sample,
				     const struct user_state *user)
{
	const struct perf_event_attr *attr = &sample->leader->settings->attr;

	if (attr->sample_type & PERF_SAMPLE_REGS_USER && user->regs)
		field = mirror_arch_put_user_regs(field, user->regs, attr->sample_regs_user,
						  !user_mode(sample->regs));
	else if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		*field++ = PERF_SAMPLE_REGS_ABI_NONE;
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		field = put_user_stack(field, user);
	/* Only precise events know it, and a stream has none. */
	if (attr->sample_type & PERF_SAMPLE_DATA_SRC)
		*field++ = PERF_MEM_NA;
	if (attr->sample_type & PERF_SAMPLE_CGROUP)
		*field = mirror_cgroup_id(current);
}

/* The address comes between the time and the ids. */
static noinline u64 *put_ids_and_address(const struct mirror_writer *writer, u64 *field, u64 fields,
					 const struct perf_sample_data *data)
{
	const u64 before = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	field = mirror_put_id_fields(writer, field, fields & before);
	*field++ = data->sample_flags & PERF_SAMPLE_ADDR ? data->addr : 0;
	return mirror_put_id_fields(writer, field, fields & ~before);
}

/* Those before the callchain. @fast is a constant, which spares the fast path most tests. */
static __always_inline u64 *put_first_fields(const struct mirror_writer *writer, u64 *field,
					     const struct sample *sample, bool fast)
{
	const u64 wanted = sample->leader->settings->attr.sample_type;
	const u64 fields = fast ? MIRROR_FAST_FIELDS | (wanted & MIRROR_OPTIONAL_FAST_FIELDS) :
				  wanted;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		*field++ = writer->id;
	if (fields & PERF_SAMPLE_IP)
		*field++ = instruction_pointer(sample->regs);
	if (unlikely(fields & PERF_SAMPLE_ADDR))
		field = put_ids_and_address(writer, field, fields, sample->data);
	else
		field = mirror_put_id_fields(writer, field, fields);
	if (fields & PERF_SAMPLE_PERIOD)
		*field++ = sample->data->period;
	if (fields & PERF_SAMPLE_READ)
		field = put_values(field, sample, fast);
	return field;
}

static void write_sample(struct mirror_writer *writer, const struct sample *sample)
{
	const struct mirror_event_settings *settings = sample->leader->settings;
	const size_t chain_size = sample->callchain ? (1 + sample->callchain->nr) * sizeof(u64) : 0;
	const u64 fields = settings->attr.sample_type;
	size_t size = settings->sample_size + chain_size;
	struct user_state user = {};
	u64 *field;

	if (unlikely(fields & USER_STATE))
		size = measure_user_state(&user, sample, size);
	field = add_sample(writer, sample, size);
	if (!field)
		return;

	field = put_first_fields(writer, field, sample, false);
	if (sample->callchain)
		memcpy(field, sample->callchain, chain_size);
	if (unlikely(fields & LAST_FIELDS))
		put_last_fields(field + chain_size / sizeof(u64), sample, &user);
}

/* Returns false if the caller must fall back to write_sample(). */
static __always_inline bool write_sample_fast(const struct sample *sample)
{
	const struct mirror_watch *watch = sample->watch;
	const struct mirror_event_settings *settings = sample->leader->settings;
	struct mirror_writer writer;
	void *body;

	if (!settings->fast_path || !mirror_has_fast_path(watch->stream) ||
	    !mirror_fast_reserve(&writer, watch, current, PERF_RECORD_SAMPLE, sample_misc(sample),
				 settings->sample_size, &body))
		return false;
	writer.id = sample->leader->id;
	put_first_fields(&writer, body, sample, true);
	mirror_writer_close(&writer);
	return true;
}

/* The result is valid until the overflow handler returns. */
static const struct mirror_callchain *take_callchain(const struct mirror_counter *counter,
						     struct pt_regs *regs)
{
	const struct mirror_stream *stream = counter->stream;
	struct mirror_callchain *chain = this_cpu_ptr(stream->counters->cpus)->callchains +
					 interrupt_context_level() *
						 mirror_callchain_size(stream->settings.max_stack);

	mirror_callchain_take(chain, counter->settings->max_stack, &counter->settings->attr, regs);
	return chain;
}

/* A hardware interrupt can come late, and must not show a kernel address then. */
static __always_inline bool is_wanted(const struct mirror_counter *counter, struct pt_regs *regs)
{
	return !counter->settings->attr.exclude_kernel || user_mode(regs);
}

static noinline void write_overflow(struct mirror_watch *watch, struct mirror_counter *counter,
				    const struct mirror_task_counter *of_task,
				    const struct perf_sample_data *data, struct pt_regs *regs,
				    bool throttled)
{
	struct sample sample = { watch, counter, of_task, regs, data };
	const bool wanted = is_wanted(counter, regs);
	struct mirror_writer writer;

	if (wanted && counter->settings->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		sample.callchain = take_callchain(counter, regs);

	mirror_writer_open(&writer, watch, current);
	writer.id = counter->id;
	writer.stream_id = counter->id;
	if (unlikely(throttled || counter->throttled))
		report_throttling(&writer, counter, throttled);
	if (likely(wanted))
		write_sample(&writer, &sample);
	mirror_writer_close(&writer);
}

static __always_inline void handle_overflow(const struct perf_event *event,
					    const struct sample *sample)
{
	const bool throttled = mirror_event_is_throttled(event);

	if (unlikely(throttled || sample->leader->throttled) ||
	    (is_wanted(sample->leader, sample->regs) && !write_sample_fast(sample)))
		write_overflow(sample->watch, sample->leader, sample->of_task, sample->data,
			       sample->regs, throttled);
}

static void on_task_overflow(struct perf_event *event, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	const struct mirror_task_counter *of_task = event->overflow_handler_context;
	struct mirror_watch *watch = mirror_watch_find(of_task->stream, current);
	const struct sample sample = { watch, this_cpu_ptr(of_task->counter), of_task, regs, data };

	if (likely(watch && READ_ONCE(watch->counter_set) == of_task->set_id &&
		   mirror_watch_enabled(watch)))
		handle_overflow(event, &sample);
}

static void on_cpu_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	struct mirror_counter *counter = event->overflow_handler_context;
	struct mirror_watch *watch = mirror_watch_of(counter->stream, current);
	const struct sample sample = { watch, counter, NULL, regs, data };

	if (unlikely(READ_ONCE(counter->parked)))
		mirror_counter_park_again(counter, event);
	else if (watch && mirror_watch_enabled(watch))
		handle_overflow(event, &sample);
}

const struct mirror_handlers mirror_sample_handlers = {
	.on_cpu = on_cpu_overflow,
	.on_task = on_task_overflow,
};
