// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: toucher COUNT [FILE]
 * Gives breakpoints a fixed address. It and one child each write COUNT times to each of the
 * four words at 0x10000000, and call the code at 0x10001000 as often. With FILE, they do so
 * again when that exists.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS ((volatile long *)0x10000000)
#define CODE  ((char *)0x10001000)

#ifdef __aarch64__
#define RETURN "\xc0\x03\x5f\xd6"
#else
#define RETURN "\xc3"
#endif

static void touch(long count)
{
	while (count--) {
		for (int i = 0; i < 4; i++)
			WORDS[i] = count;
		((void (*)(void))CODE)();
	}
}

int main(int argc, char **argv)
{
	pid_t child;

	if (argc < 2)
		errx(2, "give a count");
	if (mmap((void *)WORDS, 1 << 16, PROT_READ | PROT_WRITE | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
		err(1, "mmap");
	memcpy(CODE, RETURN, sizeof(RETURN));
	__builtin___clear_cache(CODE, CODE + sizeof(RETURN));

	child = fork();
	if (child < 0)
		err(1, "fork");
	touch(strtol(argv[1], NULL, 10));
	if (argv[2]) {
		while (access(argv[2], F_OK))
			usleep(10000);
		touch(strtol(argv[1], NULL, 10));
	}
	return child && waitpid(child, NULL, 0) < 0;
}
