// SPDX-License-Identifier: GPL-2.0-only
/* bare_exec FUNCTION SCRIPT: starts "sh -c SCRIPT" by that function of libc, with no environment. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	char *const words[] = { "sh", "-c", argv[argc - 1], NULL }, *const nothing[] = { NULL };
	const char *const shell = "/bin/sh";

	if (argc != 3)
		errx(2, "usage: bare_exec FUNCTION SCRIPT");
	clearenv();
	if (!strcmp(argv[1], "execl"))
		execl(shell, "sh", "-c", argv[2], NULL);
	else if (!strcmp(argv[1], "execlp"))
		execlp("sh", "sh", "-c", argv[2], NULL);
	else if (!strcmp(argv[1], "execle"))
		execle(shell, "sh", "-c", argv[2], NULL, nothing);
	else if (!strcmp(argv[1], "fexecve"))
		fexecve(open(shell, O_RDONLY | O_CLOEXEC), words, nothing);
	else if (!strcmp(argv[1], "execveat"))
		execveat(AT_FDCWD, shell, words, nothing, 0);
	err(1, "%s", argv[1]);
}
