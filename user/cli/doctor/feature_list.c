// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Lists the features, and runs their checks. Each of the module's probes has a feature here. */
#include <signal.h>

#include "base/base.h"
#include "doctor/checks.h"
#include "doctor/feature_list.h"

#define EXACT_MAPS PERFMIRROR_F_EXACT_MAPS
#define CGROUP	   PERFMIRROR_FEATURE_TARGET_CGROUP
#define SAMPLES	   PERFMIRROR_FEATURE_SAMPLES

/* clang-format off */
const struct feature features[] = {
	{ "module", .check = check_module },
	{ "perf", .check = check_perf },
	{ "io_uring", .check = check_io_uring },
	{ "mmap", check_mmap, .probes = { "perf_event_mmap" } },
	{ "comm", check_comm, .probes = { "perf_event_comm" } },
	{ "exec", check_exec, { "perf_event_exec" }, .needs = { "comm" } },
	{ "fork", check_fork, .probes = { "perf_event_fork" } },
	{ "exit", check_exit, .probes = { "perf_event_exit_task" } },
	{ "switch_events", check_switch, { "trace_sched_switch" },
	  .bit = PERFMIRROR_FEATURE_SWITCH },
	{ "itrace_start", check_itrace_start, .needs = { "switch_events" },
	  PERFMIRROR_F_ITRACE_START },
	{ "build_id", check_build_id, .needs = { "mmap" }, PERFMIRROR_FEATURE_BUILD_ID },
	{ "overlay_names", check_overlay_names, .needs = { "mmap" } },
	{ "file_id", check_file_id, .needs = { "mmap" }, PERFMIRROR_F_FILE_ID },
	{ "snapshot", check_snapshot, .bit = PERFMIRROR_F_SNAPSHOT },
	{ "heal", check_heal, .needs = { "snapshot", "mmap" }, PERFMIRROR_F_HEAL },
	{ "mm_calls", .check = check_mm_calls },
	{ "unmap", check_unmap, { "unmap_vmas" }, { "snapshot" }, EXACT_MAPS },
	{ "move", check_move, { "move_page_tables" }, { "unmap" }, EXACT_MAPS },
	{ "grow", check_grow, { "vm_stat_account" }, { "snapshot" }, EXACT_MAPS },
	{ "fork_copy", check_fork_copy, { "ldt_dup_context", "uprobe_dup_mmap" },
	  { "snapshot", "fork" }, EXACT_MAPS },
	{ "target_all", check_target_all, .needs = { "comm" }, PERFMIRROR_FEATURE_TARGET_ALL },
	{ "cgroup_leave", check_cgroup_leave, { "trace_cgroup_attach_task" }, .bit = CGROUP },
	{ "cgroup_outside", check_cgroup_outside, { "cgroup_attach_task" }, { "cgroup_leave" },
	  CGROUP },
	{ "cgroup_removal", check_cgroup_removal, { "trace_cgroup_rmdir" }, .bit = CGROUP },
	{ "ksymbol", check_ksymbol, { "perf_event_ksymbol" }, .bit = PERFMIRROR_FEATURE_KSYMBOL },
	{ "bpf_event", check_bpf_event, { "perf_event_bpf_event" },
	  .bit = PERFMIRROR_FEATURE_BPF_EVENT },
	{ "text_poke", check_text_poke, { "perf_event_text_poke" },
	  .bit = PERFMIRROR_FEATURE_TEXT_POKE },
	{ "namespaces", check_namespaces, { "perf_event_namespaces" },
	  .bit = PERFMIRROR_FEATURE_NAMESPACES },
	{ "new_cgroup", check_new_cgroup, { "perf_cgroup_css_online" },
	  .bit = PERFMIRROR_FEATURE_CGROUP },
	{ "exec_args", check_exec_args, { "finalize_exec" }, .bit = PERFMIRROR_F_EXEC_ARGS },
	{ "wall_clock", check_wall_clock, .bit = PERFMIRROR_F_WALL_CLOCK },
	{ "clock_steps", check_clock_steps, { "timerfd_clock_was_set" },
	  .bit = PERFMIRROR_F_WALL_CLOCK },
	{ "samples", check_samples, .bit = SAMPLES },
	{ "call_chains", check_call_chains, .bit = SAMPLES },
	{ "group_reads", check_group_reads, .needs = { "switch_events" }, SAMPLES },
	{ "hardware_events", check_hardware_events, .bit = SAMPLES },
}; /* clang-format on */

const size_t nr_features = ARRAY_SIZE(features);

const struct feature *feature_named(const char *name)
{
	for (size_t i = 0; i < nr_features; i++) {
		if (!strcmp(features[i].name, name))
			return &features[i];
	}
	return NULL;
}

static bool has_needed(const char *name, struct finding *finding)
{
	return feature_finding(feature_named(name))->verdict == WORKS ||
	       conclude(finding, NOT_TRIED, "needs %s", name);
}

static bool is_offered(const struct feature *feature, struct finding *finding)
{
	struct perfmirror_info info = { .size = sizeof(info) };

	if (perfmirror_module_info(&info))
		return conclude_from_library(finding, BROKEN);
	if (!(feature->bit & ~info.features))
		return true;

	conclude(finding, UNAVAILABLE, "the module does not offer it on this kernel");
	if (feature->bit == EXACT_MAPS)
		advise(finding,
		       "see mm_calls; also, ftrace must be able to probe unmap_vmas(), "
		       "move_page_tables(), vm_stat_account(), and ldt_dup_context() "
		       "(CONFIG_MODIFY_LDT_SYSCALL) or uprobe_dup_mmap() (CONFIG_UPROBES)");
	else if (feature->bit == CGROUP)
		advise(finding, "this takes CONFIG_CGROUPS and CONFIG_TRACEPOINTS");
	else if (feature->bit == PERFMIRROR_FEATURE_CGROUP)
		advise(finding, "this takes CONFIG_CGROUP_PERF");
	else if (feature->bit == PERFMIRROR_F_WALL_CLOCK)
		advise(finding, "this takes CONFIG_TIMERFD");
	return false;
}

static bool can_try(const struct feature *feature, struct finding *finding)
{
	if (feature->check == check_module || feature->check == check_perf)
		return true;
	if (!has_needed("module", finding) || !is_offered(feature, finding))
		return false;
	for (size_t i = 0; i < MAX_NEEDS && feature->needs[i]; i++) {
		if (!has_needed(feature->needs[i], finding))
			return false;
	}
	return true;
}

/* A signal waits until the check has cleaned up. */
static void run_check(const struct feature *feature, struct finding *finding)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	feature->check(finding);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (finding->blames_probe && !feature->probes[0]) {
		const struct finding first = *finding;

		blame_module(finding, "%s", first.detail);
	}
}

const struct finding *feature_finding(const struct feature *feature)
{
	static struct finding findings[ARRAY_SIZE(features)];
	static bool known[ARRAY_SIZE(features)];
	const size_t i = feature - features;

	if (!known[i] && can_try(feature, &findings[i]))
		run_check(feature, &findings[i]);
	known[i] = true;
	return &findings[i];
}
