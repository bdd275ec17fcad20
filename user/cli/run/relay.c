// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "run/relay.h"

/* Returns a descriptor. */
static int catch_signals(void)
{
	sigset_t set;

	sigfillset(&set);
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* If it were ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* A terminal signals the whole group, but tells only a session's leader that it has hung up. */
static bool is_for_command(const struct signalfd_siginfo *info, pid_t command)
{
	if (info->ssi_code > 0)
		return info->ssi_signo == SIGHUP && getsid(0) == getpid();
	return (pid_t)info->ssi_pid != command && (pid_t)info->ssi_pid != getpid();
}

/* The shell waits for us to stop, and not for the command. */
static void follow_job_stop(int signal_number)
{
	sigset_t set;

	if (signal_number != SIGTSTP && signal_number != SIGTTIN && signal_number != SIGTTOU)
		return;
	sigemptyset(&set);
	sigaddset(&set, signal_number);
	raise(signal_number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void relay(struct perfmirror_command *command, struct shim_reports *reports, int signals)
{
	const pid_t pid = perfmirror_command_pid(command);
	struct pollfd fds[] = {
		{ .fd = perfmirror_command_fd(command), .events = POLLIN },
		{ .fd = signals, .events = POLLIN },
		{ .fd = reports->socket, .events = POLLIN },
	};
	struct signalfd_siginfo info;

	while (!fds[0].revents && TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) > 0) {
		while (read(signals, &info, sizeof(info)) > 0) {
			if (is_for_command(&info, pid))
				kill(pid, info.ssi_signo);
			follow_job_stop(info.ssi_signo);
		}
		shim_reports_read(reports);
	}
}

int relay_until_end(struct perfmirror_command *command, struct shim_reports *reports)
{
	const int signals = catch_signals();
	int err;

	if (signals < 0)
		return fail_with_errno(errno, "cannot catch signals");
	err = perfmirror_command_start(command);
	if (!err)
		relay(command, reports, signals);
	close(signals);
	return err ?: perfmirror_command_wait(command);
}
