// SPDX-License-Identifier: GPL-2.0-only
/* Prints the time and the kernel memory that attaching takes, for targets of four sizes. */
#include <err.h>
#include <fcntl.h>
#include <linux/perfmirror.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE	   ((unsigned long)getpagesize())
#define STACK_SIZE (8 * PAGE)
#define ROOT	   "/sys/fs/cgroup"
#define CGROUP	   ROOT "/attach_cost"

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void write_text(const char *path, const char *text)
{
	int fd = must(open(path, O_WRONLY), path);

	must(dprintf(fd, "%s", text), path);
	close(fd);
}

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static long read_number(const char *path)
{
	int fd = must(open(path, O_RDONLY), path);
	char text[32] = {};

	must(read(fd, text, sizeof(text) - 1), path);
	close(fd);
	return strtol(text, NULL, 10);
}

/* The module charges the opener's cgroup, which holds nothing else but this process. */
static long charged_kib(void)
{
	return read_number(CGROUP "/memory.current") / 1024;
}

static void *sleep_for_good(void *unused __attribute__((unused)))
{
	pause();
	return NULL;
}

static void grow(long threads, long mappings)
{
	/* All stacks are one mapping, so that the two sizes vary apart. */
	char *stacks = mmap(NULL, threads * STACK_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	char *pages = mmap(NULL, (mappings + 1) * PAGE, PROT_READ, MAP_PRIVATE,
			   must(open("/proc/self/exe", O_RDONLY), "/proc/self/exe"), 0);
	pthread_attr_t attr;
	pthread_t thread;

	if (stacks == MAP_FAILED || pages == MAP_FAILED)
		err(1, "mmap");
	pthread_attr_init(&attr);
	for (long i = 1; i < threads; i++) {
		pthread_attr_setstack(&attr, stacks + i * STACK_SIZE, STACK_SIZE);
		if (pthread_create(&thread, &attr, sleep_for_good, NULL))
			errx(1, "cannot start thread %ld", i);
	}
	for (long i = 0; i < mappings; i += 2)
		must(mprotect(pages + i * PAGE, PAGE, PROT_READ | PROT_EXEC), "mprotect");
}

static pid_t start_target(long threads, long mappings)
{
	pid_t pid = must(fork(), "fork");
	int status;

	if (!pid) {
		grow(threads, mappings);
		raise(SIGSTOP);
		_exit(0);
	}
	if (waitpid(pid, &status, WUNTRACED) != pid || !WIFSTOPPED(status))
		errx(1, "the target did not start");
	return pid;
}

static int open_stream(void)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_IDENTIFIER,
		.sample_id_all = 1,
		.disabled = 1,
		.inherit = 1,
		.comm = 1,
		.mmap = 1,
		.mmap2 = 1,
		.mmap_data = 1,
	};
	const struct perfmirror_config config = {
		.size = sizeof(config),
		.flags = PERFMIRROR_F_SNAPSHOT,
		.attr = (uintptr_t)&attr,
	};
	int fd = must(open(PERFMIRROR_DEVICE, O_RDONLY | O_NONBLOCK), PERFMIRROR_DEVICE);

	must(ioctl(fd, PERFMIRROR_IOC_CONFIGURE, &config), "CONFIGURE");
	return fd;
}

static void measure(long threads, long mappings)
{
	static char buffer[PERFMIRROR_MAX_RECORD_SIZE];
	struct perfmirror_target target = {
		.size = sizeof(target),
		.kind = PERFMIRROR_TARGET_PROCESS,
		.id = start_target(threads, mappings),
	};
	struct perfmirror_stats stats = { .size = sizeof(stats) };
	double start, hook_time, read_time = 0;
	long empty, peak = 0, got;
	int fd;

	must(mkdir(CGROUP, 0755), CGROUP);
	write_text(CGROUP "/cgroup.procs", "0");
	fd = open_stream();
	empty = charged_kib();

	start = milliseconds();
	must(ioctl(fd, PERFMIRROR_IOC_HOOK, &target), "HOOK");
	must(ioctl(fd, PERFMIRROR_IOC_ENABLE, 0), "ENABLE");
	hook_time = milliseconds() - start;
	do {
		long charged = charged_kib();

		peak = charged > peak ? charged : peak;
		start = milliseconds();
		got = read(fd, buffer, sizeof(buffer));
		read_time += milliseconds() - start;
	} while (got > 0);

	must(ioctl(fd, PERFMIRROR_IOC_STATS, &stats), "STATS");
	printf("%8llu %9llu %8.1f %12.1f %11ld %13ld %10ld\n", stats.delivered[PERF_RECORD_COMM],
	       stats.delivered[PERF_RECORD_MMAP2], hook_time, read_time, empty, peak - empty,
	       stats.tasks * read_number("/sys/kernel/slab/perfmirror_watch/slab_size") / 1024);
	close(fd);
	write_text(ROOT "/cgroup.procs", "0");
	must(rmdir(CGROUP), CGROUP);
	kill(target.id, SIGKILL);
	waitpid(target.id, NULL, 0);
}

int main(void)
{
	write_text(ROOT "/cgroup.subtree_control", "+memory");
	puts("Streams and snapshots are counted in steps of up to 256 KiB for each CPU.");
	puts(" threads  mappings  hook ms  snapshot ms  stream KiB  snapshot KiB  hooks KiB");
	fflush(stdout);
	measure(1, 0);
	measure(1000, 0);
	measure(10000, 0);
	measure(1, 6000);
	measure(1, 60000);
	return 0;
}
