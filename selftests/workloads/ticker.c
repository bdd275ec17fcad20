// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: ticker STEP...
 * Each tick prints "tick" and the time, and then makes a page fault. So a test can tell
 * exactly which ticks a recording of page faults covers. The steps run in order:
 *
 *   for MS        tick for that long
 *   until GLOB    tick until a file matches
 *   map COUNT     make that many mappings of code, so that a snapshot takes long
 *   signal        print "mark" and the time, and send SIGUSR2 to the parent
 *   crash         die of SIGSEGV
 */
#include <err.h>
#include <glob.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define TICK_US 10000

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void tick(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	dprintf(STDOUT_FILENO, "tick %.6f\n", now());
	*(volatile char *)page = 1;
	munmap(page, 1);
	usleep(TICK_US);
}

/* Neighbours differ in their protection, and so are not merged. */
static void map(long count)
{
	while (count--) {
		const int prot = PROT_EXEC | (count % 2 ? PROT_READ : 0);

		if (mmap(NULL, 1, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
			err(1, "mmap");
	}
}

static bool matches(const char *pattern)
{
	glob_t found;
	const bool any = !glob(pattern, 0, NULL, &found);

	globfree(&found);
	return any;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "signal")) {
			dprintf(STDOUT_FILENO, "mark %.6f\n", now());
			kill(getppid(), SIGUSR2);
		} else if (!strcmp(argv[i], "crash")) {
			raise(SIGSEGV);
		} else if (!strcmp(argv[i], "map") && i + 1 < argc) {
			map(strtol(argv[++i], NULL, 10));
		} else if (!strcmp(argv[i], "for") && i + 1 < argc) {
			const double end = now() + strtod(argv[++i], NULL) / 1000;

			while (now() < end)
				tick();
		} else if (!strcmp(argv[i], "until") && i + 1 < argc) {
			for (i++; !matches(argv[i]);)
				tick();
		} else {
			errx(2, "bad step %s", argv[i]);
		}
	}
	return 0;
}
