// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: bench_merge RECORDS
 * Times the module's own merge in user space, on up to 256 rings, and checks
 * that every record comes out, in order.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "core/merge.c" /* NOLINT(bugprone-suspicious-include) */

#define MAX_RINGS 256
#define RING_SIZE (512 * 1024)
#define READ_SIZE (256 * 1024)
#define ROUNDS	  5

/* An MMAP2 with a path of 23 bytes. */
struct record {
	struct perf_event_header header;
	char body[104];
	u64 time;
	u64 cpu;
};

static struct mirror_ring rings[MAX_RINGS];
static u64 ticks;

static u64 tick(void)
{
	return ++ticks;
}

static double cpu_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Mapped twice in a row, as in the module. */
static void init_ring(struct mirror_ring *ring)
{
	const int fd = memfd_create("ring", 0), prot = PROT_READ | PROT_WRITE;

	ring->size = RING_SIZE;
	ring->clock = tick;
	if (fd < 0 || ftruncate(fd, RING_SIZE))
		err(1, "cannot make a ring");
	ring->data = mmap(NULL, 2 * RING_SIZE, prot, MAP_SHARED, fd, 0);
	if (ring->data == MAP_FAILED || mmap(ring->data + RING_SIZE, RING_SIZE, prot,
					     MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
		err(1, "cannot map a ring");
	close(fd);
}

static void write_record(struct mirror_ring *ring)
{
	struct record *record;
	u64 key;

	mirror_ring_enter(ring);
	record = mirror_ring_reserve(ring, sizeof(*record), &key);
	if (!record)
		errx(1, "a ring is full");
	*record = (struct record){
		.header = { .type = PERF_RECORD_MMAP2, .size = sizeof(*record) },
		.time = key,
	};
	mirror_ring_leave(ring);
}

/* Writes @burst records at a time to a random ring, until one is at its watermark. */
static void fill(unsigned int nr_rings, unsigned int burst)
{
	struct mirror_ring *ring;

	do {
		ring = &rings[random() % nr_rings];
		for (unsigned int i = 0; i < burst; i++)
			write_record(ring);
	} while (mirror_ring_fill(ring) < ring->size / 2);
}

/* Reads one batch, whose first record has the time @due. Returns the nanoseconds taken. */
static double drain(unsigned int nr_rings, u64 due)
{
	static struct record buffer[READ_SIZE / sizeof(struct record)];
	struct mirror_cursor heap[MAX_RINGS];
	struct mirror_merge merge = {
		.format.time_from_end = sizeof(struct record) - offsetof(struct record, time),
		.horizon = ticks,
		.heap = heap,
	};
	double spent = 0, start = cpu_nanoseconds();
	int more;

	for (unsigned int i = 0; i < nr_rings; i++)
		mirror_merge_add(&merge, &rings[i], mirror_ring_head(&rings[i]));
	do {
		struct iov_iter to = { .next = (char *)buffer, .count = sizeof(buffer) };

		more = mirror_merge_copy(&merge, &to);
		spent += cpu_nanoseconds() - start;
		for (const struct record *record = buffer; (char *)record < to.next; record++) {
			if (record->time != due++)
				errx(1, "a record is missing or out of order");
		}
		start = cpu_nanoseconds();
	} while (more);
	if (due != ticks + 1)
		errx(1, "records were left behind");
	return spent;
}

/* The best round's nanoseconds per record. */
static double measure(unsigned int nr_rings, unsigned int burst, u64 records)
{
	double best = 1e9;

	for (int round = 0; round < ROUNDS; round++) {
		const u64 before = ticks;
		double spent = 0;

		while (ticks - before < records) {
			const u64 first = ticks + 1;

			fill(nr_rings, burst);
			spent += drain(nr_rings, first);
		}
		best = min(best, spent / (ticks - before));
	}
	return best;
}

int main(int argc, char **argv)
{
	const long records = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	if (records <= 0)
		errx(2, "give a number of records");
	for (int i = 0; i < MAX_RINGS; i++)
		init_ring(&rings[i]);
	puts("| Rings | Nanoseconds a record, each from a random ring | In bursts of 16 |");
	puts("|---|--:|--:|");
	for (unsigned int nr_rings = 1; nr_rings <= MAX_RINGS; nr_rings *= 4) {
		const double singly = measure(nr_rings, 1, records);

		printf("| %u | %.1f | %.1f |\n", nr_rings, singly, measure(nr_rings, 16, records));
	}
	return 0;
}
