// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror verify: compares the module with real perf while a command runs. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "session/session.h"

static struct perfmirror_verify_opts opts = { .size = sizeof(opts) };
static bool buildid_mmap;

static int take_prototype(const char *value)
{
	if (opts.prototype)
		return usage_error("--proto can be given only once");
	opts.prototype = value;
	return 0;
}

static const struct cli_option options[] = {
	{ "buildid-mmap", .help = "compare build ids instead of inodes in MMAP2",
	  .set = &buildid_mmap },
	{ "mmap-pages", 'm', "SIZE", "ring per CPU on each side; default 4M",
	  .number = &opts.ring_size, .parse = parse_mmap_pages },
	{ "proto", 0, "NAME",
	  "compare a prototype with a kernel that has its patch, in\n"
	  "records and samples; also NAME,CLAIM=VALUE",
	  .take = take_prototype },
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

static int run(void)
{
	struct perfmirror_verify_result result = { .size = sizeof(result) };
	struct perfmirror_command *command;
	int err;

	if (!operands[0])
		return usage_error("give a command after --");
	opts.out = stdout;
	opts.flags = buildid_mmap ? PERFMIRROR_VERIFY_BUILD_ID : 0;
	err = perfmirror_command_prepare(operands, PERFMIRROR_COMMAND_STDOUT_TO_STDERR, &command);
	if (err)
		return command_error(err);
	/* Ctrl-C ends the command, and what it did until then is compared. */
	signal(SIGINT, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	err = perfmirror_verify(command, &opts, &result);
	perfmirror_command_close(command);
	return err ? library_error() : summarise(&result, opts.prototype);
}

const struct command cmd_verify = {
	.name = "verify",
	.summary = "check the module against this kernel's real perf",
	.usage = "Usage: perfmirror verify [OPTION]... -- CMD [ARGUMENT]...\n"
		 "Run CMD under this kernel's real perf and the mirror at once, and print each\n"
		 "field in which their records differ. It waits for all of CMD's descendants, and\n"
		 "exits with 1 if there is a difference. CMD's output goes to standard error.\n",
	.examples = "  perfmirror verify -- sh -c 'ls | sort'\n"
		    "  perfmirror verify --buildid-mmap -m 16M -- make -j4\n"
		    "  perfmirror verify --proto mmap2 -- ls\n",
	.options = options,
	.run = run,
};
