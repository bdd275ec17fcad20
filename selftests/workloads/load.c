// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: load STEP...
 * Gives the tests of the tool something to record. The steps run in order:
 *
 *   threads N   start N threads that sleep
 *   maps N      make N executable mappings of ./load.map that stay
 *   churn N     map and unmap it N times, the i-th time at page i of the file
 *   name TEXT   rename the thread
 *   create F    create the file F
 *   await F     wait until F exists
 *   ask F       create F, and wait until it is removed
 *   asleep PID  wait until that process sleeps
 *   stopped PID wait until it is stopped
 *   nap MS      sleep
 *   signal N    send signal N to the parent
 *   pause       sleep until killed
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define STACK_SIZE (64 * 1024)
#define POLL_US	   10000

static void *sleep_for_ever(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static void start_threads(long count)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	while (count--) {
		if (pthread_create(&thread, &attr, sleep_for_ever, NULL))
			errx(1, "cannot start a thread");
	}
}

static int create(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CREAT, 0644);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

/* Mappings that stay all have offset 0, so that neighbours do not merge. */
static void map_pages(long count, int keep)
{
	const long page = sysconf(_SC_PAGESIZE);
	const int fd = create("load.map");

	for (long i = 0; i < count; i++) {
		void *address = mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd,
				     keep ? 0 : i * page);

		if (address == MAP_FAILED)
			err(1, "mmap");
		if (!keep)
			munmap(address, page);
	}
	close(fd);
}

static bool has_state(const char *pid, const char *state)
{
	char path[64], text[512] = "";
	int fd;

	snprintf(path, sizeof(path), "/proc/%s/status", pid);
	fd = open(path, O_RDONLY);
	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		err(1, "%s", path);
	close(fd);
	return strstr(text, state);
}

static void run_step(const char *step, const char *value)
{
	const long number = strtol(value, NULL, 10);

	if (!strcmp(step, "threads")) {
		start_threads(number);
	} else if (!strcmp(step, "maps") || !strcmp(step, "churn")) {
		map_pages(number, !strcmp(step, "maps"));
	} else if (!strcmp(step, "name")) {
		prctl(PR_SET_NAME, value);
	} else if (!strcmp(step, "create")) {
		close(create(value));
	} else if (!strcmp(step, "await")) {
		while (access(value, F_OK))
			usleep(POLL_US);
	} else if (!strcmp(step, "ask")) {
		close(create(value));
		while (!access(value, F_OK))
			usleep(POLL_US);
	} else if (!strcmp(step, "asleep") || !strcmp(step, "stopped")) {
		while (!has_state(value, strcmp(step, "asleep") ? "State:\tT" : "State:\tS"))
			usleep(POLL_US);
	} else if (!strcmp(step, "nap")) {
		usleep(number * 1000);
	} else if (!strcmp(step, "signal")) {
		kill(getppid(), number);
	} else {
		errx(2, "unknown step %s", step);
	}
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i += 2) {
		if (!strcmp(argv[i], "pause"))
			sleep_for_ever(NULL);
		if (i + 1 == argc)
			errx(2, "%s needs a value", argv[i]);
		run_step(argv[i], argv[i + 1]);
	}
	return 0;
}
