// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The one list of the module's features. */
#include "live/features.h"

/* clang-format off */
#define ATTR(bit) .asked_by = &(struct perf_event_attr){ .bit = 1 }
/* clang-format on */

const struct module_feature perfmirror__features[] = {
	{ PERFMIRROR_FEATURE_BUILD_ID, "build_id", .what = "build ids", ATTR(build_id) },
	{ PERFMIRROR_FEATURE_SWITCH, "switch_events", .what = "context switches",
	  ATTR(context_switch) },
	{ PERFMIRROR_F_ITRACE_START, "itrace_start", .what = "ITRACE_START" },
	{ PERFMIRROR_F_NOTICES, "notices", .what = "notices" },
	{ PERFMIRROR_F_SNAPSHOT, "snapshot", .what = "snapshots" },
	{ PERFMIRROR_F_HEAL, "heal", .what = "healing" },
	{ PERFMIRROR_FEATURE_TARGET_ALL, "target_all", .what = NULL },
	{ PERFMIRROR_FEATURE_TARGET_CGROUP, "target_cgroup", .what = NULL },
	{ PERFMIRROR_F_WALL_CLOCK, "wall_clock", .what = "the wall clock" },
	{ PERFMIRROR_FEATURE_SAMPLES, "samples", .what = "samples" },
	{ PERFMIRROR_F_EXACT_MAPS, "exact_maps", .what = "exact maps" },
	{ PERFMIRROR_FEATURE_PROTOTYPES, "prototypes", .what = "prototypes" },
	{ PERFMIRROR_F_FILE_ID, "file_id", .what = "file ids" },
	{ PERFMIRROR_F_EXEC_ARGS, "exec_args", .what = "the arguments of an exec" },
	{ PERFMIRROR_F_EXIT_STATUS, "exit_status", .what = "exit statuses" },
	{ PERFMIRROR_F_BUILD_ID, "build_id_item", .what = "build ids beside inodes" },
	{ PERFMIRROR_F_CONTAINER, "container", .what = "the container of a mapping" },
	{ PERFMIRROR_F_KERNEL_CODE, "kernel_code", .what = "changes to the kernel's code" },
	{ PERFMIRROR_FEATURE_NAMESPACES, "namespaces", .what = "NAMESPACES", ATTR(namespaces) },
	{ PERFMIRROR_FEATURE_CGROUP, "cgroup", .what = "CGROUP", ATTR(cgroup) },
	{ PERFMIRROR_FEATURE_KSYMBOL, "ksymbol", .what = "KSYMBOL", ATTR(ksymbol) },
	{ PERFMIRROR_FEATURE_BPF_EVENT, "bpf_event", .what = "BPF_EVENT", ATTR(bpf_event) },
	{ PERFMIRROR_FEATURE_TEXT_POKE, "text_poke", .what = "TEXT_POKE", ATTR(text_poke) },
	{ PERFMIRROR_FEATURE_USER_STATE, "user_state",
	  .what = "data addresses and user stacks in samples" },
	{ PERFMIRROR_FEATURE_EVENTS, "events", .what = NULL },
	{ PERFMIRROR_FEATURE_BREAKPOINTS, "breakpoints", .what = NULL },
	{ 0 },
};

static __u64 features_needed(const struct perfmirror_stream_opts *opts)
{
	const __u64 user_state = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	const __u64 attr_flags = *attr_flags_of((struct perf_event_attr *)opts->attr);
	__u64 needed = opts->flags;

	for (size_t i = 0; i < opts->nr_events; i++) {
		needed |= PERFMIRROR_FEATURE_SAMPLES;
		if (opts->events[i]->attr->sample_type & user_state)
			needed |= PERFMIRROR_FEATURE_USER_STATE;
	}
	for (const struct module_feature *feature = perfmirror__features; feature->bit; feature++) {
		if (feature->asked_by && *attr_flags_of(feature->asked_by) & attr_flags)
			needed |= feature->bit;
	}
	return needed | (opts->prototypes ? PERFMIRROR_FEATURE_PROTOTYPES : 0);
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
