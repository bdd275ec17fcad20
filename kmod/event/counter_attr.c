// SPDX-License-Identifier: GPL-2.0-only
/* The counter keeps all that perf checks, so a bad attr gets the kernel's own errno. */
#include <linux/string.h>

#include "arch/pmu.h"
#include "arch/user_state.h"
#include "core/settings.h"
#include "event/counter_attr.h"

/* What an attr had in Linux 6.3. The flags end with sigtrap, and the fields with config3. */
#define NR_KNOWN_FLAGS	  38
#define KNOWN_SAMPLE_TYPE ((PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1)
#define KNOWN_READ_FORMAT ((PERF_FORMAT_LOST << 1) - 1)
#define KNOWN_SIZE	  136

void mirror_attr_clear_side_band(struct perf_event_attr *attr)
{
	attr->mmap = 0;
	attr->mmap2 = 0;
	attr->mmap_data = 0;
	attr->build_id = 0;
	attr->comm = 0;
	attr->comm_exec = 0;
	attr->task = 0;
	attr->context_switch = 0;
	attr->namespaces = 0;
	attr->cgroup = 0;
	attr->ksymbol = 0;
	attr->bpf_event = 0;
	attr->text_poke = 0;
}

static u64 side_band_of(const struct perf_event_attr *attr)
{
	struct perf_event_attr rest = *attr;

	mirror_attr_clear_side_band(&rest);
	return mirror_attr_flags(&rest) ^ mirror_attr_flags(attr);
}

bool mirror_attr_has_side_band(const struct perf_event_attr *attr)
{
	return side_band_of(attr);
}

/* Compares what mirror_attr_for_counter() keeps from perf. */
bool mirror_attr_has_same_records(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return side_band_of(a) == side_band_of(b) && a->sample_type == b->sample_type &&
	       a->write_backward == b->write_backward;
}

void mirror_attr_for_counter(struct perf_event_attr *attr)
{
	u64 own_fields = MIRROR_SAMPLE_ID_FIELDS | PERF_SAMPLE_IP;

	attr->size = sizeof(*attr);
	mirror_attr_clear_side_band(attr);
	/* So all samples pass the one probe. */
	attr->write_backward = 0;

	/* perf lets values be inherited only with it. */
	if (attr->sample_type & PERF_SAMPLE_READ)
		own_fields &= ~PERF_SAMPLE_TID;
	attr->sample_type &= ~own_fields;
	/* The probe has no other way to a sample's registers. Each architecture has a number 0. */
	if (attr->sample_period && !(attr->sample_type & PERF_SAMPLE_REGS_INTR)) {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = BIT_ULL(0);
	}
}

/* Samples are made of what perf has prepared for the counter, so no field may be missing. */
static bool counts_for(const struct perf_event *counter, const struct perf_event_attr *attr)
{
	const struct perf_event_attr *own = &counter->attr;
	struct perf_event_attr wanted = *attr;

	mirror_attr_for_counter(&wanted);
	return own->sample_type == wanted.sample_type && own->read_format == wanted.read_format &&
	       own->sample_regs_user == wanted.sample_regs_user &&
	       own->sample_regs_intr == wanted.sample_regs_intr &&
	       own->sample_stack_user == wanted.sample_stack_user &&
	       !own->sample_period == !wanted.sample_period && !own->write_backward;
}

/*
 * Intel's branch trace store, whose records no overflow handler sees. The upper half of a
 * generic event's config can name a PMU.
 */
bool mirror_attr_traces_branches(const struct perf_event_attr *attr)
{
	if (attr->freq || attr->sample_period != 1)
		return false;
	if (attr->type == PERF_TYPE_HARDWARE)
		return (attr->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	return (attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX) &&
	       mirror_arch_is_raw_branch_trace(attr->config);
}

static bool has_unknown_regs(const struct perf_event_attr *attr)
{
	const u64 user = attr->sample_type & PERF_SAMPLE_REGS_USER ? attr->sample_regs_user : 0;
	const u64 intr = attr->sample_type & PERF_SAMPLE_REGS_INTR ? attr->sample_regs_intr : 0;

	return (user | intr) & ~mirror_arch_user_regs_mask;
}

static bool has_newer_fields(const struct perf_event_attr *attr)
{
	return sizeof(*attr) > KNOWN_SIZE &&
	       memchr_inv((const void *)attr + KNOWN_SIZE, 0, sizeof(*attr) - KNOWN_SIZE);
}

/* With this lock, perf cannot take the PMU away unless it has marked the counter as revoked. */
static bool has_aux_area(struct perf_event *counter)
{
	bool result;

	mutex_lock(&counter->mmap_mutex);
	result = READ_ONCE(counter->state) >= PERF_EVENT_STATE_EXIT && counter->pmu->setup_aux;
	mutex_unlock(&counter->mmap_mutex);
	return result;
}

/* Each refusal has the errno of a kernel, or of a PMU, that lacks the feature. */
int mirror_counter_check(struct perf_event *counter, const struct perf_event_attr *attr,
			 struct perfmirror_refusal *refusal)
{
	const struct {
		bool asked;
		int err;
		const char *what;
	} lacking[] = {
		{ has_aux_area(counter) || mirror_attr_traces_branches(attr), -ENOENT,
		  "AUX areas" },
		{ attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT,
		  -ENOENT, "BPF output events" },
		/* The PMU's driver can write a batch of them past the probe. */
		{ attr->precise_ip && !is_software_event(counter), -EOPNOTSUPP, "precise samples" },
		/* Only perf can ask KVM where a guest is. */
		{ attr->exclude_host && attr->sample_period, -EOPNOTSUPP, "samples of KVM guests" },
		{ has_branch_stack(counter), -EOPNOTSUPP, "branch stacks" },
		{ has_unknown_regs(attr), -EOPNOTSUPP, "extended registers" },
		{ mirror_attr_flags(attr) >> NR_KNOWN_FLAGS, -EINVAL,
		  "attr flags after sigtrap, such as deferred call chains" },
		{ attr->sample_type & ~KNOWN_SAMPLE_TYPE || attr->read_format & ~KNOWN_READ_FORMAT,
		  -EINVAL, "sample_type and read_format bits that are newer than Linux 6.3" },
		{ has_newer_fields(attr), -EINVAL, "attr fields after config3" },
	};
	unsigned int i;

	if (!counts_for(counter, attr))
		return mirror_refuse(-EINVAL, refusal, PERFMIRROR_NO_EVENT, "counter_fd",
				     "is not a counter for this attr");
	for (i = 0; i < ARRAY_SIZE(lacking); i++) {
		if (lacking[i].asked)
			return mirror_refuse(lacking[i].err, refusal, 0, "", "%s are not supported",
					     lacking[i].what);
	}
	return 0;
}
