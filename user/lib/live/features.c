// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The one list of the module's features. */
#include "live/features.h"

const struct module_feature perfmirror__features[] = {
	{ PERFMIRROR_FEATURE_BUILD_ID, "build_id", "build ids" },
	{ PERFMIRROR_FEATURE_SWITCH, "switch_events", "context switches" },
	{ PERFMIRROR_F_ITRACE_START, "itrace_start", "ITRACE_START" },
	{ PERFMIRROR_F_NOTICES, "notices", "notices" },
	{ PERFMIRROR_F_SNAPSHOT, "snapshot", "snapshots" },
	{ PERFMIRROR_F_HEAL, "heal", "healing" },
	{ PERFMIRROR_FEATURE_TARGET_ALL, "target_all", NULL },
	{ PERFMIRROR_FEATURE_TARGET_CGROUP, "target_cgroup", NULL },
	{ PERFMIRROR_F_WALL_CLOCK, "wall_clock", "the wall clock" },
	{ PERFMIRROR_FEATURE_SAMPLES, "samples", "samples" },
	{ PERFMIRROR_F_EXACT_MAPS, "exact_maps", "exact maps" },
	{ PERFMIRROR_FEATURE_PROTOTYPES, "prototypes", "prototypes" },
	{ PERFMIRROR_F_FILE_ID, "file_id", "file ids" },
	{ PERFMIRROR_F_EXEC_ARGS, "exec_args", "the arguments of an exec" },
	{ PERFMIRROR_F_EXIT_STATUS, "exit_status", "exit statuses" },
	{ PERFMIRROR_F_BUILD_ID, "build_id_item", "build ids beside inodes" },
	{ PERFMIRROR_F_CONTAINER, "container", "the container of a mapping" },
	{ PERFMIRROR_F_KERNEL_CODE, "kernel_code", "changes to the kernel's code" },
	{ PERFMIRROR_FEATURE_NAMESPACES, "namespaces", "NAMESPACES" },
	{ PERFMIRROR_FEATURE_CGROUP, "cgroup", "CGROUP" },
	{ PERFMIRROR_FEATURE_KSYMBOL, "ksymbol", "KSYMBOL" },
	{ PERFMIRROR_FEATURE_BPF_EVENT, "bpf_event", "BPF_EVENT" },
	{ PERFMIRROR_FEATURE_TEXT_POKE, "text_poke", "TEXT_POKE" },
	{ PERFMIRROR_FEATURE_USER_STATE, "user_state",
	  "data addresses and user stacks in samples" },
	{ 0 },
};

static __u64 features_needed(const struct perfmirror_stream_opts *opts)
{
	const __u64 user_state = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	const struct perf_event_attr *attr = opts->attr;
	__u64 needed = opts->flags;

	for (size_t i = 0; i < opts->nr_events; i++) {
		needed |= PERFMIRROR_FEATURE_SAMPLES;
		if (opts->events[i]->attr->sample_type & user_state)
			needed |= PERFMIRROR_FEATURE_USER_STATE;
	}
	needed |= opts->prototypes ? PERFMIRROR_FEATURE_PROTOTYPES : 0;
	needed |= attr->build_id ? PERFMIRROR_FEATURE_BUILD_ID : 0;
	needed |= attr->context_switch ? PERFMIRROR_FEATURE_SWITCH : 0;
	needed |= attr->namespaces ? PERFMIRROR_FEATURE_NAMESPACES : 0;
	needed |= attr->cgroup ? PERFMIRROR_FEATURE_CGROUP : 0;
	needed |= attr->ksymbol ? PERFMIRROR_FEATURE_KSYMBOL : 0;
	needed |= attr->bpf_event ? PERFMIRROR_FEATURE_BPF_EVENT : 0;
	needed |= attr->text_poke ? PERFMIRROR_FEATURE_TEXT_POKE : 0;
	return needed;
}

int perfmirror__check_support(const struct perfmirror_info *info,
			      const struct perfmirror_stream_opts *opts)
{
	const __u64 missing = features_needed(opts) & ~info->features;
	const struct module_feature *feature = perfmirror__features;

	if (!missing)
		return 0;
	while (feature->bit && !(feature->bit & missing))
		feature++;
	return fail_with(EOPNOTSUPP,
			 "the loaded module does not support %s; "
			 "do without, or load one that is built for this kernel",
			 feature->what ?: "one of the stream's flags");
}
