// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The tool's entry point, which picks the subcommand. */
#include <stdio.h>
#include <string.h>

#include "options/command.h"

static const struct command *const commands[] = {
	&cmd_record, &cmd_merge, &cmd_trace,  &cmd_dump,   &cmd_tree, &cmd_timeline, &cmd_maps,
	&cmd_shared, &cmd_run,	 &cmd_verify, &cmd_doctor, &cmd_list, &cmd_new,
};

static void print_help(FILE *out)
{
	fputs("Usage: perfmirror COMMAND [OPTION]...\n"
	      "Record perf's records of tasks and their mappings, through /dev/perfmirror.\n"
	      "\n"
	      "Commands:\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n"
	      "Options:\n"
	      "  -h, --help      show this help; each command has its own\n"
	      "  -V, --version   show the version\n"
	      "\n"
	      "Examples:\n"
	      "  perfmirror record -o a.data -- sh -c 'ls | sort'\n"
	      "  perfmirror dump -i a.data\n"
	      "  perfmirror trace -p 1234\n",
	      out);
}

static int run_subcommand(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i]->name))
			return command_run(commands[i], argc, argv);
	}
	return usage_error("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command", argv[1]);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return run_subcommand(3, (char *[]){ argv[0], argv[2], "--help", NULL });
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		print_help(stdout);
	else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		puts("perfmirror " PERFMIRROR_VERSION);
	else
		return run_subcommand(argc, argv);
	return finish_output();
}
