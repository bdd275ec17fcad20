// SPDX-License-Identifier: GPL-2.0-only
/* Checks a stream's configuration, and refuses all that the module would ignore. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/jiffies.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched/clock.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>

#include "core/memlock.h"
#include "event/counter_attr.h"
#include "record/container.h"
#include "sources/features.h"
#include "stream/config.h"

#define DEFAULT_RING_SIZE ((unsigned long)SZ_512K)

/* The rings of one stream may take a quarter of the machine's memory. */
unsigned long mirror_max_ring_size(void)
{
	const unsigned long pages = totalram_pages() / 4 / num_possible_cpus();

	return rounddown_pow_of_two(clamp(pages, 1UL, SZ_1G / PAGE_SIZE)) * PAGE_SIZE;
}

static int check_honoured(const struct perf_event_attr *attr, struct perfmirror_refusal *refusal)
{
	struct perf_event_attr rest = *attr;

	if (!mirror_attr_is_dummy(attr))
		return mirror_refuse(-EOPNOTSUPP, refusal, 0,
				     attr->type != PERF_TYPE_SOFTWARE ? "type" : "config",
				     "must name the dummy software event");
	if (!attr->watermark && attr->wakeup_events > 1)
		return mirror_refuse(-EOPNOTSUPP, refusal, 0, "wakeup_events",
				     "must be 0 or 1; set a watermark instead");

	mirror_attr_clear_side_band(&rest);
	rest.watermark = 0;
	rest.wakeup_watermark = 0;
	return mirror_attr_check_rest(&rest, 0, refusal);
}

static u64 perf_own_clock(void)
{
	return local_clock();
}

static int choose_clocks(struct mirror_settings *settings, struct perfmirror_refusal *refusal)
{
	const struct perf_event_attr *attr = &settings->attr;

	settings->order_clock = ktime_get_mono_fast_ns;
	if (!attr->use_clockid) {
		settings->shown_clock = perf_own_clock;
		if (attr->clockid)
			return mirror_refuse(-EINVAL, refusal, 0, "clockid", "needs use_clockid");
		return 0;
	}

	switch (attr->clockid) {
	case CLOCK_MONOTONIC:
		return 0;
	case CLOCK_MONOTONIC_RAW:
		settings->order_clock = ktime_get_raw_fast_ns;
		return 0;
	case CLOCK_BOOTTIME:
		settings->order_clock = ktime_get_boot_fast_ns;
		return 0;
	case CLOCK_REALTIME:
		settings->shown_clock = ktime_get_real_fast_ns;
		return 0;
	case CLOCK_TAI:
		settings->shown_clock = ktime_get_tai_fast_ns;
		return 0;
	default:
		return mirror_refuse(-EINVAL, refusal, 0, "clockid",
				     "must be MONOTONIC, MONOTONIC_RAW, BOOTTIME, REALTIME or TAI");
	}
}

static int choose_ring_size(struct mirror_settings *settings, u64 size,
			    struct perfmirror_refusal *refusal)
{
	const struct perf_event_attr *attr = &settings->attr;

	if (!size) {
		const unsigned long usual = min(DEFAULT_RING_SIZE, mirror_max_ring_size());
		const long fitting = mirror_memlock_largest_ring(usual);

		if (fitting < 0)
			return fitting;
		/* If none fits, the charge will fail and say why. */
		size = fitting ?: usual;
	}
	if (size < PAGE_SIZE || hweight64(size) != 1)
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "ring_size",
				     "is %llu, but must be a power of two of at least %lu", size,
				     PAGE_SIZE);
	if (size > mirror_max_ring_size())
		return mirror_refuse(-ERANGE, refusal, PERFMIRROR_NO_EVENT, "ring_size",
				     "is %llu, above the limit of %lu", size,
				     mirror_max_ring_size());

	settings->ring_size = size;
	settings->watermark = attr->watermark ? attr->wakeup_watermark ?: size / 2 : 1;
	if (settings->watermark > size)
		return mirror_refuse(-EINVAL, refusal, 0, "wakeup_watermark",
				     "is %lu, above the ring size of %llu", settings->watermark,
				     size);
	return 0;
}

static void choose_layout(struct mirror_settings *settings)
{
	const u64 fields = settings->sample_id_fields;
	struct mirror_key_format *format = &settings->key_format;

	if (settings->shown_clock || !(fields & PERF_SAMPLE_TIME))
		format->prefix = sizeof(u64);
	else
		format->time_from_end = hweight64(fields & ~PERF_SAMPLE_TID) * sizeof(u64);
}

static int check_config(const struct perfmirror_config *config, struct perfmirror_refusal *refusal)
{
	const u64 unknown = config->flags & ~mirror_known_flags();
	const u64 absent = config->flags & ~mirror_features();

	if (unknown)
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "flags",
				     "has the unknown bits %#llx", unknown);
	if (config->id_base > S64_MAX)
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "id_base",
				     "must be below 2^63");
	if (config->reserved)
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "reserved",
				     "must be zero");
	if (absent)
		return mirror_refuse(-EOPNOTSUPP, refusal, PERFMIRROR_NO_EVENT, "flags",
				     "has the bits %#llx, which are not supported on this kernel",
				     absent);
	return 0;
}

