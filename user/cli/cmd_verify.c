// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror verify: compares the module with real perf while a command runs. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "options/parse.h"
#include "session/session.h"

static const char help[] =
	"Usage: perfmirror verify [OPTION]... -- CMD [ARGUMENT]...\n"
	"Run CMD under this kernel's real perf and the mirror at once, and print each\n"
	"field in which their records differ. It waits for all of CMD's descendants, and\n"
	"exits with 1 if there is a difference. CMD's output goes to standard error.\n"
	"\n"
	"      --buildid-mmap      compare build ids instead of inodes in MMAP2\n"
	"  -m, --mmap-pages SIZE   ring per CPU on each side; default 4M\n"
	"      --proto NAME        compare a raw prototype with the kernel's record of its\n"
	"                          number, which perf is asked for with its attr bit\n"
	"  -h, --help              show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror verify -- sh -c 'ls | sort'\n"
	"  perfmirror verify --buildid-mmap -m 16M -- make -j4\n"
	"  perfmirror verify --proto mmap2 -- ls\n";

static const struct option long_options[] = {
	{ "buildid-mmap", no_argument, NULL, OPT_BUILDID_MMAP },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "proto", required_argument, NULL, OPT_PROTO },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static int summarise(const struct perfmirror_verify_result *result, const char *prototype)
{
	if (finish_output())
		return EXIT_FAILURE;
	if (WIFSIGNALED(result->wait_status))
		say("the command was ended by signal %d", WTERMSIG(result->wait_status));
	else if (WEXITSTATUS(result->wait_status))
		say("the command exited with %d", WEXITSTATUS(result->wait_status));
	if (result->raced)
		say("%llu record%s fell on either side of a task switch", result->raced,
		    plural(result->raced));
	if (prototype)
		say("%s gave %llu record%s%s", prototype, result->prototype_records,
		    plural(result->prototype_records),
		    result->prototype_records ? "" : "; try a command that makes it fire");
	say("compared %llu record%s: %llu difference%s", result->compared, plural(result->compared),
	    result->differences, plural(result->differences));
	if (prototype && !result->prototype_records)
		return EXIT_FAILURE;
	return result->differences || !result->compared ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int verify(char **argv, const struct perfmirror_verify_opts *opts)
{
	struct perfmirror_verify_result result = { .size = sizeof(result) };
	struct perfmirror_command *command;
	int err = perfmirror_command_prepare(argv, PERFMIRROR_COMMAND_STDOUT_TO_STDERR, &command);

	if (err)
		return command_error(err);
	/* Ctrl-C ends the command, and what it did until then is compared. */
	signal(SIGINT, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	err = perfmirror_verify(command, opts, &result);
	perfmirror_command_close(command);
	return err ? library_error() : summarise(&result, opts->prototype);
}

int cmd_verify(int argc, char **argv)
{
	struct perfmirror_verify_opts opts = { .size = sizeof(opts), .out = stdout };
	int option, status = 0;

	while (!status && (option = next_option(argc, argv, "+:hm:", long_options)) != -1) {
		if (option == OPT_BUILDID_MMAP)
			opts.flags |= PERFMIRROR_VERIFY_BUILD_ID;
		else if (option == OPT_PROTO && opts.prototype)
			status = usage_error("--proto can be given only once");
		else if (option == OPT_PROTO)
			opts.prototype = optarg;
		else if (option == 'm')
			status = check_value("-m", optarg,
					     parse_ring_size(optarg, sysconf(_SC_PAGESIZE),
							     &opts.ring_size));
		else
			return option == 'h' ? print_help(help) : EXIT_USAGE;
	}
	if (status)
		return status;
	return optind < argc ? verify(argv + optind, &opts) :
			       usage_error("give a command after --");
}
