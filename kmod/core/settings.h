/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's settings, once they have been checked. They never change afterwards. */
#ifndef MIRROR_SETTINGS_H
#define MIRROR_SETTINGS_H

#include <linux/capability.h>
#include <linux/cpumask.h>
#include <linux/perfmirror.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uidgid.h>

#include "core/claim.h"
#include "core/merge.h"

#define MIRROR_FIELDS_AFTER_TIME \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define MIRROR_SAMPLE_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | MIRROR_FIELDS_AFTER_TIME)

/* The fields of a sample that always take one word. */
#define MIRROR_SAMPLE_WORDS                                                                 \
	(MIRROR_SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |         \
	 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |          \
	 PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_AUX)

/* The sample_id that "perfmirror record" asks for. */
#define MIRROR_USUAL_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* A sample on the fast path has the first of these fields, and may have the others. */
#define MIRROR_FAST_FIELDS	    (MIRROR_USUAL_FIELDS | PERF_SAMPLE_IP)
#define MIRROR_OPTIONAL_FAST_FIELDS (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_RAW)
#define MIRROR_FAST_READ_FORMAT	    (PERF_FORMAT_GROUP | PERF_FORMAT_ID)

struct mirror_event_settings {
	/* Here and below, this lacks what prototypes have claimed, and "asked" has it. */
	struct perf_event_attr attr;
	bool is_member;
	/* It is a member, or a leader that has one. */
	bool in_group;
	bool is_clock;
	/* Its samples can take the fast path, if the stream has one. */
	bool fast_path;
	/* How many counters a sample reads: this one and those that follow it. */
	unsigned int nr_values;
	/* How many the events before it read. */
	unsigned int first_value;
	/* Without the callchain, raw data, registers and the user stack. */
	unsigned int sample_size;
	/* Most frames in a callchain. */
	unsigned int max_stack;
	struct mirror_asked asked;
};

/* A stream's checked configuration, and what follows from it. */
struct mirror_settings {
	struct perf_event_attr attr;
	u64 flags;
	u64 id_base;
	unsigned long ring_size;
	unsigned long watermark;
	/* In jiffies; 0 for no limit. */
	unsigned long max_latency;

	/* The fields and the size of the trailer: none without sample_id_all. */
	u64 sample_id_fields;
	unsigned int sample_id_size;

	/* Records are ordered by @order_clock. If set, they show @shown_clock. */
	u64 (*order_clock)(void);
	u64 (*shown_clock)(void);
	struct mirror_key_format key_format;

	/* Whether perf would write FORK and EXIT, and executable mappings, for @attr. */
	bool task_records;
	bool code_mappings;
	/* Mappings need more than mirror_mapping_describe() finds. */
	bool mapping_extras;

	/* Who has configured the stream, and whether they may see other users' arguments. */
	kuid_t uid;
	kgid_t gid;
	kernel_cap_t capabilities;
	bool may_ptrace;

	/* Both are freed by mirror_settings_free(). @cpus is NULL for all. */
	const struct mirror_event_settings *events;
	const struct cpumask *cpus;
	unsigned int nr_events;
	/* The sum of the events' nr_values. */
	unsigned int nr_values;
	/* Some hardware event is pinned, as those of a group are. */
	bool pinned_hardware;
	bool breakpoints;
	/* Those of some event have PERF_SAMPLE_CALLCHAIN, with at most so many frames. */
	bool callchains;
	unsigned int max_stack;

	struct mirror_asked asked;
};

static inline bool mirror_attr_is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

/* The kernel counts it without a PMU. */
static inline bool mirror_attr_is_software(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
	       attr->type == PERF_TYPE_BREAKPOINT;
}

static inline bool mirror_samples_cpu(const struct mirror_settings *settings, unsigned int nr)
{
	return !settings->cpus || cpumask_test_cpu(nr, settings->cpus);
}

static inline u64 mirror_attr_flags(const struct perf_event_attr *attr)
{
	u64 flags;

	memcpy(&flags, (const void *)attr + MIRROR_ATTR_FLAGS_OFFSET, sizeof(flags));
	return flags;
}

/* The size of a sample without the fields whose length varies. */
static inline unsigned int mirror_sample_fixed_size(const struct perf_event_attr *attr)
{
	return sizeof(struct perf_event_header) +
	       hweight64(attr->sample_type & MIRROR_SAMPLE_WORDS) * sizeof(u64);
}

/* The time to show in a record whose key was read just now. */
static inline u64 mirror_shown_time(const struct mirror_settings *settings, u64 key)
{
	if (unlikely(settings->shown_clock))
		key = settings->shown_clock();
	return key + settings->key_format.time_offset;
}

static inline void mirror_settings_free(const struct mirror_settings *settings)
{
	kvfree(settings->events);
	kfree(settings->cpus);
}

#endif /* MIRROR_SETTINGS_H */
