// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Runs perf record for a file that cannot be merged, and so keeps perf's own side-band. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "record/perf_command.h"
#include "record/perf_part.h"
#include "record/perf_status.h"
#include "record/recording.h"
#include "record/sampler.h"
#include "session/signals.h"

/* How perf has ended. @status is as a shell gives it. */
struct ending {
	int status;
	int signal;
};

static volatile sig_atomic_t perf_pid;
static volatile sig_atomic_t asked_to_stop;

/* SIGUSR2 is for --snapshot. perf does not catch SIGHUP. */
static void pass_on(int number)
{
	asked_to_stop |= number != SIGUSR2;
	if (perf_pid)
		kill(perf_pid, number == SIGHUP ? SIGTERM : number);
}

static int run_perf(char **argv, struct ending *ending)
{
	struct perfmirror_command *perf;
	int ret = perfmirror_command_prepare(argv, PERFMIRROR_COMMAND_END_WITH_PARENT, &perf);

	if (ret)
		return library_error();
	perf_pid = perfmirror_command_pid(perf);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGINT, pass_on);
	signal(SIGTERM, pass_on);
	signal(SIGUSR2, pass_on);
	/* Respect nohup. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		signal(SIGHUP, pass_on);

	ret = perfmirror_command_start(perf);
	if (!ret)
		ret = perfmirror_command_wait(perf);
	perf_pid = 0;
	perfmirror_command_close(perf);
	if (ret < 0)
		return library_error();
	ending->signal = WIFSIGNALED(ret) ? WTERMSIG(ret) : 0;
	ending->status = ending->signal ? EXIT_SIGNAL_BASE + ending->signal : WEXITSTATUS(ret);
	return 0;
}

static int exit_as_command(const struct ending *ending)
{
	if (ending->signal && asked_to_stop && (!operands[0] || has_running_targets()))
		return EXIT_SUCCESS;
	if (ending->signal)
		signals_die_of(ending->signal);
	return ending->status;
}

/* Here there is no file that would tell whether perf has failed, or the command. */
static int end_without_part(const struct name_list *argv, const struct ending *ending)
{
	const int status = check_command_started(ending->status);

	if (status)
		return status;
	if (!ending->signal && ending->status &&
	    (!operands[0] || (ending->status == PERF_EXIT_USAGE && perf_refuses_options(argv))))
		return status_of_failure(ending->status);
	return exit_as_command(ending);
}

static int end_with_part(const struct part_names *parts, const struct ending *ending)
{
	const char *output = file_options.output.path;
	const bool finished = perf_part_is_finished(parts->perf);
	const bool full = ended_at_max_size(parts->perf, ending->signal);
	int status = finished ? 0 : discard_if_useless(parts, ending->status);

	if (status)
		return status;
	status = perf_part_publish(parts->perf, output);
	if (status)
		return status;
	if (!finished)
		return failure("perf has not finished %s", output);
	inform("wrote %s", output);
	return full ? EXIT_SUCCESS : exit_as_command(ending);
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static void warn_of_own_records(void)
{
	static const char *const ours_only[] = { "build-ids",	"exact-maps", "exec-args",
						 "kernel-code", "proto",      "text-poke" };

	for (size_t i = 0; i < ARRAY_SIZE(ours_only); i++) {
		if (find_given(ours_only[i]))
			inform("warning: --%s has no effect on perf's own side-band", ours_only[i]);
	}
}

int record_with_perf_alone(bool records_nothing)
{
	const char *output = file_options.output.path;
	const bool has_part = !records_nothing && output &&
			      (!is_special_file(output) || is_folder(output));
	const struct name_list *argv;
	struct part_names parts;
	struct ending ending = {};
	int status = has_part ? name_parts(&parts, output) : 0;

	if (status)
		return status;
	/* It may be from an earlier --kcore. */
	if (has_part && is_folder(output) && !perf_part_is_finished(output))
		return failure(
			"cannot write %s: it is a folder, and not a recording; choose another output",
			output);
	if (!records_nothing)
		warn_of_own_records();
	argv = perf_command(has_part ? parts.perf : output ?: "-", true);
	if (run_perf(argv->names, &ending))
		return EXIT_FAILURE;
	if (records_nothing)
		return ending.status ? status_of_failure(ending.status) : EXIT_SUCCESS;
	return has_part ? end_with_part(&parts, &ending) : end_without_part(argv, &ending);
}
