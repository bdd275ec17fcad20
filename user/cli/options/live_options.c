// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Turns the options of record and trace into a stream's settings. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "options/live_options.h"
#include "options/ring_size.h"
#include "options/scan.h"

void live_options_init(struct live_options *options)
{
	*options = (struct live_options){
		.stream = {
			.size = sizeof(options->stream),
			.attr = &options->attr,
			.flags = PERFMIRROR_F_ITRACE_START | PERFMIRROR_F_NOTICES |
				 PERFMIRROR_F_HEAL | PERFMIRROR_F_WALL_CLOCK | PERFMIRROR_F_FILE_ID,
		},
	};
	perfmirror_attr_init(&options->attr, sizeof(options->attr));
}

static int take_frequency(struct sampling *sampling, const char *value)
{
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

static int take_value(struct live_options *options, int option, const char *value)
{
	int status, io = 0;

	switch (option) {
	case 'p':
		return check_value("-p", value, parse_ids(value, &options->processes));
	case 't':
		return check_value("-t", value, parse_ids(value, &options->threads));
	case 'k':
		return check_value("-k", value, parse_clock(value, &options->attr.clockid));
	case OPT_CALL_GRAPH:
		return check_value("--call-graph", value,
				   parse_call_graph(value, &options->sampling));
	case 'm':
		return check_value("-m", value,
				   parse_ring_size(value, sysconf(_SC_PAGESIZE),
						   &options->stream.ring_size));
	case 'e':
		return check_value("-e", value, event_list_parse(&options->events, value));
	case 'F':
		return take_frequency(&options->sampling, value);
	case 'c':
		return check_value("-c", value,
				   parse_count(value, INT64_MAX, &options->sampling.period));
	case OPT_PROTO:
		return check_value("--proto", value, parse_names(value, &options->prototypes));
	case 'G':
		if (options->cgroup)
			return usage_error("-G takes one cgroup; name a common ancestor");
		options->cgroup = value;
		return 0;
	case OPT_IO:
		status = check_value("--io", value, parse_io(value, &io));
		options->stream.io = io;
		return status;
	default:
		/* next_option() has said what is wrong. */
		return EXIT_USAGE;
	}
}

/* The options that ask for more records. Returns false for any other. */
static bool take_records(struct live_options *options, int option)
{
	switch (option) {
	case OPT_EXEC_ARGS:
		options->stream.flags |= PERFMIRROR_F_EXEC_ARGS | PERFMIRROR_F_EXIT_STATUS;
		return true;
	case OPT_BUILD_IDS:
		options->stream.flags |= PERFMIRROR_F_BUILD_ID;
		return true;
	case OPT_NAMESPACES:
		options->attr.namespaces = 1;
		options->stream.flags |= PERFMIRROR_F_CONTAINER;
		return true;
	case OPT_ALL_CGROUPS:
		options->attr.cgroup = 1;
		/* The snapshot lists the cgroups that exist. */
		options->stream.flags |= PERFMIRROR_F_CONTAINER | PERFMIRROR_F_SNAPSHOT;
		return true;
	case OPT_TEXT_POKE:
		options->attr.text_poke = 1;
		options->stream.flags |= PERFMIRROR_F_KERNEL_CODE;
		return true;
	case OPT_KERNEL_CODE:
		options->stream.flags |= PERFMIRROR_F_KERNEL_CODE;
		return true;
	default:
		return false;
	}
}

int live_options_take(struct live_options *options, int option, const char *value)
{
	switch (option) {
	case 'a':
		options->all = true;
		break;
	case 'g':
		options->sampling.callchains = true;
		break;
	case OPT_EXACT_MAPS:
		options->stream.flags |= PERFMIRROR_F_EXACT_MAPS;
		options->attr.mmap_data = 1;
		break;
	case OPT_NO_WALL_CLOCK:
		options->stream.flags &= ~PERFMIRROR_F_WALL_CLOCK;
		break;
	case OPT_SAMPLE_ADDR:
		options->sampling.addresses = true;
		break;
	case 'd':
		options->data = true;
		break;
	case OPT_DATA_MMAP:
	case OPT_NO_DATA_MMAP:
		options->attr.mmap_data = option == OPT_DATA_MMAP;
		options->no_data_mmap = option == OPT_NO_DATA_MMAP;
		break;
	case 'i':
	case OPT_INHERIT:
		options->attr.inherit = option == OPT_INHERIT;
		options->inherit_given = true;
		break;
	case 'q':
		options->quiet = true;
		break;
	case OPT_BUILDID_MMAP:
		options->attr.build_id = 1;
		break;
	case OPT_SWITCH_EVENTS:
		options->attr.context_switch = 1;
		break;
	case OPT_NO_HEAL:
		options->stream.flags &= ~PERFMIRROR_F_HEAL;
		break;
	case OPT_NO_ITRACE_START:
		options->stream.flags &= ~PERFMIRROR_F_ITRACE_START;
		break;
	case OPT_NO_NOTICES:
		options->stream.flags &= ~PERFMIRROR_F_NOTICES;
		break;
	case OPT_NO_BPF_EVENT:
		options->no_bpf_event = true;
		break;
	default:
		return take_records(options, option) ? 0 : take_value(options, option, value);
	}
	return 0;
}

static bool has_own_pid(const struct id_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->ids[i] == getpid())
			return true;
	}
	return false;
}

