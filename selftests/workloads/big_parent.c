// SPDX-License-Identifier: GPL-2.0-only
/* Holds 64 MiB, and runs a command after a vfork and after a fork, and then one that is missing. */
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	pid_t pid;

	if (argc < 2 || mmap(NULL, 64 << 20, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
		return 1;
	if (posix_spawnp(&pid, argv[1], NULL, NULL, argv + 1, environ) || wait(NULL) != pid)
		return 1;
	pid = fork();
	if (!pid)
		_exit(execvp(argv[1], argv + 1));
	if (pid < 0 || wait(NULL) != pid)
		return 1;
	return !posix_spawn(&pid, "/missing", NULL, NULL, argv + 1, environ);
}
