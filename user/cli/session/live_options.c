// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Turns the options of record and trace into a stream's settings. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "events/event_list.h"
#include "events/event_terms.h"
#include "options/ring_size.h"
#include "options/scan.h"
#include "session/live_options.h"

struct live_options live;

void live_options_init(void)
{
	perfmirror_attr_init(&live.attr, sizeof(live.attr));
	live.stream = (struct perfmirror_stream_opts){
		.size = sizeof(live.stream),
		.attr = &live.attr,
		.flags = PERFMIRROR_F_ITRACE_START | PERFMIRROR_F_NOTICES | PERFMIRROR_F_HEAL |
			 PERFMIRROR_F_WALL_CLOCK | PERFMIRROR_F_FILE_ID,
	};
}

static int take_cgroup(const char *value)
{
	if (live.cgroup)
		return usage_error("-G takes one cgroup; name a common ancestor");
	live.cgroup = value;
	return 0;
}

static int take_clock(const char *value)
{
	return check_value("-k", value, parse_clock(value, &live.attr.clockid));
}

static int take_events(const char *value)
{
	return check_value("-e", value, event_list_parse(&live.events, value));
}

static int take_frequency(const char *value)
{
	struct sampling *sampling = &live.sampling;
	const char *problem;

	/* The library lowers it to the kernel's limit. */
	sampling->wants_highest_frequency = is_word(value, "max");
	if (sampling->wants_highest_frequency) {
		sampling->frequency = PERFMIRROR_MAX_SAMPLE_FREQ;
		return 0;
	}
	problem = parse_count(value, UINT64_MAX, &sampling->frequency);
	if (!problem && sampling->frequency > PERFMIRROR_MAX_SAMPLE_FREQ)
		return usage_error("bad value '%s' for -F: the limit is %d samples a second", value,
				   PERFMIRROR_MAX_SAMPLE_FREQ);
	return check_value("-F", value, problem);
}

static int take_call_graph(const char *value)
{
	return check_value("--call-graph", value,
			   parse_call_graph(value, &live.sampling.call_graph));
}

static int take_cpus(const char *value)
{
	return check_value("-C", value, parse_cpus(value, &live.cpus));
}

static int take_delay(const char *value)
{
	return check_value("-D", value, parse_delay(value, &live.delay));
}

static int take_priority(const char *value)
{
	live.realtime_priority = 0;
	if (is_word(value, "0"))
		return 0;
	return check_value("-r", value, parse_count(value, 99, &live.realtime_priority));
}

static int take_io(const char *value)
{
	int io = 0;
	const char *problem = parse_io(value, &io);

	live.stream.io = io;
	return check_value("--io", value, problem);
}

#define SETS(bits)   .flags = &live.stream.flags, .sets = (bits)
#define CLEARS(bits) .flags = &live.stream.flags, .clears = (bits)

