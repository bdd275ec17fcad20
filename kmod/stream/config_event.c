// SPDX-License-Identifier: GPL-2.0-only
/* Checks the events that a stream samples. */
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "arch/user_state.h"
#include "counters/event.h"
#include "event/counter_attr.h"
#include "sources/features.h"
#include "stream/config.h"
#include "stream/policy.h"

#define SAMPLE_CGROUP (IS_ENABLED(CONFIG_CGROUP_PERF) ? PERF_SAMPLE_CGROUP : 0)
#define SAMPLE_WORDS                                                                        \
	(MIRROR_SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_DATA_SRC | SAMPLE_CGROUP)
#define SAMPLE_FIELDS                                                                      \
	(SAMPLE_WORDS | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | \
	 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_INTR)

#define FIELDS_BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)

static int check_honoured(const struct perf_event_attr *attr, u32 event,
			  struct perfmirror_refusal *refusal)
{
	struct perf_event_attr rest = *attr;

	if (attr->type == PERF_TYPE_BREAKPOINT &&
	    !(mirror_features() & PERFMIRROR_FEATURE_BREAKPOINTS))
		return mirror_refuse(-EOPNOTSUPP, refusal, event, "type",
				     "is BREAKPOINT, which is not supported on this kernel");
	/* Only BPF programs write to this one, and they bypass the overflow handler. */
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT)
		return mirror_refuse(-EOPNOTSUPP, refusal, event, "config",
				     "is BPF_OUTPUT, which is not supported");
	if (mirror_attr_traces_branches(attr))
		return mirror_refuse(-EOPNOTSUPP, refusal, event, "sample_period",
				     "must be above 1 for branches");

	rest.sample_type &= ~SAMPLE_FIELDS;
	rest.read_format &= ~(PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	rest.pinned = 0;
	rest.exclusive = 0;
	/* A PMU's driver can write a batch of precise samples past the handler. */
	if (mirror_attr_is_software(attr))
		rest.precise_ip = 0;
	if (attr->type == PERF_TYPE_BREAKPOINT)
		rest.bp_type = 0;
	if (attr->type >= PERF_TYPE_RAW) {
		rest.config1 = 0;
		rest.config2 = 0;
	}
	rest.exclude_callchain_kernel = 0;
	rest.exclude_callchain_user = 0;
	rest.sample_max_stack = 0;
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		rest.sample_regs_user &= ~mirror_arch_user_regs_mask;
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		rest.sample_regs_intr &= ~mirror_arch_user_regs_mask;
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		rest.sample_stack_user = 0;
	return mirror_attr_check_rest(&rest, event, refusal);
}

static int refuse_sample_id(u64 fields, u32 event, struct perfmirror_refusal *refusal)
{
	char names[64];

#define NAME(field) (fields & PERF_SAMPLE_##field ? " " #field : "")
	snprintf(names, sizeof(names), "%s%s%s%s%s%s", NAME(TID), NAME(TIME), NAME(ID),
		 NAME(STREAM_ID), NAME(CPU), NAME(IDENTIFIER));
#undef NAME
	return mirror_refuse(-EINVAL, refusal, event, "sample_type",
			     "must have the same sample_id fields as the stream's attr:%s",
			     fields ? names : " none");
}

/* An event must have the stream's sample_id and clock, and is enabled with the stream. */
static int check_agreement(const struct perf_event_attr *attr, const struct perf_event_attr *stream,
			   u32 event, struct perfmirror_refusal *refusal)
{
	const struct {
		const char *name;
		int own, of_stream;
		bool may_be_zero;
	} fields[] = {
		{ "sample_id_all", attr->sample_id_all, stream->sample_id_all, false },
		{ "use_clockid", attr->use_clockid, stream->use_clockid, false },
		{ "clockid", attr->clockid, stream->clockid, false },
		{ "disabled", attr->disabled, stream->disabled, true },
		{ "inherit", attr->inherit, stream->inherit, true },
		{ "inherit_thread", attr->inherit_thread, stream->inherit_thread, true },
		{ "enable_on_exec", attr->enable_on_exec, stream->enable_on_exec, true },
	};
	unsigned int i;

	if ((attr->sample_type & MIRROR_SAMPLE_ID_FIELDS) != stream->sample_type)
		return refuse_sample_id(stream->sample_type, event, refusal);
	for (i = 0; i < ARRAY_SIZE(fields); i++) {
		if (fields[i].own != fields[i].of_stream &&
		    (fields[i].own || !fields[i].may_be_zero))
			return mirror_refuse(-EINVAL, refusal, event, fields[i].name,
					     "is %d, but must be %d as in the stream's attr",
					     fields[i].own, fields[i].of_stream);
	}
	return 0;
}

