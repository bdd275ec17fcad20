// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: bench_load [-d DEPTH] [-f FILES] [-p PROCESSES] [-r] [-t THREADS] LOAD COUNT
 * Does one thing COUNT times, for bench_measure. Files are made in the current folder.
 *
 *   -d  put the mapped files this many folders further down
 *   -f  map this many files, and take another one for each call
 *   -p  share COUNT among this many children, each on a CPU of its own
 *   -r  run under SCHED_FIFO, whose work for a switch does not depend on the past
 *   -t  have this many threads; all but one sleep
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../bench/line.h"

#define PAGE	   ((unsigned long)getpagesize())
#define STACK_SIZE (8 * PAGE)
#define MAX_FILES  4096
#define ANY_CHILD  (-1)

static char *mappings[MAX_FILES];
static long nr_files = 1;

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void *map(size_t size, int prot, int fd)
{
	void *start = mmap(NULL, size, prot, MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (start == MAP_FAILED)
		err(1, "mmap");
	return start;
}

static void reap(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0), "waitpid");
	if (status)
		errx(1, "a child failed with status %#x", status);
}

static void map_files(long depth)
{
	char name[32];

	while (depth--) {
		if (mkdir("folder", 0755) && errno != EEXIST)
			err(1, "mkdir");
		must(chdir("folder"), "chdir");
	}
	for (long i = 0; i < nr_files; i++) {
		int fd;

		snprintf(name, sizeof(name), "lib%04ld.so", i);
		fd = must(open(name, O_RDONLY | O_CREAT, 0644), name);
		mappings[i] = map(PAGE, PROT_READ, fd);
		close(fd);
	}
}

static void *sleep_for_good(void *unused __attribute__((unused)))
{
	pause();
	return NULL;
}

static void start_sleepers(long count)
{
	pthread_attr_t attr;
	pthread_t thread;
	char *stacks;

	if (!count)
		return;
	stacks = map(count * STACK_SIZE, PROT_READ | PROT_WRITE, -1);
	pthread_attr_init(&attr);
	for (long i = 0; i < count; i++) {
		pthread_attr_setstack(&attr, stacks + i * STACK_SIZE, STACK_SIZE);
		errno = pthread_create(&thread, &attr, sleep_for_good, NULL);
		if (errno)
			err(1, "pthread_create");
	}
}

static void pin(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

/* Each call changes the protection, and so makes one MMAP2. */
static void load_mprotect(long count)
{
	for (long i = 0; i < count; i++) {
		const int prot = (i / nr_files) % 2 ? PROT_READ : PROT_READ | PROT_EXEC;

		must(mprotect(mappings[i % nr_files], PAGE, prot), "mprotect");
	}
}

/* Each rename makes the module forget the paths of mounts. */
static void load_rename(long count)
{
	static const char *const names[] = { "this", "that" };

	close(must(open(names[0], O_RDONLY | O_CREAT, 0644), names[0]));
	for (long i = 0; i < count; i++) {
		must(rename(names[i % 2], names[!(i % 2)]), "rename");
		must(mprotect(mappings[0], PAGE, i % 2 ? PROT_READ : PROT_READ | PROT_EXEC),
		     "mprotect");
	}
}

static void load_mmap(long count)
{
	const int fd = must(open("lib0000.so", O_RDONLY), "lib0000.so");

	while (count--)
		must(munmap(map(PAGE, PROT_READ | PROT_EXEC, fd), PAGE), "munmap");
}

static void load_fork(long count)
{
	while (count--) {
		const pid_t child = must(fork(), "fork");

		if (!child)
			_exit(0);
		reap(child);
	}
}

static int exit_at_once(void *unused __attribute__((unused)))
{
	return 0;
}

static void load_vfork(long count)
{
	char *stack = (char *)map(STACK_SIZE, PROT_READ | PROT_WRITE, -1) + STACK_SIZE;

	while (count--) {
		must(clone(exit_at_once, stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL), "clone");
		reap(ANY_CHILD);
	}
}

/* On one CPU, a round trip is two context switches. */
static void load_pipe(long count)
{
	int there[2], back[2];
	char byte = 0;

	must(pipe(there), "pipe");
	must(pipe(back), "pipe");
	if (!must(fork(), "fork")) {
		close(there[1]);
		while (must(read(there[0], &byte, 1), "read"))
			must(write(back[1], &byte, 1), "write");
		_exit(0);
	}
	while (count--) {
		must(write(there[1], &byte, 1), "write");
		must(read(back[0], &byte, 1), "read");
	}
	close(there[1]);
	reap(ANY_CHILD);
}

static void load_fault(long count)
{
	volatile char *page = map(PAGE, PROT_READ, -1);

	while (count--) {
		(void)*page;
		must(madvise((void *)page, PAGE, MADV_DONTNEED), "madvise");
	}
}

static void load_shell(long count)
{
	char script[128];

	snprintf(script, sizeof(script),
		 "i=0; while [ $((i += 1)) -le %ld ]; do ls / | sort | cat; done >/dev/null",
		 count);
	execl("/bin/sh", "sh", "-ec", script, NULL);
	err(1, "/bin/sh");
}

static const struct load {
	const char *name;
	void (*run)(long count);
} loads[] = {
	{ "mprotect", load_mprotect }, { "fork", load_fork },	{ "pipe", load_pipe },
	{ "fault", load_fault },       { "shell", load_shell }, { "vfork", load_vfork },
	{ "rename", load_rename },     { "mmap", load_mmap },
};

static const struct load *find_load(const char *name)
{
	for (size_t i = 0; i < sizeof(loads) / sizeof(*loads); i++) {
		if (!strcmp(loads[i].name, name))
			return &loads[i];
	}
	errx(2, "there is no load named %s", name);
}

static long number(const char *text, long min, long max)
{
	char *end;
	const long value = strtol(text, &end, 10);

	if (end == text || *end || value < min || value > max)
		errx(2, "'%s' is not a number from %ld to %ld", text, min, max);
	return value;
}

static void run_in_children(const struct load *load, long count, long processes)
{
	for (long i = 0; i < processes; i++) {
		if (!must(fork(), "fork")) {
			pin(i);
			load->run(count / processes);
			_exit(0);
		}
	}
	while (processes--)
		reap(ANY_CHILD);
}

int main(int argc, char **argv)
{
	long count, depth = 0, processes = 0, threads = 1;
	const struct sched_param lowest = { .sched_priority = 1 };
	const struct load *load;
	int option;

	while ((option = getopt(argc, argv, "d:f:p:rt:")) != -1) {
		if (option == 'd')
			depth = number(optarg, 0, 100);
		else if (option == 'f')
			nr_files = number(optarg, 1, MAX_FILES);
		else if (option == 'p')
			processes = number(optarg, 1, CPU_SETSIZE);
		else if (option == 'r')
			must(sched_setscheduler(0, SCHED_FIFO, &lowest), "sched_setscheduler");
		else if (option == 't')
			threads = number(optarg, 1, 100000);
		else
			return 2;
	}
	if (argc - optind != 2)
		errx(2, "give a load and a count");
	load = find_load(argv[optind]);
	count = number(argv[optind + 1], 0, 1000000000);

	map_files(depth);
	start_sleepers(threads - 1);
	cross_line();
	if (processes)
		run_in_children(load, count, processes);
	else
		load->run(count);
	cross_line();
	return 0;
}
