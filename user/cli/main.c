// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The tool's entry point, which picks the subcommand. */
#include <stdio.h>
#include <string.h>

#include "common/cli.h"
#include "session/signals.h"

static const char help[] =
	"Usage: perfmirror COMMAND [OPTION]...\n"
	"Record perf's records of tasks and their mappings, through /dev/perfmirror.\n"
	"\n"
	"Commands:\n"
	"  record   record a command, or tasks that are running, into a perf.data file\n"
	"  merge    put the side-band of such a file into one of perf's\n"
	"  trace    print the same records as they happen\n"
	"  dump     print the records of a perf.data file, ours or perf's\n"
	"  tree     print the processes of such a file as a tree, with their times\n"
	"  timeline draw them, as an SVG or for Perfetto\n"
	"  maps     print a process's address space at some moment of such a file\n"
	"  shared   list the ranges of files that several of its processes mapped\n"
	"  verify   check the module against this kernel's real perf\n"
	"  doctor   try each feature on this kernel, and say what to do if one fails\n"
	"  list     show the module's features, and the registered record types\n"
	"  new      write the folder of a prototype: a record type of your own\n"
	"\n"
	"Options:\n"
	"  -h, --help      show this help; each command has its own\n"
	"  -V, --version   show the version\n"
	"\n"
	"Examples:\n"
	"  perfmirror record -o a.data -- sh -c 'ls | sort'\n"
	"  perfmirror dump -i a.data\n"
	"  perfmirror trace -p 1234\n";

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
} subcommands[] = {
	{ "doctor", cmd_doctor }, { "dump", cmd_dump },	    { "list", cmd_list },
	{ "maps", cmd_maps },	  { "merge", cmd_merge },   { "new", cmd_new },
	{ "record", cmd_record }, { "shared", cmd_shared }, { "timeline", cmd_timeline },
	{ "trace", cmd_trace },	  { "tree", cmd_tree },	    { "verify", cmd_verify },
};

static int run_subcommand(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (strcmp(argv[1], subcommands[i].name))
			continue;
		if (subcommands[i].run == cmd_record || subcommands[i].run == cmd_trace)
			signals_catch();
		set_subcommand(argv[1]);
		optind = 2;
		return subcommands[i].run(argc, argv);
	}
	return usage_error("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command", argv[1]);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs(help, stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return run_subcommand(3, (char *[]){ argv[0], argv[2], "--help", NULL });
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return print_help(help);
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		return print_help("perfmirror " PERFMIRROR_VERSION "\n");
	return run_subcommand(argc, argv);
}