static int check_period(const struct mirror_event_settings *settings, u32 event,
			struct perfmirror_refusal *refusal)
{
	const struct perf_event_attr *attr = &settings->attr;
	const char *field = attr->freq ? "sample_freq" : "sample_period";

	if (attr->sample_period > S64_MAX)
		return mirror_refuse(-EINVAL, refusal, event, field, "must be below 2^63");
	if (settings->is_member && (attr->sample_period || attr->freq))
		return mirror_refuse(-EINVAL, refusal, event, attr->freq ? "freq" : field,
				     "must be zero in a member of a group");
	if (!settings->is_member && !attr->sample_period)
		return mirror_refuse(-EINVAL, refusal, event, field,
				     "may be zero only in a member of a group");
	if (attr->freq && attr->sample_freq > PERFMIRROR_MAX_SAMPLE_FREQ)
		return mirror_refuse(-ERANGE, refusal, event, field,
				     "is %llu, above the limit of %d", attr->sample_freq,
				     PERFMIRROR_MAX_SAMPLE_FREQ);
	return 0;
}

static int check_registers_and_stack(const struct perf_event_attr *attr, unsigned long ring_size,
				     u32 event, struct perfmirror_refusal *refusal)
{
	if (attr->sample_type & PERF_SAMPLE_REGS_USER && !attr->sample_regs_user)
		return mirror_refuse(-EINVAL, refusal, event, "sample_regs_user",
				     "must name a register");
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR && !attr->sample_regs_intr)
		return mirror_refuse(-EINVAL, refusal, event, "sample_regs_intr",
				     "must name a register");
	if (attr->sample_stack_user > PERFMIRROR_MAX_RECORD_SIZE ||
	    !IS_ALIGNED(attr->sample_stack_user, sizeof(u64)))
		return mirror_refuse(-EINVAL, refusal, event, "sample_stack_user",
				     "must be a multiple of 8, up to %d",
				     PERFMIRROR_MAX_RECORD_SIZE);
	if (attr->sample_stack_user > ring_size / 2)
		return mirror_refuse(-EINVAL, refusal, event, "sample_stack_user",
				     "is %u, more than half of the ring of %lu bytes",
				     attr->sample_stack_user, ring_size);
	return 0;
}

static int check_event(const struct mirror_event_settings *settings,
		       const struct perf_event_attr *stream, u32 event,
		       struct perfmirror_refusal *refusal)
{
	int err;

	err = check_honoured(&settings->attr, event, refusal);
	if (err)
		return err;
	err = check_agreement(&settings->attr, stream, event, refusal);
	if (err)
		return err;
	return check_period(settings, event, refusal);
}

static int choose_stack_depths(struct mirror_settings *settings,
			       struct mirror_event_settings *events, unsigned int nr_events,
			       struct perfmirror_refusal *refusal)
{
	int limit = -1;
	unsigned int i;

	for (i = 0; i < nr_events; i++) {
		const struct perf_event_attr *attr = &events[i].attr;
		const bool chains = attr->sample_type & PERF_SAMPLE_CALLCHAIN;

		if (!chains && attr->sample_max_stack <= PERF_MAX_STACK_DEPTH)
			continue;
		if (limit < 0)
			limit = mirror_policy_max_stack();
		if (limit < 0)
			return limit;
		/* ABI version 1 accepted perf's default depth whatever the sysctl said. */
		if (attr->sample_max_stack > max(limit, PERF_MAX_STACK_DEPTH))
			return mirror_refuse(-ERANGE, refusal, i + 1, "sample_max_stack",
					     "is %u, above the limit of %d%s",
					     attr->sample_max_stack, limit,
					     limit < PERFMIRROR_MAX_STACK ?
						     " (kernel.perf_event_max_stack)" :
						     "");
		if (!chains)
			continue;
		events[i].max_stack = min(attr->sample_max_stack ?: limit, limit);
		settings->max_stack = max(settings->max_stack, events[i].max_stack);
		settings->callchains = true;
	}
	return 0;
}

