/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options that record and trace share: what to watch, and which records. */
#ifndef CLI_LIVE_OPTIONS_H
#define CLI_LIVE_OPTIONS_H

#include "events/sampling.h"
#include "options/command.h"

extern struct live_options {
	struct perf_event_attr attr;
	struct perfmirror_stream_opts stream;
	struct id_list processes;
	struct id_list threads;
	struct event_list events;
	struct sampling sampling;
	struct cpu_list cpus;
	struct delay delay;
	__u64 realtime_priority;
	struct name_list prototypes;
	const char *cgroup;
	bool all;
	/* With it, the tool itself is watched too. */
	bool includes_self;
	/* The command to watch, or NULL. With one of the targets above, it only limits the time. */
	char **command;
	unsigned int command_flags;
	/* It is perf, which must finish its file before the stream stops. */
	bool command_takes_signal;
	/* -d: data mappings, and the data address of each sample if there are any. */
	bool data;
	/* The options of these names, which live_options_finish() turns into bits of @attr. */
	bool inherit, no_inherit, data_mmap, no_data_mmap, switch_events, namespaces, all_cgroups,
		text_poke, no_bpf_event, buildid_mmap, no_buffering;
	bool exclude_perf;
	/* An option without an effect here was given, with which perf would take samples. */
	bool implies_samples;
	/* The user has not asked for the kernel's code, so the module may refuse it. */
	bool kernel_code_optional;
} live;

extern const struct cli_option live_option_table[];

void live_options_init(void);
/* Returns 0, or an exit status after a message. */
int live_options_finish(char **command);

/* Whether the targets are running already, as opposed to a command that we start. */
static inline bool has_running_targets(void)
{
	return live.processes.count || live.threads.count || live.all || live.cgroup;
}

#endif /* CLI_LIVE_OPTIONS_H */