const struct cli_option live_option_table[] = {
	{ .heading = "\nWhat to watch, instead of CMD, which then only limits the time:" },
	{ "pid", 'p', "PID[,PID]", "these processes, with all their threads",
	  .ids = &live.processes },
	{ "tid", 't', "TID[,TID]", "these threads", .ids = &live.threads },
	{ "all-cpus", 'a', .help = "every task", .set = &live.all, .use = FOR_BOTH },
	{ "cgroup", 'G', "CGROUP", "a cgroup v2 and its descendants", .take = take_cgroup,
	  .use = FOR_SAMPLER },
	{ "no-inherit", 'i', .help = "not new threads and children (the default with -t)",
	  .set = &live.no_inherit, .use = FOR_BOTH },
	{ "inherit", .help = "new threads and children, also with -t", .set = &live.inherit,
	  .clear = &live.no_inherit, .use = FOR_BOTH },

	{ .heading = "\nWhich records:" },
	{ "data", 'd', .help = "--data-mmap, and in any samples the data address",
	  .set = &live.data, .use = FOR_BOTH },
	{ "data-mmap", .help = "also mappings that are not executable", .set = &live.data_mmap,
	  .clear = &live.no_data_mmap },
	{ "no-data-mmap", .help = "not those, even if another option implies them",
	  .set = &live.no_data_mmap },
	{ "exact-maps", .help = "also those, unmaps and remaps, for 'perfmirror maps'",
	  .set = &live.data_mmap, SETS(PERFMIRROR_F_EXACT_MAPS) },
	{ "proto", 0, "NAME[,NAME]",
	  "turn these prototypes on, or set what they claim in the\n"
	  "attr, as NAME or NAME=VALUE",
	  .names = &live.prototypes },
	{ "switch-events", .help = "also context switches", .set = &live.switch_events,
	  .use = FOR_BOTH },
	{ "exec-args",
	  .help = "also each exec's arguments, and each process's status,\n"
		  "CPU time and peak memory, for 'perfmirror tree'",
	  SETS(PERFMIRROR_F_EXEC_ARGS | PERFMIRROR_F_EXIT_STATUS) },
	{ "namespaces", .help = "also each task's namespaces", .set = &live.namespaces,
	  SETS(PERFMIRROR_F_CONTAINER), .use = FOR_BOTH },
	/* The snapshot lists the cgroups that exist. */
	{ "all-cgroups", .help = "also the cgroups' paths, and each sample's cgroup",
	  .set = &live.all_cgroups, SETS(PERFMIRROR_F_CONTAINER | PERFMIRROR_F_SNAPSHOT),
	  .use = FOR_BOTH },
	{ "kernel-code",
	  .help = "also BPF programs and modules that come and go; the\n"
		  "default if the kernel is sampled",
	  SETS(PERFMIRROR_F_KERNEL_CODE) },
	{ "text-poke", .help = "also each change to the kernel's code", .set = &live.text_poke,
	  SETS(PERFMIRROR_F_KERNEL_CODE) },
	{ "no-bpf-event", .help = "no BPF_EVENT, and no --kernel-code by default",
	  .set = &live.no_bpf_event, .use = FOR_BOTH },
	{ "build-ids", .help = "build ids beside inodes in MMAP2", SETS(PERFMIRROR_F_BUILD_ID) },
	{ "buildid-mmap", .help = "build ids instead of inodes in MMAP2", .set = &live.buildid_mmap,
	  .use = FOR_BOTH },
	{ "no-itrace-start", .help = "no ITRACE_START", CLEARS(PERFMIRROR_F_ITRACE_START) },
	{ "no-notices", .help = "no MISSED_TASK, UNWATCHED and SNAPSHOT_* records",
	  CLEARS(PERFMIRROR_F_NOTICES) },
	{ "no-heal", .help = "no snapshot after records were lost", CLEARS(PERFMIRROR_F_HEAL) },
	{ "no-wall-clock", .help = "no WALL_CLOCK", CLEARS(PERFMIRROR_F_WALL_CLOCK) },
	{ "clockid", 'k', "CLOCK", "monotonic (default), monotonic_raw, boottime,\nrealtime or tai",
	  .take = take_clock },

	{ .heading = "\nSamples:" },
	{ "event", 'e', "EVENT[,EVENT]",
	  "cpu-clock, cycles, sched:sched_switch, 'sched:*',\n"
	  "mem:0x1000:w, r3c, cpu/event=0x3c/ and so on; with :u\n"
	  "or :k, in user or kernel mode only; '{A,B}:S' reads B\n"
	  "in each sample of A",
	  .take = take_events, .use = FOR_SAMPLER },
	{ "freq", 'F', "HZ", "samples per second, or max; default 4000", .take = take_frequency,
	  .use = FOR_SAMPLER },
	{ "count", 'c', "PERIOD", "one sample per PERIOD counts (ns for a clock)",
	  .number = &live.sampling.period, .limit = INT64_MAX, .use = FOR_SAMPLER },
	{ NULL, 'g', .help = "with call chains, by frame pointers",
	  .set = &live.sampling.call_graph.is_on, .use = FOR_SAMPLER },
	{ "call-graph", 0, "MODE",
	  "fp[,DEPTH] as -g, or dwarf[,BYTES] for programs without\n"
	  "frame pointers: registers and 8192 bytes of stack",
	  .take = take_call_graph, .use = FOR_SAMPLER },
	{ "sample-addr", .help = "with the data address, as of a page fault; implies\n--data-mmap",
	  .set = &live.sampling.addresses },
	{ "user-regs", 0, "[=REG,...]", "with all or some of the user registers",
	  .number = &live.sampling.user_registers, .parse = parse_registers, .use = FOR_SAMPLER },
	{ "intr-regs", 'I', "[=REG,...]", "the same for the registers at the sample",
	  .number = &live.sampling.interrupted_registers, .parse = parse_registers,
	  .use = FOR_SAMPLER },
	{ "cpu", 'C', "CPU[,CPU-CPU]", "of every task, but only on these CPUs", .take = take_cpus,
	  .use = FOR_SAMPLER },
	{ "delay", 'D', "MS",
	  "only after so many milliseconds, or in ranges of them\nsuch as 10-20,30-40",
	  .take = take_delay, .use = FOR_SAMPLER },
	{ "exclude-perf", .help = "with tracepoints too, -a leaves the tool itself out",
	  .set = &live.exclude_perf, .use = FOR_SAMPLER },
	{ "raw-samples", 'R', .help = "with raw data, as tracepoints always have",
	  .set = &live.sampling.raw_samples, .use = FOR_SAMPLER },
	{ "period", 'P', .help = "with the period, also after -c",
	  .set = &live.sampling.with_period, .use = FOR_SAMPLER },
	{ "no-period", .help = "without the period", .set = &live.sampling.no_period,
	  .use = FOR_SAMPLER },
	{ "all-user", .help = "each event in user mode only", .set = &live.sampling.all_user,
	  .use = FOR_SAMPLER },
	{ "all-kernel", .help = "each event in kernel mode only", .set = &live.sampling.all_kernel,
	  .use = FOR_SAMPLER },
	{ "user-callchains", .help = "call chains without the kernel's frames",
	  .set = &live.sampling.user_callchains, .use = FOR_SAMPLER },
	{ "kernel-callchains", .help = "call chains without the user's frames",
	  .set = &live.sampling.kernel_callchains, .use = FOR_SAMPLER },
	{ "no-buffering", .help = "read each record at once", .set = &live.no_buffering,
	  .use = FOR_SAMPLER },
	{ "realtime", 'r', "PRIORITY", "read under SCHED_FIFO", .take = take_priority,
	  .use = FOR_SAMPLER },

	{ .heading = "\nOther:" },
	{ "mmap-pages", 'm', "SIZE", "ring per CPU: pages (8) or size (4M); default 512K",
	  .number = &live.stream.ring_size, .parse = parse_mmap_pages },
	{ "io", 0, "HOW", "auto (default), multishot, rearm or poll", .take = take_io },
	{ "quiet", 'q', .help = "print nothing but errors on standard error", .set = &quiet,
	  .use = FOR_BOTH },
	{ 0 },
};

