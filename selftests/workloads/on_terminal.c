// SPDX-License-Identifier: GPL-2.0-only
/* Usage: on_terminal COMMAND...   Runs it on a new terminal, and prints what that shows. */
#include <err.h>
#include <pty.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int terminal, status;
	char text[4096];
	ssize_t size;
	pid_t child;

	if (argc < 2)
		errx(2, "no command");
	child = forkpty(&terminal, NULL, NULL, NULL);
	if (child < 0)
		err(1, "forkpty");
	if (!child) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	while ((size = read(terminal, text, sizeof(text))) > 0) {
		fwrite(text, 1, size, stdout);
		fflush(stdout);
	}
	if (waitpid(child, &status, 0) < 0)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
