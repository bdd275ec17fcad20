/* SPDX-License-Identifier: GPL-2.0-only */
/* Records that are laid out by hand, for the tests of the file reader and writer. */
#ifndef SELFTESTS_MADE_UP_H
#define SELFTESTS_MADE_UP_H

#include <perfmirror/perfmirror.h>

#include "system.h"

/* That of the made-up machine, whatever this one has. */
#undef PAGE
#define PAGE 4096UL

#define PAIR(low, high)		 ((__u64)(high) << 32 | (low))
#define HEADER(type, misc, size) ((__u64)(size) << 48 | (__u64)(misc) << 32 | (type))

struct made_up {
	struct perf_event_header header;
	__u64 words[31];
};

/* A record of these 64-bit words. */
#define RECORD(type, misc, ...)                                             \
	((const struct perf_event_header *)&(const struct made_up){         \
		{ type, misc, 8 + sizeof((const __u64[]){ __VA_ARGS__ }) }, \
		{ __VA_ARGS__ } })

#define ID 11
/* The sample_id of perfmirror_attr_init(): thread 6 of process 5, on CPU 1. */
#define TRAILER(time) PAIR(5, 6), time, 1, ID
/* "name", with a number in the pid's place to know it by. */
#define COMM(number, time) RECORD(PERF_RECORD_COMM, 0, PAIR(number, 6), 0x656d616e, TRAILER(time))

static inline struct perf_event_attr usual_attr(void)
{
	struct perf_event_attr attr;

	require(!perfmirror_attr_init(&attr, sizeof(attr)));
	return attr;
}

static inline int try_reader(const char *path, struct perfmirror_reader **reader)
{
	const struct perfmirror_reader_opts opts = { .size = sizeof(opts), .path = path };

	return perfmirror_reader_open(&opts, reader);
}

static inline struct perfmirror_reader *open_reader(const char *path)
{
	struct perfmirror_reader *reader;

	if (try_reader(path, &reader))
		die("%s", perfmirror_last_error());
	return reader;
}

static inline int read_step(struct perfmirror_reader *reader,
			    const struct perfmirror_record **record)
{
	int step;

	do {
		step = perfmirror_reader_next(reader, record);
	} while (step == PERFMIRROR_STEP_IDLE);
	return step;
}

/* NULL at the end. */
static inline const struct perfmirror_record *read_record(struct perfmirror_reader *reader)
{
	const struct perfmirror_record *record;
	const int step = read_step(reader, &record);

	if (step < 0)
		die("%s", perfmirror_last_error());
	return step ? record : NULL;
}

/* The last record is followed by the end, or by an error, which goes to *@step. */
static inline long count_to_the_end(struct perfmirror_reader *reader, int *step)
{
	const struct perfmirror_record *record;
	long count = 0;

	while ((*step = read_step(reader, &record)) > 0)
		count++;
	return count;
}

#endif
