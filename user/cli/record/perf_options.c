// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * The options of perf record that perfmirror does not have itself, in Linux 6.1 to 7.3.
 * Their syntax is listed so that their values are not taken for the command.
 */
#include "record/options.h"

/*
 * A negated form is listed only if it does more than take back an earlier option, as
 * where perf's default, its configuration or another option turns the thing on.
 */
const struct cli_option perf_option_table[] = {
	{ "timestamp", 'T', .use = CHANGES_NOTHING },
	{ "sample-cpu", 0, .use = CHANGES_NOTHING },
	{ "sample-identifier", 0, .use = CHANGES_NOTHING },
	{ "buildid", 0, .use = CHANGES_NOTHING },
	{ "buildid-cache", 0, .use = CHANGES_NOTHING },
	{ "no-buildid-mmap", 0, .use = CHANGES_NOTHING },
	{ "no-switch-events", 0, .use = CHANGES_NOTHING },
	{ "num-thread-synthesize", 0, "VALUE", .use = CHANGES_NOTHING },
	{ "proc-map-timeout", 0, "VALUE", .use = CHANGES_NOTHING },
	{ "tail-synthesize", 0, .use = CHANGES_NOTHING },
	{ "affinity", 0, "VALUE", .set = &live.implies_samples, .use = FOR_SAMPLER },
	{ "aio", 0, "[=VALUE]", .set = &live.implies_samples, .use = FOR_SAMPLER },
	{ "branch-any", 'b', .use = NEEDS_PERF },
	{ "branch-filter", 'j', "VALUE", .use = NEEDS_PERF },
	{ "clang-opt", 0, "VALUE", .use = NEEDS_PERF },
	{ "clang-path", 0, "VALUE", .use = NEEDS_PERF },
	{ "code-page-size", 0, .use = NEEDS_PERF },
	{ "control", 0, "VALUE", .use = NEEDS_PERF },
	{ "data-page-size", 0, .use = NEEDS_PERF },
	{ "debuginfod", 0, "[=VALUE]", .use = NEEDS_PERF },
	{ "filter", 0, "VALUE", .use = NEEDS_PERF },
	{ "group", 0, .use = NEEDS_PERF },
	{ "latency", 0, .use = NEEDS_PERF },
	{ "mmap-flush", 0, "VALUE", .set = &live.implies_samples, .use = FOR_SAMPLER },
	{ "no-sample-cpu", 0, .use = NEEDS_PERF },
	{ "no-sample-identifier", 0, .use = NEEDS_PERF },
	{ "no-samples", 'n', .use = NEEDS_PERF },
	{ "off-cpu", 0, .use = NEEDS_PERF },
	{ "off-cpu-thresh", 0, "VALUE", .use = NEEDS_PERF },
	{ "per-thread", 0, .use = NEEDS_PERF },
	{ "pfm-events", 0, "VALUE", .use = NEEDS_PERF },
	{ "phys-data", 0, .use = NEEDS_PERF },
	{ "running-time", 0, .use = NEEDS_PERF },
	{ "sample-mem-info", 0, .use = NEEDS_PERF },
	{ "stat", 's', .use = NEEDS_PERF },
	{ "strict-freq", 0, .use = NEEDS_PERF },
	{ "synth", 0, "VALUE", .use = NEEDS_PERF },
	{ "threads", 0, "[=VALUE]", .use = NEEDS_PERF },
	{ "timestamp-boundary", 0, .use = NEEDS_PERF },
	{ "transaction", 0, .use = NEEDS_PERF },
	{ "uid", 'u', "VALUE", .use = NEEDS_PERF },
	{ "verbose", 'v', .use = NEEDS_PERF },
	{ "vmlinux", 0, "VALUE", .use = NEEDS_PERF },
	{ "weight", 'W', .use = NEEDS_PERF },
	{ "aux-sample", 0, "[=VALUE]", .use = NEEDS_PERF_ALONE },
	{ "kcore", 0, .use = NEEDS_PERF_ALONE },
	{ "snapshot", 'S', "[=VALUE]", .use = NEEDS_PERF_ALONE },
	{ "dry-run", 0, .use = RECORDS_NOTHING },
	{ "setup-filter", 0, "VALUE", .use = RECORDS_NOTHING },
	{ "no-clockid", 0, .refusal = "times on perf's own clock cannot be merged" },
	{ "no-timestamp", 0, .refusal = "records are ordered and merged by their times" },
	{ "switch-output-event", 0, "VALUE",
	  .refusal = "send SIGUSR2 with --switch-output instead" },
	{ "timestamp-filename", 0, .refusal = "--switch-output gives such a name" },
	{ 0 },
};
