// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror run: starts a command whose perf_event_open() calls the module serves. */
#include <stdio.h>
#include <sys/wait.h>

#include "live/event_open.h"
#include "run/relay.h"
#include "session/event_trial.h"
#include "session/session.h"
#include "session/signals.h"

static struct name_list prototypes;

static const struct cli_option options[] = {
	{ "proto", 0, "NAME[,NAME]", "turn these prototypes on in each event",
	  .names = &prototypes },
	{ 0 },
};

/* Puts @item at the front of the list in the environment variable @name. */
static int add_to_variable(const char *name, const char *item, const char *separator)
{
	const char *old = getenv(name) ?: "";
	char *value;
	int err;

	if (asprintf(&value, "%s%s%s", item, *old ? separator : "", old) < 0)
		return out_of_memory();
	err = setenv(name, value, true);
	free(value);
	return err ? out_of_memory() : 0;
}

static int set_environment(void)
{
	char shim[PATH_MAX];
	int status;

	if (!find_installed("lib", "libperfmirror-preload.so", shim))
		return EXIT_FAILURE;
	if (strpbrk(shim, " :"))
		return failure("LD_PRELOAD cannot name %s; move it to a path without ' ' and ':'",
			       shim);
	status = add_to_variable("LD_PRELOAD", shim, ":");
	/* Otherwise a program that is built with AddressSanitizer refuses to start. */
	if (!status)
		status = add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", ":");
	for (size_t i = prototypes.count; i && !status; i--)
		status = add_to_variable(PROTO_VARIABLE, prototypes.names[i - 1], ",");
	return status;
}

/* What would fail for each of the command's events is better said before it starts. */
static int check_module(void)
{
	const int sampled = event_takes_sample();

	if (sampled < 0)
		return library_error();
	if (!sampled)
		return failure("the module's probe on " SAMPLE_PROBE "() is silent, so there would "
			       "be no samples; run 'perfmirror doctor'");
	return 0;
}

/*
 * ftrace's trampoline has a name in /proc/kallsyms only while some probe is attached. With this
 * event it keeps its name from a "perf record" to the "perf report" that follows.
 */
static int keep_probe_attached(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.disabled = 1,
		.exclude_kernel = 1,
	};

	if (perfmirror_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) < 0)
		return library_error();
	return 0;
}

static int run_command(struct shim_reports *reports)
{
	struct perfmirror_command *command;
	int status;

	status = perfmirror_command_prepare(operands, PERFMIRROR_COMMAND_END_WITH_PARENT, &command);
	if (!status)
		status = relay_until_end(command, reports);
	perfmirror_command_close(command);
	if (status < 0)
		return command_error(status);

	if (!reports->any_call)
		say("the module served no perf_event_open() call; those of a static or setuid "
		    "program, or of one that does not use libc's syscall(), go to the kernel");
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	signals_die_of(WTERMSIG(status));
	return EXIT_SIGNAL_BASE + WTERMSIG(status);
}

static int run(void)
{
	struct shim_reports reports;
	int status;

	if (!operands[0])
		return usage_error("give a command after --");
	status = set_environment();
	if (!status)
		status = check_module();
	if (!status)
		status = keep_probe_attached();
	if (!status)
		status = shim_reports_open(&reports);
	if (status)
		return status;
	status = run_command(&reports);
	shim_reports_close(&reports);
	return status;
}

const struct command cmd_run = {
	.name = "run",
	.summary = "run an unchanged perf program on the module",
	.usage = "Usage: perfmirror run [OPTION]... -- CMD [ARGUMENT]...\n"
		 "Run CMD, and have the module write the records for its perf_event_open() calls\n"
		 "and those of its children. It exits as CMD does.\n",
	.examples = "  perfmirror run -- perf record -g -- make\n"
		    "  perfmirror run --proto idea -- ./my-test\n"
		    "  perfmirror run -- perf test 'PERF_RECORD_'\n",
	.options = options,
	.run = run,
};
