/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options that record and trace share: what to watch, and which records. */
#ifndef CLI_LIVE_OPTIONS_H
#define CLI_LIVE_OPTIONS_H

#include "common/cli.h"
#include "options/event_list.h"
#include "options/parse.h"

struct live_options {
	struct perf_event_attr attr;
	struct perfmirror_stream_opts stream;
	struct id_list processes;
	struct id_list threads;
	struct event_list events;
	struct sampling sampling;
	struct name_list prototypes;
	const char *cgroup;
	bool all;
	/* The command to watch, or NULL. With one of the targets above, it only limits the time. */
	char **command;
	unsigned int command_flags;
	/* It is perf, which must finish its file before the stream stops. */
	bool command_takes_signal;
	bool inherit_given;
	bool no_bpf_event;
	/* -d: data mappings, and the data address of each sample if there are any. */
	bool data;
	bool no_data_mmap;
	/* The user has not asked for the kernel's code, so the module may refuse it. */
	bool kernel_code_optional;
	bool quiet;
};

enum live_option {
	OPT_BUILDID_MMAP = 256,
	OPT_ALL_CGROUPS,
	OPT_BUILD_IDS,
	OPT_CALL_GRAPH,
	OPT_DATA_MMAP,
	OPT_EXACT_MAPS,
	OPT_EXEC_ARGS,
	OPT_INHERIT,
	OPT_IO,
	OPT_KERNEL_CODE,
	OPT_NAMESPACES,
	OPT_NO_BPF_EVENT,
	OPT_NO_DATA_MMAP,
	OPT_NO_HEAL,
	OPT_NO_ITRACE_START,
	OPT_NO_NOTICES,
	OPT_NO_WALL_CLOCK,
	OPT_PROTO,
	OPT_SAMPLE_ADDR,
	OPT_SWITCH_EVENTS,
	OPT_TEXT_POKE,
	/* A subcommand numbers its own from here. */
	OPT_LIVE_END,
};

#define LIVE_LETTERS "aG:p:t:de:F:c:gik:m:q"

/* clang-format off */
#define LIVE_OPTIONS							\
	{ "all-cpus", no_argument, NULL, 'a' },				\
	{ "cgroup", required_argument, NULL, 'G' },			\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "tid", required_argument, NULL, 't' },			\
	{ "data", no_argument, NULL, 'd' },				\
	{ "event", required_argument, NULL, 'e' },			\
	{ "freq", required_argument, NULL, 'F' },			\
	{ "count", required_argument, NULL, 'c' },			\
	{ "no-inherit", no_argument, NULL, 'i' },			\
	{ "clockid", required_argument, NULL, 'k' },			\
	{ "mmap-pages", required_argument, NULL, 'm' },			\
	{ "quiet", no_argument, NULL, 'q' },				\
	{ "all-cgroups", no_argument, NULL, OPT_ALL_CGROUPS },		\
	{ "build-ids", no_argument, NULL, OPT_BUILD_IDS },		\
	{ "buildid-mmap", no_argument, NULL, OPT_BUILDID_MMAP },	\
	{ "call-graph", required_argument, NULL, OPT_CALL_GRAPH },	\
	{ "data-mmap", no_argument, NULL, OPT_DATA_MMAP },		\
	{ "exact-maps", no_argument, NULL, OPT_EXACT_MAPS },		\
	{ "exec-args", no_argument, NULL, OPT_EXEC_ARGS },		\
	{ "inherit", no_argument, NULL, OPT_INHERIT },			\
	{ "io", required_argument, NULL, OPT_IO },			\
	{ "kernel-code", no_argument, NULL, OPT_KERNEL_CODE },		\
	{ "namespaces", no_argument, NULL, OPT_NAMESPACES },		\
	{ "no-bpf-event", no_argument, NULL, OPT_NO_BPF_EVENT },	\
	{ "no-data-mmap", no_argument, NULL, OPT_NO_DATA_MMAP },	\
	{ "no-heal", no_argument, NULL, OPT_NO_HEAL },			\
	{ "no-itrace-start", no_argument, NULL, OPT_NO_ITRACE_START },	\
	{ "no-notices", no_argument, NULL, OPT_NO_NOTICES },		\
	{ "no-wall-clock", no_argument, NULL, OPT_NO_WALL_CLOCK },	\
	{ "proto", required_argument, NULL, OPT_PROTO },		\
	{ "sample-addr", no_argument, NULL, OPT_SAMPLE_ADDR },		\
	{ "text-poke", no_argument, NULL, OPT_TEXT_POKE },		\
	{ "switch-events", no_argument, NULL, OPT_SWITCH_EVENTS }