static int check_offered(const struct perf_event_attr *attr, struct perfmirror_refusal *refusal)
{
	const char *field = mirror_attr_field_not_offered(attr);

	if (field)
		return mirror_refuse(-EOPNOTSUPP, refusal, 0, field,
				     "is not supported on this kernel");
	return 0;
}

static int check_namespaces(const struct perf_event_attr *attr, u64 flags,
			    struct perfmirror_refusal *refusal)
{
	if (!attr->namespaces && !(flags & PERFMIRROR_F_CONTAINER))
		return 0;
	/* A CONTAINER item can say that it does not know, but NAMESPACES cannot. */
	if (mirror_namespaces_prepare() || !attr->namespaces)
		return 0;
	return mirror_refuse(-EOPNOTSUPP, refusal, 0, "namespaces",
			     "needs /proc/thread-self/ns/mnt, and no CONFIG_RANDSTRUCT");
}

static int check_needs(const struct perf_event_attr *attr, u64 flags,
		       struct perfmirror_refusal *refusal)
{
	if (flags & (PERFMIRROR_F_EXEC_ARGS | PERFMIRROR_F_EXIT_STATUS) && !attr->comm)
		return mirror_refuse(-EINVAL, refusal, 0, "comm",
				     "must be set for EXEC_ARGS and EXIT_STATUS");
	if (flags & PERFMIRROR_F_KERNEL_CODE && !attr->ksymbol)
		return mirror_refuse(-EINVAL, refusal, 0, "ksymbol", "must be set for KERNEL_CODE");
	if (attr->inherit_thread && !attr->inherit)
		return mirror_refuse(-EINVAL, refusal, 0, "inherit_thread", "needs inherit");
	if (flags & PERFMIRROR_F_EXACT_MAPS && !(attr->mmap && attr->mmap_data && attr->comm))
		return mirror_refuse(-EINVAL, refusal, 0,
				     !attr->mmap ? "mmap" :
				     !attr->comm ? "comm" :
						   "mmap_data",
				     "must be set for exact maps");
	return 0;
}

static void follow_attr(struct mirror_settings *settings, const struct mirror_attr *given)
{
	const struct perf_event_attr *attr = &given->stock;
	const u64 id_fields = (attr->sample_type & MIRROR_SAMPLE_ID_FIELDS) |
			      given->asked.id_fields;
	const u64 sample_id = attr->sample_id_all ? id_fields : 0;
	/* perf writes no record for an attr that has mmap2 but neither of these. */
	const bool any_mappings = attr->mmap || attr->mmap_data;

	*settings = (struct mirror_settings){
		.attr = *attr,
		.asked = given->asked,
		.sample_id_fields = sample_id,
		.sample_id_size = hweight64(sample_id) * sizeof(u64),
		.task_records = any_mappings || attr->comm || attr->task,
		.code_mappings = any_mappings && (attr->mmap || attr->mmap2),
		.mapping_extras = attr->build_id,
		.uid = current_fsuid(),
		.gid = current_fsgid(),
		.capabilities = current_cap(),
	};
}

/* perf checks the rest of an event's attr. To a kernel without it, a flag is invalid. */
int mirror_settings_init_event(struct mirror_settings *settings, const struct mirror_attr *attr,
			       struct perfmirror_refusal *refusal)
{
	if (check_offered(&attr->stock, refusal) || check_namespaces(&attr->stock, 0, refusal))
		return -EINVAL;
	follow_attr(settings, attr);
	return 0;
}

int mirror_settings_init(struct mirror_settings *settings, const struct perfmirror_config *config,
			 const struct mirror_attr *given, struct perfmirror_refusal *refusal)
{
	const struct perf_event_attr *attr = &given->stock;
	int err;

	err = check_config(config, refusal);
	if (err)
		return err;
	err = check_honoured(attr, refusal);
	if (err)
		return err;
	err = check_offered(attr, refusal);
	if (err)
		return err;
	err = check_needs(attr, config->flags, refusal);
	if (err)
		return err;
	err = check_namespaces(attr, config->flags, refusal);
	if (err)
		return err;

	follow_attr(settings, given);
	settings->flags = config->flags;
	settings->id_base = config->id_base;
	settings->max_latency = msecs_to_jiffies(config->max_latency_ms);
	settings->key_format.time_offset = config->time_offset;
	if (config->flags & (PERFMIRROR_F_BUILD_ID | PERFMIRROR_F_CONTAINER))
		settings->mapping_extras = true;
	settings->may_ptrace = config->flags & PERFMIRROR_F_EXEC_ARGS &&
			       ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE);

	err = choose_clocks(settings, refusal);
	if (err)
		return err;
	err = choose_ring_size(settings, config->ring_size, refusal);
	if (err)
		return err;
	choose_layout(settings);
	return 0;
}
