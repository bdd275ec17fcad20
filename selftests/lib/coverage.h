/* SPDX-License-Identifier: GPL-2.0-only */
/* Comes before each source in a build for scripts/coverage. gcov saves nothing at _exit(). */
#ifndef SELFTESTS_COVERAGE_H
#define SELFTESTS_COVERAGE_H

#include <string.h>
#include <unistd.h>

void __gcov_dump(void);

#ifdef COVERAGE_OF_TEST
/* Only where the harness ends a case, which may have forked thousands of children. */
#define saves_counts(caller) (!strcmp(caller, "__run_test") || strstr(caller, "wrapper_"))
#else
#define saves_counts(caller) 1
#endif

static inline __attribute__((noreturn)) void coverage_exit(int status, int save)
{
	if (save)
		__gcov_dump();
	_exit(status);
}

#define _exit(status) coverage_exit(status, saves_counts(__func__))

#endif
