// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Forks a command, and holds it before its exec so that a stream can watch it from the start. */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/command.h"

#define DEFAULT_PATH "/bin:/usr/bin"
#define EXIT_NO_EXEC 127

struct perfmirror_command {
	pid_t pid;
	int pidfd;
	/*
	 * A socket to the child, or -1 after the start. Sending a byte lets the child
	 * exec. If the exec fails, its errno comes back.
	 */
	int channel;
	bool reaped;
	int status;
	char path[PATH_MAX];
};

static int check_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno == EACCES ? -EACCES : -ENOENT;
	return S_ISREG(status.st_mode) && !eaccess(path, X_OK) ? 0 : -EACCES;
}

/* Searches PATH before the output is opened, so that a mistyped command replaces no recording. */
static int search_path(const char *name, char *path, size_t size)
{
	const char *dir = getenv("PATH");
	int err = -ENOENT;

	for (dir = dir ? dir : DEFAULT_PATH;; dir++) {
		const int length = strcspn(dir, ":");

		if ((size_t)snprintf(path, size, "%.*s/%s", length ? length : 1, length ? dir : ".",
				     name) < size &&
		    !access(path, F_OK)) {
			err = check_program(path);
			if (!err)
				return 0;
		}
		dir += length;
		if (!*dir)
			return err;
	}
}

int perfmirror__find_program(const char *name, char *path, size_t size)
{
	int err = -ENOENT;

	if (strchr(name, '/')) {
		if ((size_t)snprintf(path, size, "%s", name) < size)
			err = check_program(path);
	} else if (*name) {
		err = search_path(name, path, size);
	}
	if (err == -ENOENT)
		return fail_with(ENOENT, "%s: command not found; check its spelling and PATH",
				 name);
	return err ? fail_with(EACCES, "%s: permission denied: not an executable file", name) : 0;
}

static void __attribute__((noreturn))
run_child(const char *path, char *const argv[], unsigned int flags, int channel)
{
	char go;
	int err;

	/* If the parent has gone before this, it has not sent its byte either. */
	if (flags & PERFMIRROR_COMMAND_END_WITH_PARENT)
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (TEMP_FAILURE_RETRY(recv(channel, &go, 1, 0)) != 1)
		_exit(EXIT_NO_EXEC);

	if (flags & PERFMIRROR_COMMAND_STDOUT_TO_STDERR && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		close(STDOUT_FILENO);
	/* The path is resolved already. execvp() is used to run a script that has no "#!" line. */
	execvp(path, argv);
	err = errno;
	send(channel, &err, sizeof(err), MSG_NOSIGNAL);
	_exit(EXIT_NO_EXEC);
}

static int fork_child(struct perfmirror_command *command, char *const argv[], unsigned int flags)
{
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_with_errno(errno, "cannot make a socket pair");
	command->pid = fork();
	if (!command->pid) {
		close(ends[0]);
		run_child(command->path, argv, flags, ends[1]);
	}
	err = errno;
	close(ends[1]);
	if (command->pid < 0) {
		close(ends[0]);
		return fail_with_errno(err, "cannot fork");
	}
	command->channel = ends[0];
	command->pidfd = syscall(SYS_pidfd_open, command->pid, 0);
	return command->pidfd < 0 ? fail_with_errno(errno, "cannot open a pidfd for the command") :
				    0;
}

int perfmirror_command_prepare(char *const argv[], unsigned int flags,
			       struct perfmirror_command **command)
{
	struct perfmirror_command *self;
	int err;

	*command = NULL;
	if (!argv || !argv[0])
		return fail_with(EINVAL, "no command is given");
	if (flags & ~(PERFMIRROR_COMMAND_STDOUT_TO_STDERR | PERFMIRROR_COMMAND_END_WITH_PARENT))
		return fail_with(EINVAL, "unknown flags %#x for a command", flags);
	self = calloc(1, sizeof(*self));
	if (!self)
		return fail_no_memory();
	self->pidfd = -1;
	self->channel = -1;
	err = perfmirror__find_program(argv[0], self->path, sizeof(self->path));
	if (!err)
		err = fork_child(self, argv, flags);
	if (err) {
		perfmirror_command_close(self);
		return err;
	}
	*command = self;
	return 0;
}

pid_t perfmirror_command_pid(const struct perfmirror_command *command)
{
	return command->pid;
}

int perfmirror_command_fd(const struct perfmirror_command *command)
{
	return command->pidfd;
}

int perfmirror_command_start(struct perfmirror_command *command)
{
	ssize_t received;
	int err;

	if (command->channel < 0)
		return fail_with(EALREADY, "%s was started already", command->path);
	/* This fails if a signal has killed the child. Its wait status will show that. */
	send(command->channel, "", 1, MSG_NOSIGNAL);
	received = TEMP_FAILURE_RETRY(recv(command->channel, &err, sizeof(err), MSG_WAITALL));
	close(command->channel);
	command->channel = -1;
	if (received != sizeof(err))
		return 0;

	perfmirror_command_wait(command);
	if (err == ENOENT)
		return fail_with(err, "cannot run %s: its interpreter is not found", command->path);
	return fail_with_errno(err, "cannot run %s", command->path);
}

static bool reap(struct perfmirror_command *command)
{
	if (!command->reaped)
		command->reaped = TEMP_FAILURE_RETRY(waitpid(command->pid, &command->status, 0)) >
				  0;
	return command->reaped;
}

int perfmirror_command_wait(struct perfmirror_command *command)
{
	if (command->channel >= 0)
		return fail_with(EINVAL, "%s was not started", command->path);
	if (!reap(command))
		return fail_with_errno(errno, "cannot wait for %s", command->path);
	return command->status;
}

void perfmirror_command_close(struct perfmirror_command *command)
{
	if (!command)
		return;
	if (command->channel >= 0) {
		/* Closing is not enough, since a later child may hold a copy. */
		shutdown(command->channel, SHUT_RDWR);
		close(command->channel);
		reap(command);
	}
	if (command->pidfd >= 0)
		close(command->pidfd);
	free(command);
}