static bool has_own_pid(const struct id_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->ids[i] == getpid())
			return true;
	}
	return false;
}

/* Samples in the kernel can fall in code that is loaded during the recording. */
static void finish_kernel_code(void)
{
	bool samples_kernel = false;

	for (size_t i = 0; i < live.events.count; i++)
		samples_kernel |= !live.events.items[i].attr.exclude_kernel;
	live.kernel_code_optional = !(live.stream.flags & PERFMIRROR_F_KERNEL_CODE);
	if (live.kernel_code_optional && (!samples_kernel || live.no_bpf_event))
		return;
	live.stream.flags |= PERFMIRROR_F_KERNEL_CODE;
	live.attr.ksymbol = 1;
	live.attr.bpf_event = !live.no_bpf_event;
}

static bool has_samples(void)
{
	const struct sampling *sampling = &live.sampling;

	return live.events.count || sampling->frequency || sampling->period ||
	       sampling->call_graph.is_on || sampling->addresses || sampling->user_registers ||
	       sampling->interrupted_registers || sampling->raw_samples || sampling->with_period ||
	       sampling->all_user || sampling->all_kernel || live.cpus.is_given ||
	       live.delay.count || sampling->no_period || sampling->user_callchains ||
	       sampling->kernel_callchains || live.no_buffering || live.realtime_priority ||
	       live.implies_samples;
}

