// SPDX-License-Identifier: GPL-2.0-only
/* Checks the events that a stream samples. */
#include <linux/perf_event.h>

#include "config.h"

#define SAMPLE_WORDS  (MIRROR_SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD)
#define SAMPLE_FIELDS (SAMPLE_WORDS | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)

#define FIELDS_BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK;
}

static bool is_honoured(const struct perf_event_attr *attr)
{
	struct perf_event_attr rest = *attr;

	if (attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_HARDWARE &&
	    attr->type != PERF_TYPE_HW_CACHE)
		return false;
	/* Only BPF programs write to this one, and they bypass the overflow handler. */
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT)
		return false;
	/*
	 * This selects Intel's branch trace store, which bypasses the handler
	 * too. The upper half of config can name a PMU, so mask it off.
	 */
	if (attr->type == PERF_TYPE_HARDWARE && !attr->freq && attr->sample_period == 1 &&
	    (attr->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
		return false;

	mirror_attr_clear_common(&rest);
	rest.sample_type &= ~SAMPLE_FIELDS;
	rest.read_format &= ~(PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	rest.exclude_callchain_kernel = 0;
	rest.exclude_callchain_user = 0;
	rest.sample_max_stack = 0;
	return !memchr_inv(&rest, 0, sizeof(rest));
}

/* An event must have the stream's sample_id and clock, and is enabled with the stream. */
static bool agrees_with(const struct perf_event_attr *attr, const struct perf_event_attr *stream)
{
	return (attr->sample_type & MIRROR_SAMPLE_ID_FIELDS) == stream->sample_type &&
	       attr->sample_id_all == stream->sample_id_all &&
	       attr->use_clockid == stream->use_clockid && attr->clockid == stream->clockid &&
	       attr->disabled <= stream->disabled && attr->inherit <= stream->inherit &&
	       attr->inherit_thread <= stream->inherit_thread &&
	       attr->enable_on_exec <= stream->enable_on_exec;
}

static int check_event(const struct mirror_event_settings *event,
		       const struct perf_event_attr *stream)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!is_honoured(attr))
		return -EOPNOTSUPP;
	if (!agrees_with(attr, stream) || attr->sample_period > S64_MAX)
		return -EINVAL;
	if (event->is_member ? attr->sample_period || attr->freq : !attr->sample_period)
		return -EINVAL;
	if (attr->sample_max_stack > PERF_MAX_STACK_DEPTH ||
	    (attr->freq && attr->sample_freq > PERFMIRROR_MAX_SAMPLE_FREQ))
		return -ERANGE;
	return 0;
}

static void choose_sample_layout(struct mirror_event_settings *leader, unsigned int group_size)
{
	const struct perf_event_attr *attr = &leader->attr;
	const bool group = attr->read_format & PERF_FORMAT_GROUP;
	unsigned int words = hweight64(attr->sample_type & SAMPLE_WORDS);

	if (attr->sample_type & PERF_SAMPLE_READ) {
		leader->nr_values = group ? group_size : 1;
		words += group + leader->nr_values * (attr->read_format & PERF_FORMAT_ID ? 2 : 1);
	}
	leader->sample_size = sizeof(struct perf_event_header) + words * sizeof(u64);

	/* With PERF_SAMPLE_PERIOD, perf ignores the period of such an event and samples each. */
	leader->own_period = attr->type == PERF_TYPE_SOFTWARE && !is_clock(attr) && !attr->freq &&
			     !(attr->sample_type & PERF_SAMPLE_PERIOD);
}

/*
 * The merge sorts by a record's time. If the samples of two events have it at
 * different offsets, each ring entry needs a separate key instead.
 */
static void locate_time(struct mirror_key_format *format, const struct perf_event_attr *attr)
{
	const unsigned int offset = sizeof(struct perf_event_header) +
				    hweight64(attr->sample_type & FIELDS_BEFORE_TIME) * sizeof(u64);

	if (format->time_in_sample && format->time_in_sample != offset)
		format->prefix = sizeof(u64);
	format->time_in_sample = offset;
}

/* The caller has set attr and is_member in @events. On success @settings points to them. */
int mirror_settings_add_events(struct mirror_settings *settings,
			       struct mirror_event_settings *events, unsigned int nr_events)
{
	unsigned int i, group_end = nr_events;
	int err;

	if (nr_events && events[0].is_member)
		return -EINVAL;
	for (i = 0; i < nr_events; i++) {
		err = check_event(&events[i], &settings->attr);
		if (err)
			return err;
	}

	for (i = nr_events; i--;) {
		if (events[i].is_member)
			continue;
		choose_sample_layout(&events[i], group_end - i);
		locate_time(&settings->key_format, &events[i].attr);
		settings->values_read |= events[i].nr_values;
		group_end = i;
	}
	settings->events = events;
	settings->nr_events = nr_events;
	return 0;
}
