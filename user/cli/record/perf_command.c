// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Passes on each option that perf has, in a spelling that means the same to it. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/perf_command.h"
#include "record/perf_options.h"

struct builder {
	const struct record_options *options;
	bool alone;
	struct name_list *argv;
	bool out_of_memory;
};

static void __attribute__((format(printf, 2, 3)))
add_word(struct builder *builder, const char *format, ...)
{
	struct name_list *argv = builder->argv;
	char **words = reallocarray(argv->names, argv->count + 2, sizeof(*words));
	va_list args;

	argv->names = words ?: argv->names;
	va_start(args, format);
	if (words && vasprintf(&words[argv->count], format, args) >= 0)
		words[++argv->count] = NULL;
	else
		builder->out_of_memory = true;
	va_end(args);
}

/* Of several lists, perf would take only the last. */
static void add_ids(struct builder *builder, const char *option, const struct id_list *list)
{
	char *text = malloc(list->count * sizeof(",-2147483648") + 1), *end = text;

	builder->out_of_memory |= !text;
	for (size_t i = 0; text && i < list->count; i++)
		end += sprintf(end, "%s%d", i ? "," : "", list->ids[i]);
	if (end != text)
		add_word(builder, "%s=%s", option, text);
	free(text);
}

bool implies_data_mmap(const struct record_options *options)
{
	for (size_t i = 0; i < options->nr_given; i++) {
		const struct given_option *given = &options->given[i];

		if ((given->option == 'e' || given->option == OPT_CALL_GRAPH) &&
		    strstr(given->value, "dwarf"))
			return true;
	}
	return options->live.data || options->live.sampling.addresses;
}

static bool is_passed_as_typed(const struct builder *builder, const struct given_option *given)
{
	switch (given->option) {
	case OPT_ALL_CGROUPS:
	case OPT_BUILDID_ALL:
	case OPT_BUILDID_MMAP:
	case OPT_CALL_GRAPH:
	case OPT_INHERIT:
	case OPT_NAMESPACES:
	case OPT_NO_BPF_EVENT:
	case OPT_SWITCH_EVENTS:
		return true;
	/* An older perf has neither, so they go to it only where they make a difference. */
	case OPT_DATA_MMAP:
		return builder->alone && !implies_data_mmap(builder->options);
	case OPT_NO_DATA_MMAP:
		return implies_data_mmap(builder->options);
	/* Otherwise the merge does it. */
	case 'z':
		return builder->alone;
	case 'm':
		return strchr(given->value, ',');
	/* These are for add_parsed(). */
	case 'k':
	case 'o':
	case 'p':
	case 't':
		return false;
	default:
		return given->option <= CHAR_MAX || given->option >= OPT_PERF_FIRST;
	}
}

static void add_given(struct builder *builder, const struct given_option *given)
{
	if (given->option == OPT_SAMPLE_ADDR)
		add_word(builder, "--data");
	/* In perf, a cgroup is a filter on all CPUs. */
	if (given->option == 'G')
		add_word(builder, "--all-cpus");
	if (!is_passed_as_typed(builder, given))
		return;
	if (given->name)
		add_word(builder, "--%s%s%s", given->name, given->value ? "=" : "",
			 given->value ?: "");
	else
		add_word(builder, "-%c", given->option);
}

/* The values for which we know more spellings than perf does. */
static void add_parsed(struct builder *builder)
{
	const struct record_options *options = builder->options;
	const struct live_options *live = &options->live;

	if (!builder->alone || record_options_find(options, 'k'))
		add_word(builder, "--clockid=%d", live->attr.clockid);
	if (live->stream.ring_size)
		add_word(builder, "--mmap-pages=%llu",
			 live->stream.ring_size / sysconf(_SC_PAGESIZE));
	if (options->max_size)
		add_word(builder, "--max-size=%lluB", options->max_size);
	add_ids(builder, "--pid", &live->processes);
	add_ids(builder, "--tid", &live->threads);
}

int perf_command_build(struct name_list *argv, const struct record_options *options,
		       const char *output, bool alone)
{
	struct builder builder = { options, alone, argv, false };

	add_word(&builder, "perf");
	add_word(&builder, "record");
	add_word(&builder, "--output=%s", output);
	add_parsed(&builder);
	/* Our records take the sample_id of perf's, and should lose no field by it. */
	if (!alone) {
		add_word(&builder, "--timestamp");
		add_word(&builder, "--sample-cpu");
		add_word(&builder, "--sample-identifier");
	}
	for (size_t i = 0; i < options->nr_given; i++)
		add_given(&builder, &options->given[i]);
	add_word(&builder, "--");
	for (char **operand = options->operands; *operand; operand++)
		add_word(&builder, "%s", *operand);
	return builder.out_of_memory ? out_of_memory() : 0;
}