static int finish_events(void)
{
	static const struct perfmirror_event *events[PERFMIRROR_MAX_EVENTS];
	struct sampling *sampling = &live.sampling;
	bool has_stacks = false;

	if (sampling->frequency && sampling->period)
		return usage_error("-F and -c cannot be combined; choose one");
	if (sampling->all_user && sampling->all_kernel)
		return usage_error("--all-user and --all-kernel cannot be combined; choose one");
	if (!live.events.count && has_samples() && take_events("cpu-clock"))
		return EXIT_USAGE;
	if (live.data && live.events.count) {
		sampling->addresses = true;
		sampling->data_sources = true;
	}
	for (size_t i = 0; i < live.events.count; i++) {
		finish_event(&live.events.items[i], sampling, &live.attr);
		events[i] = &live.events.items[i].event;
		has_stacks |= events[i]->attr->sample_stack_user;
	}
	live.stream.events = events;
	live.stream.nr_events = live.events.count;

	/* As in perf. An unwinder needs the mapping of each file's start. */
	if (live.data_mmap || live.data || sampling->addresses || has_stacks)
		live.attr.mmap_data = !live.no_data_mmap;
	if (!live.stream.ring_size)
		live.stream.ring_size = default_ring_size(has_stacks);
	finish_kernel_code();
	return 0;
}

/* As in perf, -C stands for -a, and tasks count for more. */
static void finish_cpus(bool tasks)
{
	if (tasks) {
		inform("warning: -C has no effect with -p or -t");
		return;
	}
	live.all = true;
	live.stream.cpus = live.cpus.words;
	live.stream.cpus_size = sizeof(live.cpus.words);
}

int live_options_finish(char **command)
{
	const bool tasks = live.processes.count || live.threads.count;

	live.command = command[0] ? command : NULL;
	if (live.cpus.is_given)
		finish_cpus(tasks);
	/* As in perf. */
	if (!live.command && !has_running_targets())
		live.all = has_samples();
	if (!live.command && !has_running_targets())
		return usage_error(
			"nothing to watch: give a command after --, or -p, -t, -a or -G");
	if (tasks && (live.all || live.cgroup))
		return usage_error("-p and -t cannot be combined with -a or -G");
	if (live.no_data_mmap && live.stream.flags & PERFMIRROR_F_EXACT_MAPS)
		return usage_error("--exact-maps cannot be combined with --no-data-mmap");
	if (has_own_pid(&live.processes) || has_own_pid(&live.threads))
		return usage_error("%d is perfmirror itself; name another process", getpid());

	live.attr.inherit = !live.no_inherit && (live.inherit || !live.threads.count);
	live.attr.wakeup_watermark = live.no_buffering;
	live.attr.context_switch = live.switch_events;
	live.attr.namespaces = live.namespaces;
	live.attr.cgroup = live.all_cgroups;
	live.attr.text_poke = live.text_poke;
	live.attr.build_id = live.buildid_mmap;
	if (has_running_targets())
		live.stream.flags |= PERFMIRROR_F_SNAPSHOT;
	else
		live.attr.enable_on_exec = 1;
	live.stream.prototypes = (const char *const *)live.prototypes.names;
	return finish_events();
}
