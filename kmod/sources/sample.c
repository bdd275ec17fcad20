// SPDX-License-Identifier: GPL-2.0-only
/* SAMPLE, THROTTLE and UNTHROTTLE. All this can run in an NMI. */
#include <linux/string.h>

#include "arch/callchain.h"
#include "arch/user_state.h"
#include "record/container.h"
#include "record/fast_path.h"
#include "record/site.h"
#include "sources/counters.h"
#include "sources/sample.h"

/* What perf puts in hw.interrupts when it throttles an event. */
#define THROTTLED U64_MAX

#define USER_STATE  (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define LAST_FIELDS (USER_STATE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CGROUP)

struct throttle_body {
	u64 time;
	u64 id;
	u64 stream_id;
};

struct sample {
	struct mirror_counter *leader;
	struct pt_regs *regs;
	const struct perf_sample_data *data;
	const struct mirror_callchain *callchain;
};

static bool is_throttled(const struct perf_event *event)
{
	return READ_ONCE(event->hw.interrupts) == THROTTLED;
}

static __always_inline void open_writer(struct mirror_writer *writer,
					const struct mirror_watch *watch,
					const struct task_struct *task,
					const struct mirror_counter *counter)
{
	mirror_writer_open(writer, watch, task);
	writer->id = counter->id;
	writer->stream_id = counter->id;
}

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

static void write_new_throttle(struct mirror_writer *writer, struct mirror_counter *counter)
{
	write_throttling(writer, counter, false);
	write_throttling(writer, counter, true);
}

static void count_throttle(struct mirror_counter *counter)
{
	WRITE_ONCE(counter->throttles, counter->throttles + 1);
}

/*
 * This costs samples only if a watched task runs before the next tick. A stream
 * that does not follow task switches cannot tell, and has to assume so.
 */
static void note_unwatched_throttle(struct mirror_counter *counter)
{
	const struct mirror_counters *counters = counter->stream->counters;

	WRITE_ONCE(counter->throttle_unreported, true);
	if (counters->follows_switches)
		this_cpu_write(counters->cpus->throttle_unreported, true);
	else
		count_throttle(counter);
}

/* Preemption is off. @task is about to run, and other tasks have had counters throttled. */
void mirror_sample_report_throttles(const struct mirror_watch *watch,
				    const struct task_struct *task)
{
	struct mirror_cpu_counters *cpu = this_cpu_ptr(watch->stream->counters->cpus);
	struct mirror_counter *counter = cpu->counters;
	const struct mirror_counter *end = counter + watch->stream->settings.nr_events;
	struct mirror_writer writer;
	unsigned long flags;

	/* With no tick to restart it, a throttled counter's handler cannot interrupt us. */
	local_irq_save(flags);
	WRITE_ONCE(cpu->throttle_unreported, false);
	for (; counter < end; counter++) {
		const struct perf_event *event = READ_ONCE(counter->event);

		if (!READ_ONCE(counter->throttle_unreported) || !event || !is_throttled(event))
			continue;
		WRITE_ONCE(counter->throttle_unreported, false);
		count_throttle(counter);
		open_writer(&writer, watch, task, counter);
		write_new_throttle(&writer, counter);
		mirror_writer_close(&writer);
	}
	local_irq_restore(flags);
}

/* For the overflow handler, which runs only after an earlier throttle has ended. */
static noinline void report_throttling(struct mirror_writer *writer, struct mirror_counter *counter,
				       bool throttled)
{
	if (counter->throttle_unreported && !counter->stream->counters->follows_switches)
		write_new_throttle(writer, counter);
	WRITE_ONCE(counter->throttle_unreported, false);

	write_throttling(writer, counter, false);
	write_throttling(writer, counter, throttled);
	if (throttled)
		count_throttle(counter);
}

static __always_inline u64 *put_values(u64 *field, struct mirror_counter *counter, bool fast)
{
	const u64 format = fast ? MIRROR_FAST_READ_FORMAT : counter->settings->attr.read_format;
	unsigned int left = counter->settings->nr_values;
	unsigned long flags;
	bool charging;

	if (format & PERF_FORMAT_GROUP)
		*field++ = left;
	local_irq_save(flags);
	charging = READ_ONCE(counter->cpu->charging);
	do {
		*field++ = mirror_counter_value(counter, charging, !fast);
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
		field = put_values(field, sample->leader, fast);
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
static __always_inline bool write_sample_fast(const struct mirror_watch *watch,
					      const struct sample *sample)
{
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

static bool period_elapsed(struct mirror_counter *counter)
{
	if (likely(counter->settings->overflows_per_sample == 1))
		return true;
	if (++counter->since_sample < counter->settings->overflows_per_sample)
		return false;
	counter->since_sample = 0;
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

static bool has_throttling_to_report(const struct mirror_counter *counter, bool throttled)
{
	return unlikely(throttled || counter->throttled || counter->throttle_unreported);
}

/* A hardware interrupt can come late, and must not show a kernel address then. */
static __always_inline bool sample_is_due(struct mirror_counter *counter, struct pt_regs *regs)
{
	return (!counter->settings->attr.exclude_kernel || user_mode(regs)) &&
	       period_elapsed(counter);
}

static noinline void write_overflow(const struct mirror_watch *watch,
				    struct mirror_counter *counter,
				    const struct perf_sample_data *data, struct pt_regs *regs,
				    bool due, bool throttled)
{
	struct sample sample = { .leader = counter, .regs = regs, .data = data };
	struct mirror_writer writer;

	if (due && counter->settings->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		sample.callchain = take_callchain(counter, regs);

	open_writer(&writer, watch, current, counter);
	if (has_throttling_to_report(counter, throttled))
		report_throttling(&writer, counter, throttled);
	if (likely(due))
		write_sample(&writer, &sample);
	mirror_writer_close(&writer);
}

void mirror_sample_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	struct mirror_counter *counter = event->overflow_handler_context;
	const struct mirror_watch *watch = mirror_watch_of(counter->stream, current);
	const struct sample sample = { .leader = counter, .regs = regs, .data = data };

	if (!watch || !mirror_watch_enabled(watch)) {
		if (unlikely(is_throttled(event)))
			note_unwatched_throttle(counter);
	} else if (unlikely(is_throttled(event))) {
		write_overflow(watch, counter, data, regs, sample_is_due(counter, regs), true);
	} else if (sample_is_due(counter, regs)) {
		if (has_throttling_to_report(counter, false) || !write_sample_fast(watch, &sample))
			write_overflow(watch, counter, data, regs, true, false);
	}
}