static bool fits_fast_path(const struct mirror_event_settings *leader)
{
	const struct perf_event_attr *attr = &leader->attr;
	unsigned int i;

	/* The fast path reads no PMU. Other software events are added to the count at once. */
	for (i = 0; i < leader->nr_values; i++) {
		if (!mirror_event_is_plain(&leader[i]))
			return false;
	}
	return (attr->sample_type & ~MIRROR_OPTIONAL_FAST_FIELDS) == MIRROR_FAST_FIELDS &&
	       (!leader->nr_values || (attr->read_format == MIRROR_FAST_READ_FORMAT &&
				       !(attr->sample_type & PERF_SAMPLE_RAW)));
}

static void choose_sample_layout(struct mirror_event_settings *leader, unsigned int group_size)
{
	const struct perf_event_attr *attr = &leader->attr;
	const bool group = attr->read_format & PERF_FORMAT_GROUP;
	unsigned int words = 0;

	if (attr->sample_type & PERF_SAMPLE_READ) {
		leader->nr_values = group ? group_size : 1;
		words += group + leader->nr_values * (attr->read_format & PERF_FORMAT_ID ? 2 : 1);
	}
	leader->sample_size = mirror_sample_fixed_size(attr) + words * sizeof(u64);
	leader->fast_path = fits_fast_path(leader);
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

/* The caller has set attr, asked and is_member in @events. On success @settings points to them. */
int mirror_settings_add_events(struct mirror_settings *settings,
			       struct mirror_event_settings *events, unsigned int nr_events,
			       struct perfmirror_refusal *refusal)
{
	unsigned int i, group_end = nr_events;
	int err;

	if (nr_events && events[0].is_member)
		return mirror_refuse(-EINVAL, refusal, 1, "flags",
				     "make it a member, but no leader comes before it");
	for (i = 0; i < nr_events; i++) {
		if (events[i].asked.id_fields != settings->asked.id_fields)
			return mirror_refuse(-EINVAL, refusal, i + 1, "sample_type",
					     "must give the same sample_id as the stream's");
		err = check_event(&events[i], &settings->attr, i + 1, refusal);
		if (err)
			return err;
		err = check_registers_and_stack(&events[i].attr, settings->ring_size, i + 1,
						refusal);
		if (err)
			return err;
	}
	err = choose_stack_depths(settings, events, nr_events, refusal);
	if (err)
		return err;

	for (i = nr_events; i--;) {
		events[i].is_clock = perfmirror_is_clock(&events[i].attr);
		events[i].in_group = events[i].is_member || group_end - i > 1;
		if ((events[i].in_group || events[i].attr.pinned) &&
		    !mirror_attr_is_software(&events[i].attr))
			settings->pinned_hardware = true;
		settings->breakpoints |= events[i].attr.type == PERF_TYPE_BREAKPOINT;
		if (events[i].is_member)
			continue;
		choose_sample_layout(&events[i], group_end - i);
		locate_time(&settings->key_format, &events[i].attr);
		group_end = i;
	}
	for (i = 0; i < nr_events; i++) {
		events[i].first_value = settings->nr_values;
		settings->nr_values += events[i].nr_values;
		if (settings->nr_values > PERFMIRROR_MAX_VALUES)
			return mirror_refuse(-ERANGE, refusal, i + 1, "sample_type",
					     "makes the stream read more than %d counters",
					     PERFMIRROR_MAX_VALUES);
	}
	settings->events = events;
	settings->nr_events = nr_events;
	return 0;
}

int mirror_settings_add_cpus(struct mirror_settings *settings, const void __user *user, u64 size,
			     struct perfmirror_refusal *refusal)
{
	const unsigned int nr_bits = cpumask_size() * BITS_PER_BYTE;
	struct cpumask *cpus;
	unsigned int nr;
	int err;

	if (!user && !size)
		return 0;
	if (!settings->nr_events || !user || size > PAGE_SIZE)
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "cpus",
				     "needs events, and a size of up to %lu bytes", PAGE_SIZE);
	cpus = kmalloc(cpumask_size(), GFP_KERNEL_ACCOUNT);
	if (!cpus)
		return -ENOMEM;
	settings->cpus = cpus;
	err = copy_struct_from_user(cpumask_bits(cpus), cpumask_size(), user, size);
	if (err == -EFAULT)
		return err;
	for_each_set_bit(nr, cpumask_bits(cpus), nr_bits) {
		if (nr >= nr_cpu_ids || !cpu_online(nr))
			err = -ENODEV;
	}
	if (err || cpumask_empty(cpus))
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "cpus",
				     "must be some of those that are online: %*pbl",
				     cpumask_pr_args(cpu_online_mask));
	return 0;
}
