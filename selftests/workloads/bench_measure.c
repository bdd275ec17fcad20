// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: bench_measure SECONDS FILE COMMAND...
 * Runs COMMAND, which may record into FILE, and prints on one line:
 *
 *   - nanoseconds until it ended, from its start or else from its load's start line;
 *   - nanoseconds in which CPU 0 was not idle, from then until SECONDS after
 *     the end, so that work which the kernel puts off is counted too;
 *   - the kernel's records in FILE, and those that FILE reports as lost;
 *   - the peak resident memory of the largest process, in KiB;
 *   - nanoseconds from the start line to the finish line, if the load has one.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

#include "../bench/line.h"
#include "../bench/mark.h"
#include "file/perf_data.h"

/* Types from here on are made by the recorder. */
#define FIRST_USER_TYPE 64

struct lost_record {
	struct perf_event_header header;
	__u64 id;
	__u64 lost;
};

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* /proc/stat has the same, but only to 10 ms. */
static long long idle_time(void)
{
	FILE *file = fopen("/proc/timer_list", "re");
	long long total = 0;
	char line[256];
	int found = 0;

	if (!file)
		err(1, "/proc/timer_list");
	while (found < 2 && fgets(line, sizeof(line), file)) {
		if (strstr(line, ".idle_sleeptime") || strstr(line, ".iowait_sleeptime")) {
			total += strtoll(strchr(line, ':') + 1, NULL, 10);
			found++;
		}
	}
	fclose(file);
	if (found < 2)
		errx(1, "/proc/timer_list has no idle time");
	return total;
}

static void count_records(const char *path, long long *records, long long *lost)
{
	const int fd = open(path, O_RDONLY);
	const struct file_header *file;
	const char *next, *end;
	off_t size;

	if (fd < 0 && errno == ENOENT)
		return;
	size = lseek(fd, 0, SEEK_END);
	file = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (file == MAP_FAILED)
		err(1, "%s", path);
	if (file->data.offset + file->data.size > (__u64)size)
		errx(1, "%s is cut short", path);

	next = (const char *)file + file->data.offset;
	for (end = next + file->data.size; next < end;) {
		const struct lost_record *record = (const void *)next;

		if (!record->header.size)
			errx(1, "%s has an empty record", path);
		if (record->header.type == PERF_RECORD_LOST)
			*lost += record->lost;
		else if (record->header.type < FIRST_USER_TYPE)
			++*records;
		next += record->header.size;
	}
}

static pid_t launch(char **command, int *line)
{
	char number[16];
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "socketpair");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		close(ends[0]);
		snprintf(number, sizeof(number), "%d", ends[1]);
		setenv(LINE_VARIABLE, number, 1);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	close(ends[1]);
	*line = ends[0];
	return pid;
}

static bool load_arrives(int line)
{
	char byte;

	return read(line, &byte, 1) == 1;
}

static void let_load_pass(int line)
{
	if (write(line, "", 1) != 1)
		err(1, "cannot reach the load");
}

int main(int argc, char **argv)
{
	long long start, idle, elapsed, busy, load_time = 0, records = 0, lost = 0;
	int line, status;
	struct rusage usage;
	pid_t pid;

	if (argc < 4)
		errx(2, "give seconds, a file and a command");

	idle = idle_time();
	put_mark(MARK_START);
	start = now();
	pid = launch(argv + 3, &line);
	if (load_arrives(line)) {
		idle = idle_time();
		put_mark(MARK_START);
		start = now();
		let_load_pass(line);
	}
	if (load_arrives(line)) {
		load_time = now() - start;
		let_load_pass(line);
	}
	if (wait4(pid, &status, 0, &usage) < 0)
		err(1, "wait4");
	elapsed = now() - start;
	if (status)
		errx(1, "%s failed with status %#x", argv[3], status);

	sleep(strtol(argv[1], NULL, 10));
	busy = now() - start;
	put_mark(MARK_END);
	busy -= idle_time() - idle;

	count_records(argv[2], &records, &lost);
	printf("%lld %lld %lld %lld %ld %lld\n", elapsed, busy, records, lost, usage.ru_maxrss,
	       load_time);
	return 0;
}