/* Samples in the kernel can fall in code that is loaded during the recording. */
static void finish_kernel_code(struct live_options *options)
{
	bool samples_kernel = false;

	for (size_t i = 0; i < options->events.count; i++)
		samples_kernel |= !options->events.events[i]->attr->exclude_kernel;
	options->kernel_code_optional = !(options->stream.flags & PERFMIRROR_F_KERNEL_CODE);
	if (options->kernel_code_optional && (!samples_kernel || options->no_bpf_event))
		return;
	options->stream.flags |= PERFMIRROR_F_KERNEL_CODE;
	options->attr.ksymbol = 1;
	options->attr.bpf_event = !options->no_bpf_event;
}

static bool has_samples(const struct live_options *options)
{
	const struct sampling *sampling = &options->sampling;

	return options->events.count || sampling->frequency || sampling->period ||
	       sampling->callchains || sampling->addresses;
}

static int finish_events(struct live_options *options)
{
	struct sampling *sampling = &options->sampling;

	if (sampling->frequency && sampling->period)
		return usage_error("-F and -c cannot be combined; choose one");
	if (!options->events.count && has_samples(options))
		event_list_parse(&options->events, "cpu-clock");
	/* As in perf. An unwinder needs the mapping of each file's start. */
	if (options->data || sampling->addresses || sampling->stack_size)
		options->attr.mmap_data = !options->no_data_mmap;
	if (options->data && options->events.count) {
		sampling->addresses = true;
		sampling->data_sources = true;
	}
	if (!options->stream.ring_size)
		options->stream.ring_size = default_ring_size(sampling->stack_size);

	event_list_finish(&options->events, sampling, &options->attr);
	options->stream.events = options->events.events;
	options->stream.nr_events = options->events.count;
	finish_kernel_code(options);
	return 0;
}

int live_options_finish(struct live_options *options, char **operands)
{
	const bool tasks = options->processes.count || options->threads.count;

	options->command = operands[0] ? operands : NULL;
	/* As in perf. */
	if (!options->command && !has_running_targets(options))
		options->all = has_samples(options);
	if (!options->command && !has_running_targets(options))
		return usage_error(
			"nothing to watch: give a command after --, or -p, -t, -a or -G");
	if (tasks && (options->all || options->cgroup))
		return usage_error("-p and -t cannot be combined with -a or -G");
	if (options->no_data_mmap && options->stream.flags & PERFMIRROR_F_EXACT_MAPS)
		return usage_error("--exact-maps cannot be combined with --no-data-mmap");
	if (has_own_pid(&options->processes) || has_own_pid(&options->threads))
		return usage_error("%d is perfmirror itself; name another process", getpid());

	if (options->threads.count && !options->inherit_given)
		options->attr.inherit = 0;
	if (has_running_targets(options))
		options->stream.flags |= PERFMIRROR_F_SNAPSHOT;
	else
		options->attr.enable_on_exec = 1;
	options->stream.prototypes = (const char *const *)options->prototypes.names;
	return finish_events(options);
}

void live_options_free(struct live_options *options)
{
	free(options->processes.ids);
	free(options->threads.ids);
	name_list_free(&options->prototypes);
}
