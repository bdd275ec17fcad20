// SPDX-License-Identifier: GPL-2.0-only
#include "storm.h"

#include <sys/prctl.h>

#include "system.h"

static long fork_and(void (*function)(void))
{
	pid_t child = fork();

	if (!child) {
		function();
		_exit(0);
	}
	return child > 0 && waitpid(child, NULL, 0) == child;
}

static void rename_self(void)
{
	prctl(PR_SET_NAME, "storm");
}

static void exec_program(void)
{
	execl("/usr/bin/true", "true", NULL);
}

static void *exec_in_thread(void *unused __attribute__((unused)))
{
	exec_program();
	_exit(0);
}

/* The leader is gone, or going, when the other thread takes its pid. */
static void exec_from_another_thread(void)
{
	pthread_t thread;

	if (!pthread_create(&thread, NULL, exec_in_thread, NULL))
		syscall(SYS_exit, 0);
}

static void *short_life(void *unused __attribute__((unused)))
{
	rename_self();
	sched_yield();
	return NULL;
}

static long thread_burst(void)
{
	pthread_t threads[4];
	long count = 0;

	while (count < 4 && !pthread_create(&threads[count], NULL, short_life, NULL))
		count++;
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return count;
}

static long mmap_burst(uint64_t *seed)
{
	int fd = open("/usr/bin/true", O_RDONLY);
	char *start = mmap(NULL, 32 * PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	long count = 0;

	close(fd);
	if (start == MAP_FAILED)
		return 0;
	for (int i = 0; i < 64; i++)
		count += !mprotect(start + random_below(seed, 32) * PAGE, PAGE,
				   random_below(seed, 8));
	munmap(start, 32 * PAGE);
	return count;
}

long storm_burst(enum storm_kind kind, uint64_t *seed)
{
	switch (kind) {
	case STORM_FORK:
		return fork_and(rename_self);
	case STORM_EXEC:
		return fork_and(random_below(seed, 2) ? exec_program : exec_from_another_thread);
	case STORM_THREAD:
		return thread_burst();
	default:
		return mmap_burst(seed);
	}
}
