// SPDX-License-Identifier: GPL-2.0-only
/* The values in an event's sample, and READ. The counter is the current task's or this CPU's. */
#include <linux/string.h>

#include "compat/perf_context.h"
#include "core/event.h"
#include "core/prototype.h"
#include "record/values.h"

struct mirror_values mirror_values_measure(struct perf_event *counter)
{
	const u64 format = counter->attr.read_format;
	struct mirror_values values = { .counter = counter, .nr = 1 };

	if (format & PERF_FORMAT_GROUP)
		values.nr += READ_ONCE(READ_ONCE(counter->group_leader)->nr_siblings);
	values.size = (mirror_words_before_counters(format) +
		       values.nr * mirror_words_of_counter(format)) *
		      sizeof(u64);
	return values;
}

/* perf brings a counter's times up to date only when its state changes. */
static u64 *put_times(u64 *field, const struct perf_event *counter, u64 format)
{
	const bool enabled = READ_ONCE(counter->group_leader)->state >= PERF_EVENT_STATE_INACTIVE &&
			     counter->state >= PERF_EVENT_STATE_INACTIVE;
	const bool with_heirs = !(format & PERF_FORMAT_GROUP);
	u64 since;

	if (!(format & MIRROR_FORMAT_TIMES))
		return field;
	since = enabled ? compat_counter_time(counter) - counter->tstamp : 0;
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		*field++ = counter->total_time_enabled + since +
			   (with_heirs ? atomic64_read(&counter->child_total_time_enabled) : 0);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		*field++ = counter->total_time_running +
			   (counter->state == PERF_EVENT_STATE_ACTIVE ? since : 0) +
			   (with_heirs ? atomic64_read(&counter->child_total_time_running) : 0);
	return field;
}

static u64 *put_id_and_lost(u64 *field, const struct perf_event *counter, u64 format)
{
	if (format & PERF_FORMAT_ID)
		*field++ = mirror_counter_origin(counter)->id;
	if (format & PERF_FORMAT_LOST)
		*field++ = atomic64_read(&counter->lost_samples);
	return field;
}

static void update_count(struct perf_event *counter)
{
	if (READ_ONCE(counter->state) == PERF_EVENT_STATE_ACTIVE &&
	    READ_ONCE(counter->oncpu) == smp_processor_id())
		counter->pmu->read(counter);
}

/* The count of @own is up to date already. */
static u64 *put_member(u64 *field, struct perf_event *member, const struct perf_event *own)
{
	if (member != own)
		update_count(member);
	*field++ = local64_read(&member->count);
	return put_id_and_lost(field, member, own->attr.read_format);
}

/* With interrupts off, perf cannot change the group of a context that runs on this CPU. */
static u64 *put_group(u64 *field, const struct mirror_values *values)
{
	const struct perf_event *own = values->counter;
	u64 *const end = field + values->size / sizeof(u64);
	struct perf_event *leader, *member;
	unsigned int left = values->nr - 1;
	unsigned long flags;

	local_irq_save(flags);
	leader = own->group_leader;
	*field++ = values->nr;
	field = put_times(field, own, own->attr.read_format);
	field = put_member(field, leader, own);
	list_for_each_entry(member, &leader->sibling_list, sibling_list) {
		if (!left--)
			break;
		field = put_member(field, member, own);
	}
	local_irq_restore(flags);
	memset(field, 0, (end - field) * sizeof(u64));
	return end;
}

/* @context is a &struct mirror_values. Returns their end. */
u64 *mirror_put_values(u64 *field, const void *context)
{
	const struct mirror_values *values = context;
	const struct perf_event *counter = values->counter;
	const u64 format = counter->attr.read_format;

	if (format & PERF_FORMAT_GROUP)
		return put_group(field, values);
	*field++ = local64_read(&counter->count);
	return put_id_and_lost(put_times(field, counter, format), counter, format);
}

void mirror_write_read(struct mirror_writer *writer, struct perf_event *counter)
{
	const struct mirror_values values = mirror_values_measure(counter);
	const struct mirror_value_words words =
		mirror_value_words(writer->stream, &writer->event->sampling, values.size);
	struct mirror_pids *body;
	unsigned long flags;

	if (mirror_is_replaced(writer->stream, PERF_RECORD_READ))
		return;
	body = mirror_writer_add(writer, PERF_RECORD_READ, 0,
				 sizeof(*body) + values.size + words.added_size);
	if (!body)
		return;

	local_irq_save(flags);
	update_count(counter);
	*body = writer->pids;
	mirror_put_values((u64 *)(body + 1), &values);
	local_irq_restore(flags);
	mirror_add_value_words((u64 *)(body + 1), &words, counter);
}
