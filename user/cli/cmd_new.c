// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror new: writes the folder of a prototype, from the templates in scripts/new. */
#include <ctype.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
	/* The templates' folder, and the pattern that the test looks for. */
	char kit[PATH_MAX], expected[128];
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

static void fill_in(FILE *out, const char *text)
{
	const struct variable {
		const char *name, *value;
	} variables[] = {
		{ "@NAME@", plan.name },
		{ "@PLACE@", plan.place ?: "" },
		{ "@OPTIONS@", plan.trace_options },
		{ "@WORKLOAD@", plan.place ? GENERAL_WORKLOAD : "env true" },
		{ "@EXPECTED@", plan.expected },
		{ "@KIT@", plan.kit },
		{ 0 },
	};

	while (*text) {
		const struct variable *variable = variables;

		while (variable->name && strncmp(text, variable->name, strlen(variable->name)))
			variable++;
		if (variable->name) {
			fputs(variable->value, out);
			text += strlen(variable->name);
		} else {
			fputc(*text++, out);
		}
	}
}

static int write_text(int folder, const char *name, mode_t mode, const char *text)
{
	const int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (out)
		fill_in(out, text);
	if (!out || fclose(out))
		return failure("cannot write %s/%s: %m", plan.folder, name);
	return 0;
}

static int copy_template(const char *template, int folder, const char *name, mode_t mode)
{
	char path[2 * PATH_MAX], *text = NULL;
	size_t room = 0;
	FILE *file;
	int status;

	snprintf(path, sizeof(path), "%s/%s.in", plan.kit, template);
	file = fopen(path, "re");
	if (!file || getdelim(&text, &room, '\0', file) < 0)
		status = failure("cannot read %s: %m", path);
	else
		status = write_text(folder, name, mode, text);
	free(text);
	if (file)
		fclose(file);
	return status;
}

/* After a failure, nothing of the folder is left. */
static int write_folder(void)
{
	char source[2 * PERFMIRROR_NAME_SIZE], test[2 * PERFMIRROR_NAME_SIZE];
	const struct {
		const char *template, *name;
		mode_t mode;
	} files[] = {
		{ plan.source, source, 0666 },
		{ "Kbuild", "Kbuild", 0666 },
		{ "Makefile", "Makefile", 0666 },
		{ "test.sh", test, 0777 },
	};
	int folder, status = 0;

	snprintf(source, sizeof(source), "%s.c", plan.name);
	snprintf(test, sizeof(test), "%s_test.sh", plan.name);
	if (mkdir(plan.folder, 0777))
		return failure("cannot make the folder %s: %m", plan.folder);
	folder = open(plan.folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	for (size_t i = 0; i < ARRAY_SIZE(files) && !status; i++)
		status = copy_template(files[i].template, folder, files[i].name, files[i].mode);
	for (size_t i = 0; i < ARRAY_SIZE(files) && status; i++)
		unlinkat(folder, files[i].name, 0);
	if (folder >= 0)
		close(folder);
	if (status)
		rmdir(plan.folder);
	return status;
}

static int run(void)
{
	if (!plan.folder)
		return usage_error("give a name");
	if (plan.extends)
		snprintf(plan.expected, sizeof(plan.expected),
			 "PERF_RECORD_%s.* \\+ %s: comm=\"sh\"", plan.place, plan.name);
	else
		snprintf(plan.expected, sizeof(plan.expected), "PERFMIRROR_%s %s", plan.name,
			 plan.place ? "comm=\"[a-z]+\"" : "from=\"env\" to=\"true\"");
	/* In a build folder, a link beside the tool leads to the checkout's templates. */
	if (!find_installed("share", "new/rules.mk", plan.kit))
		return EXIT_FAILURE;
	dirname(plan.kit);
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