#define LIVE_HELP									\
	"What to watch, instead of CMD, which then only limits the time:\n"		\
	"  -p, --pid PID[,PID]     these processes, with all their threads\n"		\
	"  -t, --tid TID[,TID]     these threads\n"					\
	"  -a, --all-cpus          every task\n"					\
	"  -G, --cgroup CGROUP     a cgroup v2 and its descendants\n"			\
	"  -i, --no-inherit        not new threads and children (the default with -t)\n" \
	"      --inherit           new threads and children, also with -t\n"		\
	"\n"										\
	"Which records:\n"								\
	"  -d, --data              --data-mmap, and in any samples the data address\n"	\
	"      --data-mmap         also mappings that are not executable\n"		\
	"      --no-data-mmap      not those, even if another option implies them\n"	\
	"      --exact-maps        also those, unmaps and remaps, for 'perfmirror maps'\n" \
	"      --proto NAME[,NAME] also these record types of other modules\n"		\
	"      --switch-events     also context switches\n"				\
	"      --exec-args         also each exec's arguments, and each process's status,\n" \
	"                          CPU time and peak memory, for 'perfmirror tree'\n"	\
	"      --namespaces        also each task's namespaces\n"			\
	"      --all-cgroups       also the cgroups' paths, and each sample's cgroup\n"	\
	"      --kernel-code       also BPF programs and modules that come and go; the\n" \
	"                          default if the kernel is sampled\n"			\
	"      --text-poke         also each change to the kernel's code\n"		\
	"      --no-bpf-event      no BPF_EVENT, and no --kernel-code by default\n"	\
	"      --build-ids         build ids beside inodes in MMAP2\n"			\
	"      --buildid-mmap      build ids instead of inodes in MMAP2\n"		\
	"      --no-itrace-start   no ITRACE_START\n"					\
	"      --no-notices        no MISSED_TASK, UNWATCHED and SNAPSHOT_* records\n"	\
	"      --no-heal           no snapshot after records were lost\n"		\
	"      --no-wall-clock     no WALL_CLOCK\n"					\
	"  -k, --clockid CLOCK     monotonic (default), monotonic_raw, boottime,\n"	\
	"                          realtime or tai\n"					\
	"\n"										\
	"Samples:\n"									\
	"  -e, --event EVENT[,EVENT]\n"							\
	"                          cpu-clock, page-faults, cycles and so on; with :u or\n" \
	"                          :k, in user or kernel mode only; '{A,B}:S' reads B\n" \
	"                          in each sample of A\n"					\
	"  -F, --freq HZ           samples per second, or max; default 4000\n"	\
	"  -c, --count PERIOD      one sample per PERIOD counts (ns for a clock)\n"	\
	"  -g                      with call chains, by frame pointers\n"		\
	"      --call-graph MODE   fp[,DEPTH] as -g, or dwarf[,BYTES] for programs without\n" \
	"                          frame pointers: registers and 8192 bytes of stack\n"	\
	"      --sample-addr       with the data address, as of a page fault; implies\n" \
	"                          --data-mmap\n"						\
	"\n"										\
	"Other:\n"									\
	"  -m, --mmap-pages SIZE   ring per CPU: pages (8) or size (4M); default 512K\n" \
	"      --io HOW            auto (default), multishot, rearm or poll\n"		\
	"  -q, --quiet             print nothing but errors on standard error\n"	\
	"  -h, --help              show this help\n"
/* clang-format on */

/* Those that return an int return 0, or an exit status after a message. */
void live_options_init(struct live_options *options);
int live_options_take(struct live_options *options, int option, const char *value);
int live_options_finish(struct live_options *options, char **operands);
void live_options_free(struct live_options *options);

/* Whether the targets are running already, as opposed to a command that we start. */
static inline bool has_running_targets(const struct live_options *options)
{
	return options->processes.count || options->threads.count || options->all ||
	       options->cgroup;
}

#endif /* CLI_LIVE_OPTIONS_H */
