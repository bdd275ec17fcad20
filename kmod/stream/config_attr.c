// SPDX-License-Identifier: GPL-2.0-only
/* Finds the fields of an attr that the module would ignore. */
#include <linux/string.h>

#include "stream/config.h"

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
		{ "pinned", attr->pinned },
		{ "exclusive", attr->exclusive },
		{ "mmap", attr->mmap },
		{ "comm", attr->comm },
		{ "inherit_stat", attr->inherit_stat },
		{ "task", attr->task },
		{ "watermark", attr->watermark },
		{ "precise_ip", attr->precise_ip },
		{ "mmap_data", attr->mmap_data },
		{ "exclude_callchain_kernel", attr->exclude_callchain_kernel },
		{ "exclude_callchain_user", attr->exclude_callchain_user },
		{ "mmap2", attr->mmap2 },
		{ "comm_exec", attr->comm_exec },
		{ "context_switch", attr->context_switch },
		{ "write_backward", attr->write_backward },
		{ "namespaces", attr->namespaces },
		{ "ksymbol", attr->ksymbol },
		{ "bpf_event", attr->bpf_event },
		{ "aux_output", attr->aux_output },
		{ "cgroup", attr->cgroup },
		{ "text_poke", attr->text_poke },
		{ "build_id", attr->build_id },
		{ "remove_on_exec", attr->remove_on_exec },
		{ "sigtrap", attr->sigtrap },
		{ "wakeup_events", attr->wakeup_events },
		{ "bp_type", attr->bp_type },
		{ "config1", attr->config1 },
		{ "config2", attr->config2 },
		{ "branch_sample_type", attr->branch_sample_type },
		{ "sample_regs_user", attr->sample_regs_user },
		{ "sample_stack_user", attr->sample_stack_user },
		{ "sample_regs_intr", attr->sample_regs_intr },
		{ "aux_watermark", attr->aux_watermark },
		{ "sample_max_stack", attr->sample_max_stack },
		{ "aux_sample_size", attr->aux_sample_size },
		{ "sig_data", attr->sig_data },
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
