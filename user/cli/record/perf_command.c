// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Passes on each option that perf has, in a spelling that means the same to it. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/perf_command.h"

static struct name_list argv;

/* Nothing has been started or written yet, so it can simply exit. */
static void __attribute__((format(printf, 1, 2))) add_word(const char *format, ...)
{
	va_list args;

	argv.names = reallocarray(argv.names, argv.count + 2, sizeof(*argv.names));
	va_start(args, format);
	if (!argv.names || vasprintf(&argv.names[argv.count], format, args) < 0)
		exit(out_of_memory());
	va_end(args);
	argv.names[++argv.count] = NULL;
}

/* Of several lists, perf would take only the last. */
static void add_ids(const char *option, const struct id_list *list)
{
	char *text = malloc(list->count * sizeof(",-2147483648") + 1), *end = text;

	if (!text)
		exit(out_of_memory());
	for (size_t i = 0; i < list->count; i++)
		end += sprintf(end, "%s%d", i ? "," : "", list->ids[i]);
	if (list->count)
		add_word("%s=%s", option, text);
	free(text);
}

bool implies_data_mmap(void)
{
	for (size_t i = 0; i < record_options.nr_given; i++) {
		const struct given_option *given = &record_options.given[i];

		if ((is_option(given, "event") || is_option(given, "call-graph")) &&
		    strstr(given->value, "dwarf"))
			return true;
	}
	return live.data || live.sampling.addresses;
}

static bool is_passed_as_typed(const struct given_option *given, bool alone)
{
	/* An older perf has neither, so they go to it only where they make a difference. */
	if (is_option(given, "data-mmap"))
		return alone && !implies_data_mmap();
	if (is_option(given, "no-data-mmap"))
		return implies_data_mmap();
	/* Otherwise the merge does it. */
	if (is_option(given, "compression-level"))
		return alone;
	return given->option->use != NOT_FOR_PERF || has_aux_size(given);
}

static void add_given(const struct given_option *given, bool alone)
{
	if (is_option(given, "sample-addr"))
		add_word("--data");
	/* In perf, a cgroup is a filter on all CPUs. */
	if (is_option(given, "cgroup"))
		add_word("--all-cpus");
	if (!is_passed_as_typed(given, alone))
		return;
	if (given->option->name)
		add_word("--%s%s%s", given->option->name, given->value ? "=" : "",
			 given->value ?: "");
	else
		add_word("-%c", given->option->letter);
}

/* The values for which we know more spellings than perf does. */
static void add_parsed(bool alone)
{
	if (!alone || find_given("clockid"))
		add_word("--clockid=%d", live.attr.clockid);
	if (live.stream.ring_size)
		add_word("--mmap-pages=%llu", live.stream.ring_size / sysconf(_SC_PAGESIZE));
	if (record_options.max_size)
		add_word("--max-size=%lluB", record_options.max_size);
	add_ids("--pid", &live.processes);
	add_ids("--tid", &live.threads);
}

const struct name_list *perf_command(const char *output, bool alone)
{
	add_word("perf");
	add_word("record");
	add_word("--output=%s", output);
	add_parsed(alone);
	/* Our records take the sample_id of perf's, and should lose no field by it. */
	if (!alone) {
		add_word("--timestamp");
		add_word("--sample-cpu");
		add_word("--sample-identifier");
	}
	for (size_t i = 0; i < record_options.nr_given; i++)
		add_given(&record_options.given[i], alone);
	add_word("--");
	for (char **operand = operands; *operand; operand++)
		add_word("%s", *operand);
	return &argv;
}
