// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: bench_profile COUNT COMMAND...
 * Prints the nanoseconds that CPU 0 spends in each kernel function while
 * COMMAND runs, divided by COUNT. "perf record" would not do: it asks for
 * mappings, and so puts perf's own cost into every mprotect. Time with
 * interrupts off goes to the function that turns them on again.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A prime, so that it keeps no step with a loop. */
#define PERIOD	    20011
#define RING_SIZE   (16 << 20)
#define MAX_SYMBOLS (1 << 19)

struct sample {
	struct perf_event_header header;
	__u64 ip;
};

static struct symbol {
	__u64 start;
	char *name;
	long samples;
} symbols[MAX_SYMBOLS] = { { .name = "(user space)" } };
static size_t nr_symbols = 1;

static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[1024], *rest;

	if (!file)
		err(1, "/proc/kallsyms");
	while (nr_symbols < MAX_SYMBOLS && fgets(line, sizeof(line), file)) {
		const __u64 start = strtoull(line, &rest, 16);

		/* What follows is " TYPE NAME". */
		if (rest[1] == 't' || rest[1] == 'T')
			symbols[nr_symbols++] = (struct symbol){
				.start = start,
				.name = strndup(rest + 3, strcspn(rest + 3, "\t\n")),
			};
	}
	fclose(file);
	qsort(symbols, nr_symbols, sizeof(*symbols), by_start);
}

static struct symbol *symbol_at(__u64 ip)
{
	size_t low = 0, high = nr_symbols;

	while (high - low > 1) {
		const size_t middle = (low + high) / 2;

		if (symbols[middle].start <= ip)
			low = middle;
		else
			high = middle;
	}
	return &symbols[low];
}

static void run(char **command)
{
	const pid_t pid = fork();
	int status;

	if (!pid) {
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", command[0]);
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP,
		.exclude_idle = 1,
	};
	const double count = argc > 2 ? strtod(argv[1], NULL) : 0;
	const struct perf_event_mmap_page *ring;
	const struct sample *sample;
	int fd;

	if (count <= 0)
		errx(2, "give a count and a command");
	fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		err(1, "perf_event_open");
	ring = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap");
	run(argv + 2);
	ioctl(fd, PERF_EVENT_IOC_DISABLE);
	if (ring->data_head > RING_SIZE)
		errx(1, "%s ran for too long", argv[2]);

	read_symbols();
	for (__u64 offset = 0; offset < ring->data_head; offset += sample->header.size) {
		sample = (const void *)((const char *)ring + ring->data_offset + offset);
		if (sample->header.type == PERF_RECORD_SAMPLE)
			symbol_at(sample->ip)->samples++;
	}
	for (size_t i = 0; i < nr_symbols; i++) {
		if (symbols[i].samples)
			printf("%.1f %s\n", symbols[i].samples * PERIOD / count, symbols[i].name);
	}
	return 0;
}
