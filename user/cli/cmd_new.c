// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror new: writes the folder of a prototype, from the templates in scripts/new. */
#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "new/template.h"
#include "options/parse.h"
#include "print/record_filter.h"

#define WORD_CHARS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* It forks, execs, maps, opens, reads, writes and sleeps, which reaches many places. */
#define GENERAL_WORKLOAD "ls -l / | cat >/dev/null; sleep 0.1; sync"

static const char help[] =
	"Usage: perfmirror new [OPTION] NAME\n"
	"Write the folder NAME, with a prototype of that name, its Kbuild and a test.\n"
	"'make test' there builds it, and runs the test in a guest. With no option, the\n"
	"prototype records a task's old and new name.\n"
	"\n"
	"      --tracepoint NAME   write a record at this tracepoint\n"
	"      --function NAME     write a record when this kernel function is called\n"
	"      --extend RECORD     add fields to MMAP2, COMM, FORK, EXIT, SWITCH or SAMPLE\n"
	"  -h, --help              show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror new rename && make -C rename test\n"
	"  perfmirror new opens --function do_sys_openat2\n"
	"  perfmirror new owner --extend MMAP2\n";

enum {
	OPT_EXTEND = 256,
	OPT_FUNCTION,
	OPT_TRACEPOINT
};

static const struct option long_options[] = {
	{ "extend", required_argument, NULL, OPT_EXTEND },
	{ "function", required_argument, NULL, OPT_FUNCTION },
	{ "tracepoint", required_argument, NULL, OPT_TRACEPOINT },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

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

struct plan {
	char *folder;
	const char *name;
	/* The source's template, and the tracepoint, function or record that it names. */
	const char *source;
	const char *place;
	const char *trace_options;
	bool extends;
	bool wants_help;
};

static bool is_identifier(const char *text)
{
	return *text && !isdigit((unsigned char)*text) && !text[strspn(text, WORD_CHARS)];
}

static int choose_record(struct plan *plan, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensible); i++) {
		if (strcasecmp(perfmirror__without_type_prefix(value), extensible[i].name))
			continue;
		plan->source = "extension.c";
		plan->place = extensible[i].name;
		plan->trace_options = extensible[i].options;
		plan->extends = true;
		return 0;
	}
	return check_value("--extend", value, "give MMAP2, COMM, FORK, EXIT, SWITCH or SAMPLE");
}

/* perf and tracefs put a tracepoint's group before its name, and people add () to a function's. */
static int choose_probe(struct plan *plan, bool function, char *value)
{
	const char *group_end = function ? NULL : strrchr(value, ':') ?: strrchr(value, '/');
	char *brackets = function ? strstr(value, "()") : NULL;

	if (brackets && !brackets[2])
		*brackets = '\0';
	plan->source = function ? "function.c" : "tracepoint.c";
	plan->place = group_end ? group_end + 1 : value;
	if (!is_identifier(plan->place))
		return check_value(function ? "--function" : "--tracepoint", value,
				   "it is not an identifier");
	if (!function && !strncmp(value, "syscalls", strlen("syscalls")) && group_end)
		return check_value("--tracepoint", value,
				   "all system calls share the tracepoints sys_enter and sys_exit");
	return 0;
}

static int take_option(struct plan *plan, int option, char *value)
{
	if (option == 'h') {
		plan->wants_help = true;
		return 0;
	}
	if (option < OPT_EXTEND)
		return EXIT_USAGE;
	if (plan->place)
		return usage_error("give only one of --tracepoint, --function and --extend");
	return option == OPT_EXTEND ? choose_record(plan, value) :
				      choose_probe(plan, option == OPT_FUNCTION, value);
}

static int take_folder(struct plan *plan, char *folder)
{
	if (plan->folder)
		return usage_error("unexpected '%s'", folder);
	/* This cuts off a slash at the end. */
	plan->name = basename(folder);
	plan->folder = folder;
	if (is_identifier(plan->name) && strlen(plan->name) < PERFMIRROR_NAME_SIZE)
		return 0;
	return usage_error("'%s' cannot name a prototype: use up to %d letters, digits and "
			   "underscores, with no digit first",
			   plan->name, PERFMIRROR_NAME_SIZE - 1);
}

/* Options may come before or after the name. */
static int parse_options(struct plan *plan, int argc, char **argv)
{
	int option, status = 0;

	while (!status && !plan->wants_help && optind < argc) {
		option = next_option(argc, argv, "+:h", long_options);
		if (option != -1)
			status = take_option(plan, option, optarg);
		else if (optind < argc)
			status = take_folder(plan, argv[optind++]);
	}
	return status || plan->wants_help || plan->folder ? status : usage_error("give a name");
}

static int write_folder(const struct plan *plan)
{
	char source[2 * PERFMIRROR_NAME_SIZE], test[2 * PERFMIRROR_NAME_SIZE], expected[128];
	const struct template_file files[] = {
		{ plan->source, source, 0666 },
		{ "Kbuild", "Kbuild", 0666 },
		{ "Makefile", "Makefile", 0666 },
		{ "test.sh", test, 0777 },
		{ 0 },
	};
	const struct template_variable variables[] = {
		{ "@NAME@", plan->name },
		{ "@PLACE@", plan->place },
		{ "@OPTIONS@", plan->trace_options },
		{ "@WORKLOAD@", plan->place ? GENERAL_WORKLOAD : "env true" },
		{ "@EXPECTED@", expected },
		{ 0 },
	};

	snprintf(source, sizeof(source), "%s.c", plan->name);
	snprintf(test, sizeof(test), "%s_test.sh", plan->name);
	if (plan->extends)
		snprintf(expected, sizeof(expected), "PERF_RECORD_%s.* \\+ %s: comm=\"sh\"",
			 plan->place, plan->name);
	else
		snprintf(expected, sizeof(expected), "PERFMIRROR_%s %s", plan->name,
			 plan->place ? "comm=\"[a-z]+\"" : "from=\"env\" to=\"true\"");
	return template_write_folder(plan->folder, files, variables);
}

int cmd_new(int argc, char **argv)
{
	struct plan plan = { .source = "rename.c", .trace_options = "" };
	int status = parse_options(&plan, argc, argv);

	if (plan.wants_help)
		return print_help(help);
	status = status ?: write_folder(&plan);
	if (!status)
		say("wrote %s/%s.c and its test; next, run 'make -C %s test'", plan.folder,
		    plan.name, plan.folder);
	return status;
}
