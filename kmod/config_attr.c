// SPDX-License-Identifier: GPL-2.0-only
/* Finds the fields of an attr that the module would ignore. */
#include <linux/string.h>

#include "config.h"

/* Clears the fields that are honoured in a stream's attr and in an event's alike. */
static void clear_common(struct perf_event_attr *attr)
{
	attr->type = 0;
	attr->size = 0;
	attr->config = 0;
	attr->sample_id_all = 0;
	attr->disabled = 0;
	attr->enable_on_exec = 0;
	attr->inherit = 0;
	attr->inherit_thread = 0;
	attr->use_clockid = 0;
	attr->clockid = 0;
	attr->sample_type &= ~MIRROR_SAMPLE_ID_FIELDS;

	/* These only affect samples, and the dummy event has none. */
	attr->sample_period = 0;
	attr->freq = 0;
	attr->exclude_user = 0;
	attr->exclude_kernel = 0;
	attr->exclude_hv = 0;
	attr->exclude_idle = 0;
	attr->exclude_host = 0;
	attr->exclude_guest = 0;
}

/* Most are bit-fields, which a table of offsets cannot describe. */
static const char *first_set_field(const struct perf_event_attr *attr)
{
	const struct {
		const char *name;
		bool set;
	} fields[] = {
#define FIELD(name) { #name, attr->name }
		FIELD(pinned),
		FIELD(exclusive),
		FIELD(mmap),
		FIELD(comm),
		FIELD(inherit_stat),
		FIELD(task),
		FIELD(watermark),
		FIELD(precise_ip),
		FIELD(mmap_data),
		FIELD(exclude_callchain_kernel),
		FIELD(exclude_callchain_user),
		FIELD(mmap2),
		FIELD(comm_exec),
		FIELD(context_switch),
		FIELD(write_backward),
		FIELD(namespaces),
		FIELD(ksymbol),
		FIELD(bpf_event),
		FIELD(aux_output),
		FIELD(cgroup),
		FIELD(text_poke),
		FIELD(build_id),
		FIELD(remove_on_exec),
		FIELD(sigtrap),
		FIELD(wakeup_events),
		FIELD(bp_type),
		FIELD(config1),
		FIELD(config2),
		FIELD(branch_sample_type),
		FIELD(sample_regs_user),
		FIELD(sample_stack_user),
		FIELD(sample_regs_intr),
		FIELD(aux_watermark),
		FIELD(sample_max_stack),
		FIELD(aux_sample_size),
		FIELD(sig_data),
#undef FIELD
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(fields); i++) {
		if (fields[i].set)
			return fields[i].name;
	}
	return NULL;
}

/* The caller has cleared in @rest what only its kind of attr may have. */
int mirror_attr_check_rest(struct perf_event_attr *rest, u32 event,
			   struct perfmirror_refusal *refusal)
{
	const char *field;
	const void *set;

	clear_common(rest);
	set = memchr_inv(rest, 0, sizeof(*rest));
	if (!set)
		return 0;

	if (rest->sample_type)
		return mirror_refuse(-EOPNOTSUPP, refusal, event, "sample_type",
				     "has the bits %#llx, which are not supported",
				     rest->sample_type);
	if (rest->read_format)
		return mirror_refuse(-EOPNOTSUPP, refusal, event, "read_format",
				     "has the bits %#llx, which are not supported",
				     rest->read_format);
	field = first_set_field(rest);
	if (field)
		return mirror_refuse(-EOPNOTSUPP, refusal, event, field, "is not supported");
	return mirror_refuse(-EOPNOTSUPP, refusal, event, "",
			     "the field in byte %td of the attr is not supported",
			     set - (const void *)rest);
}
