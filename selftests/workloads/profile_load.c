// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work whose profile is known.
 *   profile_load split SECONDS   70 to 30 in two functions, and some elsewhere
 *   profile_load faults COUNT    four threads, named faulter0 to 3, with COUNT each
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "work_clock.h"

#define UNIT	   20000UL
#define NR_THREADS 4
#define PAGE	   ((long)getpagesize())
#define NR_PAGES   100

static long faults_each;

/* Aligned alike, as a loop's speed depends on where it lies, and marked, so as not to be merged. */
#define SPINNER(name)                                                            \
	__attribute__((noinline, aligned(256))) void name(unsigned long rounds); \
	void name(unsigned long rounds)                                          \
	{                                                                        \
		while (rounds--)                                                 \
			__asm__ volatile("# " #name);                            \
	}

SPINNER(seventy)
SPINNER(thirty)

static void split(double seconds)
{
	void *plugin = dlopen("libprofile_plugin.so", RTLD_NOW);
	void (*plugin_work)(unsigned long rounds) = plugin ? dlsym(plugin, "plugin_work") : NULL;
	struct work_clock clock = {};
	unsigned int seed = 1;

	if (!plugin_work)
		errx(1, "%s", dlerror());
	/* Rounds differ in length, so that they cannot keep step with the samples. */
	while (seconds_worked(&clock) < seconds) {
		const unsigned long unit = UNIT + rand_r(&seed) % UNIT;

		seventy(7 * unit);
		thirty(3 * unit);
		plugin_work(unit);
		for (unsigned long i = 0; i < UNIT / 10; i++)
			rand_r(&seed);
	}
}

static void *fault(void *name)
{
	char *pages = mmap(NULL, NR_PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct work_clock clock = {};

	if (pages == MAP_FAILED)
		err(1, "mmap");
	prctl(PR_SET_NAME, name);
	for (long i = 0; i < faults_each; i++) {
		if (i % NR_PAGES == 0)
			madvise(pages, NR_PAGES * PAGE, MADV_DONTNEED);
		pages[i % NR_PAGES * PAGE] = 1;
	}
	/* A count shows only in a later sample. */
	while (seconds_worked(&clock) < 0.02)
		thirty(UNIT);
	return NULL;
}

static void faults(void)
{
	static char names[NR_THREADS][16];
	pthread_t threads[NR_THREADS];

	/* A thread's pages can merge with the next one's stack, and share its huge page. */
	if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		err(1, "prctl");
	for (int i = 0; i < NR_THREADS; i++) {
		snprintf(names[i], sizeof(names[i]), "faulter%d", i);
		if (pthread_create(&threads[i], NULL, fault, names[i]))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "split")) {
		split(strtod(argv[2], NULL));
	} else if (argc == 3 && !strcmp(argv[1], "faults")) {
		faults_each = strtol(argv[2], NULL, 10);
		faults();
	} else {
		errx(2, "usage: profile_load split SECONDS | faults COUNT");
	}
	return 0;
}
