// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds out why perf has ended as it has. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/perf_status.h"
#include "session/session.h"

/* For an error of its own, such as a command that it could not start. */
#define PERF_EXIT_ERROR 255

int check_command(void)
{
	struct perfmirror_command *command = NULL;
	const int err = operands[0] ? perfmirror_command_prepare(operands, 0, &command) : 0;

	perfmirror_command_close(command);
	return err ? command_error(err) : 0;
}

/*
 * Returns the errno of an exec of @argv, or 0. Being traced, the program is
 * stopped before its first instruction, so nothing of it runs.
 */
static int try_exec(char **argv)
{
	const pid_t pid = fork();
	int status;

	if (!pid) {
		sigset_t none;

		/* The stop is by SIGTRAP. */
		sigemptyset(&none);
		if (sigprocmask(SIG_SETMASK, &none, NULL) || ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			_exit(0);
		execvp(argv[0], argv);
		_exit(errno);
	}
	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return 0;
	if (!WIFSTOPPED(status))
		return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return 0;
}

/* perf tells only the user that the exec has failed, and why. */
int check_command_started(int perf_status)
{
	const int err = operands[0] && perf_status == PERF_EXIT_ERROR ? try_exec(operands) : 0;

	if (!err)
		return 0;
	say("cannot run %s: %s", operands[0],
	    err == ENOENT ? "its interpreter is not found" : strerror(err));
	return status_of_exec(-err);
}

bool perf_refuses_options(const struct name_list *argv)
{
	const pid_t pid = fork();
	int status;

	if (!pid) {
		const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
		char **words = calloc(argv->count + 2, sizeof(*words));

		if (!words || dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0)
			_exit(EXIT_FAILURE);
		memcpy(words, argv->names, 2 * sizeof(*words));
		words[2] = "--dry-run";
		memcpy(words + 3, argv->names + 2, (argv->count - 2) * sizeof(*words));
		execvp(words[0], words);
		_exit(EXIT_FAILURE);
	}
	return pid > 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) > 0 && WIFEXITED(status) &&
	       WEXITSTATUS(status) == PERF_EXIT_USAGE;
}

int status_of_failure(int perf_status)
{
	return perf_status == PERF_EXIT_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

int discard_if_useless(const struct part_names *parts, int perf_status)
{
	const int status = check_command_started(perf_status);

	if (!status && perf_part_has_samples(parts->perf))
		return 0;
	remove_parts(parts);
	if (status)
		return status;
	say("perf record has ended before it had recorded anything, so %s is not written",
	    file_options.output.path);
	return status_of_failure(perf_status);
}

bool ended_at_max_size(const char *part, int signal)
{
	const __u64 max_size = record_options.max_size;

	return max_size && signal == SIGTERM && perf_part_size(part) >= max_size;
}
