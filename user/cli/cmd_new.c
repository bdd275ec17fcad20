// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror new: writes the folder of a prototype, from the templates in scripts/new. */
#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "new/template.h"
#include "options/command.h"
#include "print/record_filter.h"

#define WORD_CHARS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* It forks, execs, maps, opens, reads, writes and sleeps, which reaches many places. */
#define GENERAL_WORKLOAD "ls -l / | cat >/dev/null; sleep 0.1; sync"

/* The records that can be extended, and the options of trace that ask for each. */
static const struct {
	const char *name;
	const char *options;
} extensible[] = {
	{ "MMAP2", "" },
	{ "COMM", "" },
	{ "FORK", "" },
	{ "EXIT", "" },
	{ "SWITCH", "--switch-events " },
	{ "SAMPLE", "-e page-faults -c 10 " },
};

static struct {
	char *folder;
	const char *name;
	/* The source's template, and the tracepoint, function or record that it names. */
	const char *source;
	const char *place;
	const char *trace_options;
	bool extends;
} plan = { .source = "rename.c", .trace_options = "" };

static bool is_identifier(const char *text)
{
	return *text && !isdigit((unsigned char)*text) && !text[strspn(text, WORD_CHARS)];
}

static int choose_source(const char *source, const char *place)
{
	if (plan.place)
		return usage_error("give only one of --tracepoint, --function and --extend");
	plan.source = source;
	plan.place = place;
	return 0;
}

/* perf and tracefs put a tracepoint's group before its name. */
static int take_tracepoint(const char *value)
{
	const char *group_end = strrchr(value, ':') ?: strrchr(value, '/');

	if (choose_source("tracepoint.c", group_end ? group_end + 1 : value))
		return EXIT_USAGE;
	if (!is_identifier(plan.place))
		return check_value("--tracepoint", value, "it is not an identifier");
	if (group_end && !strncmp(value, "syscalls", strlen("syscalls")))
		return check_value("--tracepoint", value,
				   "all system calls share the tracepoints sys_enter and sys_exit");
	return 0;
}

/* People add () to a function's name. */
static int take_function(const char *value)
{
	char *brackets = strstr((char *)value, "()");

	if (brackets && !brackets[2])
		*brackets = '\0';
	if (choose_source("function.c", value))
		return EXIT_USAGE;
	return is_identifier(value) ? 0 :
				      check_value("--function", value, "it is not an identifier");
}

static int take_record(const char *value)
{
	if (choose_source("extension.c", value))
		return EXIT_USAGE;
	for (size_t i = 0; i < ARRAY_SIZE(extensible); i++) {
		if (strcasecmp(perfmirror__without_type_prefix(value), extensible[i].name))
			continue;
		plan.place = extensible[i].name;
		plan.trace_options = extensible[i].options;
		return 0;
	}
	return check_value("--extend", value, "give MMAP2, COMM, FORK, EXIT, SWITCH or SAMPLE");
}

static const struct cli_option options[] = {
	{ "tracepoint", 0, "NAME", "write a record at this tracepoint", .take = take_tracepoint },
	{ "function", 0, "NAME", "write a record when this kernel function is called",
	  .take = take_function },
	{ "extend", 0, "RECORD", "add fields to MMAP2, COMM, FORK, EXIT, SWITCH or SAMPLE",
	  .set = &plan.extends, .take = take_record },
	{ 0 },
};

static int take_folder(char *folder)
{
	if (plan.folder)
		return usage_error("unexpected '%s'", folder);
	/* This cuts off a slash at the end. */
	plan.name = basename(folder);
	plan.folder = folder;
	if (is_identifier(plan.name) && strlen(plan.name) < PERFMIRROR_NAME_SIZE)
		return 0;
	return usage_error("'%s' cannot name a prototype: use up to %d letters, digits and "
			   "underscores, with no digit first",
			   plan.name, PERFMIRROR_NAME_SIZE - 1);
}

static int write_folder(void)
{
	char source[2 * PERFMIRROR_NAME_SIZE], test[2 * PERFMIRROR_NAME_SIZE], expected[128];
	const struct template_file files[] = {
		{ plan.source, source, 0666 },
		{ "Kbuild", "Kbuild", 0666 },
		{ "Makefile", "Makefile", 0666 },
		{ "test.sh", test, 0777 },
		{ 0 },
	};
	const struct template_variable variables[] = {
		{ "@NAME@", plan.name },
		{ "@PLACE@", plan.place },
		{ "@OPTIONS@", plan.trace_options },
		{ "@WORKLOAD@", plan.place ? GENERAL_WORKLOAD : "env true" },
		{ "@EXPECTED@", expected },
		{ 0 },
	};

	snprintf(source, sizeof(source), "%s.c", plan.name);
	snprintf(test, sizeof(test), "%s_test.sh", plan.name);
	if (plan.extends)
		snprintf(expected, sizeof(expected), "PERF_RECORD_%s.* \\+ %s: comm=\"sh\"",
			 plan.place, plan.name);
	else
		snprintf(expected, sizeof(expected), "PERFMIRROR_%s %s", plan.name,
			 plan.place ? "comm=\"[a-z]+\"" : "from=\"env\" to=\"true\"");
	return template_write_folder(plan.folder, files, variables);
}

static int run(void)
{
	if (!plan.folder)
		return usage_error("give a name");
	if (write_folder())
		return EXIT_FAILURE;
	say("wrote %s/%s.c and its test; next, run 'make -C %s test'", plan.folder, plan.name,
	    plan.folder);
	return 0;
}

const struct command cmd_new = {
	.name = "new",
	.summary = "write the folder of a prototype: a record type of your own",
	.usage = "Usage: perfmirror new [OPTION] NAME\n"
		 "Write the folder NAME, with a prototype of that name, its Kbuild and a test.\n"
		 "'make test' there builds it, and runs the test in a guest. With no option, the\n"
		 "prototype records a task's old and new name.\n",
	.examples = "  perfmirror new rename && make -C rename test\n"
		    "  perfmirror new opens --function do_sys_openat2\n"
		    "  perfmirror new owner --extend MMAP2\n",
	.options = options,
	.take_operand = take_folder,
	.run = run,
};
