// SPDX-License-Identifier: GPL-2.0-only
/* SAMPLE, THROTTLE and UNTHROTTLE. All this can run in an NMI. */
#include <linux/string.h>

#include "arch/callchain.h"
#include "record/writer.h"
#include "sources/counters.h"
#include "sources/sample.h"

/* What perf puts in hw.interrupts when it throttles an event. */
#define THROTTLED U64_MAX

struct throttle_body {
	u64 time;
	u64 id;
	u64 stream_id;
};

struct sample {
	struct mirror_counter *leader;
	struct pt_regs *regs;
	u64 period;
	const struct mirror_callchain *callchain;
};

static void note_throttling(struct mirror_writer *writer, struct mirror_counter *counter,
			    bool throttled)
{
	struct throttle_body *body;

	if (likely(counter->throttled == throttled))
		return;

	counter->throttled = throttled;
	body = mirror_writer_add(writer, throttled ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE,
				 0, sizeof(*body));
	if (body)
		*body = (struct throttle_body){ writer->time, counter->id, counter->id };
}

static u64 *put_values(u64 *field, struct mirror_counter *counter)
{
	const struct mirror_event_settings *settings = counter->settings;
	const struct mirror_counter *end = counter + settings->nr_values;

	if (settings->attr.read_format & PERF_FORMAT_GROUP)
		*field++ = settings->nr_values;
	for (; counter < end; counter++) {
		*field++ = mirror_counter_value(counter);
		if (settings->attr.read_format & PERF_FORMAT_ID)
			*field++ = counter->id;
	}
	return field;
}

static void write_sample(struct mirror_writer *writer, const struct sample *sample)
{
	const struct mirror_event_settings *settings = sample->leader->settings;
	const size_t chain_size = sample->callchain ? (1 + sample->callchain->nr) * sizeof(u64) : 0;
	const size_t size = settings->sample_size + chain_size;
	const u64 fields = settings->attr.sample_type;
	struct perf_event_header *header;
	u64 *field;

	header = mirror_writer_reserve(writer, PERF_RECORD_SAMPLE, size);
	if (!header)
		return;

	header->type = PERF_RECORD_SAMPLE;
	header->misc = user_mode(sample->regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
	header->size = size;
	field = (u64 *)(header + 1);

	if (fields & PERF_SAMPLE_IDENTIFIER)
		*field++ = writer->id;
	if (fields & PERF_SAMPLE_IP)
		*field++ = instruction_pointer(sample->regs);
	field = mirror_put_id_fields(writer, field, fields);
	if (fields & PERF_SAMPLE_PERIOD)
		*field++ = sample->period;
	if (fields & PERF_SAMPLE_READ)
		field = put_values(field, sample->leader);
	if (sample->callchain)
		memcpy(field, sample->callchain, chain_size);
}

static bool period_elapsed(struct mirror_counter *counter)
{
	if (!counter->settings->own_period)
		return true;
	if (++counter->since_sample < counter->settings->attr.sample_period)
		return false;
	counter->since_sample = 0;
	return true;
}

void mirror_sample_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	struct mirror_counter *counter = event->overflow_handler_context;
	const struct mirror_watch *watch = mirror_watch_of(counter->stream, current);
	const struct perf_event_attr *attr = &counter->settings->attr;
	struct sample sample = { .leader = counter, .regs = regs, .period = data->period };
	struct mirror_writer writer;

	if (!watch || !mirror_watch_enabled(watch))
		return;
	/* A hardware interrupt can come late, and must not show a kernel address then. */
	if (attr->exclude_kernel && !user_mode(regs))
		return;
	if (!period_elapsed(counter))
		return;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		sample.callchain = mirror_callchain_take(attr, regs);

	mirror_writer_open(&writer, watch, current);
	writer.id = counter->id;
	writer.stream_id = counter->id;
	note_throttling(&writer, counter, false);
	note_throttling(&writer, counter, event->hw.interrupts == THROTTLED);
	write_sample(&writer, &sample);
	mirror_writer_close(&writer);
}
