// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Lists them with their syntax, so that their values are not taken for the command. */
#include <string.h>

#include "record/perf_options.h"

/*
 * A negated form is listed only if it does more than take back an earlier option, as
 * where perf's default, its configuration or another option turns the thing on.
 */
const struct perf_option perf_options[] = {
	{ "timestamp", 'T', no_argument, CHANGES_NOTHING, NULL },
	{ "sample-cpu", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "sample-identifier", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "buildid", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "buildid-cache", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "no-buildid-mmap", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "no-switch-events", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "num-thread-synthesize", 0, required_argument, CHANGES_NOTHING, NULL },
	{ "proc-map-timeout", 0, required_argument, CHANGES_NOTHING, NULL },
	{ "tail-synthesize", 0, no_argument, CHANGES_NOTHING, NULL },
	{ "affinity", 0, required_argument, NEEDS_PERF, NULL },
	{ "aio", 0, optional_argument, NEEDS_PERF, NULL },
	{ "all-kernel", 0, no_argument, NEEDS_PERF, NULL },
	{ "all-user", 0, no_argument, NEEDS_PERF, NULL },
	{ "branch-any", 'b', no_argument, NEEDS_PERF, NULL },
	{ "branch-filter", 'j', required_argument, NEEDS_PERF, NULL },
	{ "clang-opt", 0, required_argument, NEEDS_PERF, NULL },
	{ "clang-path", 0, required_argument, NEEDS_PERF, NULL },
	{ "code-page-size", 0, no_argument, NEEDS_PERF, NULL },
	{ "control", 0, required_argument, NEEDS_PERF, NULL },
	{ "cpu", 'C', required_argument, NEEDS_PERF, NULL },
	{ "data-page-size", 0, no_argument, NEEDS_PERF, NULL },
	{ "debuginfod", 0, optional_argument, NEEDS_PERF, NULL },
	{ "delay", 'D', required_argument, NEEDS_PERF, NULL },
	{ "exclude-perf", 0, no_argument, NEEDS_PERF, NULL },
	{ "filter", 0, required_argument, NEEDS_PERF, NULL },
	{ "group", 0, no_argument, NEEDS_PERF, NULL },
	{ "intr-regs", 'I', optional_argument, NEEDS_PERF, NULL },
	{ "kernel-callchains", 0, no_argument, NEEDS_PERF, NULL },
	{ "latency", 0, no_argument, NEEDS_PERF, NULL },
	{ "mmap-flush", 0, required_argument, NEEDS_PERF, NULL },
	{ "no-buffering", 0, no_argument, NEEDS_PERF, NULL },
	{ "no-period", 0, no_argument, NEEDS_PERF, NULL },
	{ "no-sample-cpu", 0, no_argument, NEEDS_PERF, NULL },
	{ "no-sample-identifier", 0, no_argument, NEEDS_PERF, NULL },
	{ "no-samples", 'n', no_argument, NEEDS_PERF, NULL },
	{ "off-cpu", 0, no_argument, NEEDS_PERF, NULL },
	{ "off-cpu-thresh", 0, required_argument, NEEDS_PERF, NULL },
	{ "per-thread", 0, no_argument, NEEDS_PERF, NULL },
	{ "period", 'P', no_argument, NEEDS_PERF, NULL },
	{ "pfm-events", 0, required_argument, NEEDS_PERF, NULL },
	{ "phys-data", 0, no_argument, NEEDS_PERF, NULL },
	{ "raw-samples", 'R', no_argument, NEEDS_PERF, NULL },
	{ "realtime", 'r', required_argument, NEEDS_PERF, NULL },
	{ "running-time", 0, no_argument, NEEDS_PERF, NULL },
	{ "sample-mem-info", 0, no_argument, NEEDS_PERF, NULL },
	{ "stat", 's', no_argument, NEEDS_PERF, NULL },
	{ "strict-freq", 0, no_argument, NEEDS_PERF, NULL },
	{ "synth", 0, required_argument, NEEDS_PERF, NULL },
	{ "threads", 0, optional_argument, NEEDS_PERF, NULL },
	{ "timestamp-boundary", 0, no_argument, NEEDS_PERF, NULL },
	{ "transaction", 0, no_argument, NEEDS_PERF, NULL },
	{ "uid", 'u', required_argument, NEEDS_PERF, NULL },
	{ "user-callchains", 0, no_argument, NEEDS_PERF, NULL },
	{ "user-regs", 0, optional_argument, NEEDS_PERF, NULL },
	{ "verbose", 'v', no_argument, NEEDS_PERF, NULL },
	{ "vmlinux", 0, required_argument, NEEDS_PERF, NULL },
	{ "weight", 'W', no_argument, NEEDS_PERF, NULL },
	{ "aux-sample", 0, optional_argument, NEEDS_PERF_ALONE, NULL },
	{ "kcore", 0, no_argument, NEEDS_PERF_ALONE, NULL },
	{ "snapshot", 'S', optional_argument, NEEDS_PERF_ALONE, NULL },
	{ "dry-run", 0, no_argument, RECORDS_NOTHING, NULL },
	{ "setup-filter", 0, required_argument, RECORDS_NOTHING, NULL },
	{ "no-clockid", 0, no_argument, REFUSED, "times on perf's own clock cannot be merged" },
	{ "no-timestamp", 0, no_argument, REFUSED,
	  "records are ordered and merged by their times" },
	{ "switch-output-event", 0, required_argument, REFUSED,
	  "send SIGUSR2 with --switch-output instead" },
	{ "timestamp-filename", 0, no_argument, REFUSED, "--switch-output gives such a name" },
	{ 0 },
};
_Static_assert(ARRAY_SIZE(perf_options) <= PERF_OPTIONS_LIMIT, "the limit is too low");

static int value_of(const struct perf_option *entry)
{
	return entry->letter ?: OPT_PERF_FIRST + (int)(entry - perf_options);
}

const struct perf_option *find_perf_option(int option)
{
	for (const struct perf_option *entry = perf_options; entry->name; entry++) {
		if (value_of(entry) == option)
			return entry;
	}
	return NULL;
}

void add_perf_options(struct option *long_options, char *letters)
{
	while (long_options->name)
		long_options++;
	letters += strlen(letters);
	for (const struct perf_option *entry = perf_options; entry->name; entry++) {
		*long_options++ = (struct option){ entry->name, entry->has_arg, NULL,
						   value_of(entry) };
		if (!entry->letter)
			continue;
		*letters++ = entry->letter;
		/* One colon says that it needs a value, and two that it may have one. */
		letters = mempcpy(letters, "::", entry->has_arg);
	}
}
