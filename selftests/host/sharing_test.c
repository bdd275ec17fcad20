// SPDX-License-Identifier: GPL-2.0-only
/*
 * The library's list of shared ranges: against a model, and at sizes at which a
 * quadratic method would run into the harness's time-out.
 */
#include <kselftest_harness.h>

#include "made_up.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 60

#define PARENT 1

static struct perfmirror_sharing *sharing;

static void feed(__u32 type, __u32 pid, const void *body)
{
	const struct perfmirror_record record = { .type = type,
						  .pid = pid,
						  .tid = pid,
						  .time = 1,
						  .body = body };

	if (!sharing)
		must(perfmirror_sharing_open(&sharing));
	must(perfmirror_sharing_feed(sharing, &record));
}

/* In pages. An @ino of 0 is anonymous memory. */
static void feed_map(__u32 pid, __u64 first, __u64 length, __u64 ino, __u64 offset)
{
	const struct perfmirror_mmap_record map = {
		.pid = pid,
		.tid = pid,
		.addr = first * PAGE,
		.len = length * PAGE,
		.pgoff = offset * PAGE,
		.maj = ino ? 8 : 0,
		.ino = ino,
		.filename = ino ? "/file" : "//anon",
	};

	feed(PERF_RECORD_MMAP2, pid, &map);
}

static void feed_task(__u32 type, __u32 pid, __u32 parent)
{
	feed(type, pid, &(struct perfmirror_task_record){ pid, parent, pid, parent, 1 });
}

struct totals {
	long ranges;
	long pids;
};

static int add_up(void *context, const struct perfmirror_shared_range *range)
{
	struct totals *totals = context;

	for (size_t i = 1; i < range->nr_pids; i++)
		require(range->pids[i - 1] < range->pids[i]);
	totals->ranges++;
	totals->pids += range->nr_pids;
	return 0;
}

static void finish(int (*visit)(void *, const struct perfmirror_shared_range *), void *context)
{
	must(perfmirror_sharing_finish(sharing, visit, context));
	perfmirror_sharing_close(sharing);
	sharing = NULL;
}

TEST(a_million_processes_on_one_range)
{
	const long count = 1000000;
	struct totals totals = {};

	for (long pid = 1; pid <= count; pid++) {
		feed_map(pid, 1, 1, 7, 0);
		feed_task(PERF_RECORD_EXIT, pid, 0);
	}
	finish(add_up, &totals);
	EXPECT_EQ(1, totals.ranges);
	EXPECT_EQ(count, totals.pids);
}

FIXTURE(forks){};

FIXTURE_VARIANT(forks)
{
	__u64 ino;
	/* From one mapping's offset to the next one's. */
	__u64 step;
};

FIXTURE_VARIANT_ADD(forks, of_anonymous_memory){ 0, 0 };
FIXTURE_VARIANT_ADD(forks, of_one_page_of_a_file){ 7, 0 };
FIXTURE_VARIANT_ADD(forks, of_a_file_page_by_page){ 7, 1 };

FIXTURE_SETUP(forks)
{
}

FIXTURE_TEARDOWN(forks)
{
}

/* The parent changes a mapping before each fork, so no two children inherit the same tree. */
TEST_F(forks, many_of_many_mappings)
{
	const long count = 50000;
	struct totals totals = {};

	for (long i = 0; i < count; i++)
		feed_map(PARENT, 2 * i, 1, variant->ino, i * variant->step);
	for (long i = 0; i < count; i++) {
		feed_map(PARENT, 2 * i, 1, variant->ino, i * variant->step);
		feed_task(PERF_RECORD_FORK, PARENT + 1 + i, PARENT);
		feed_task(PERF_RECORD_EXIT, PARENT + 1 + i, PARENT);
	}
	finish(add_up, &totals);
	EXPECT_EQ(variant->ino ? 1 : 0, totals.ranges);
	EXPECT_EQ(variant->ino ? count + 1 : 0, totals.pids);
}

#define NR_PIDS	   64
#define NR_PAGES   400
#define NR_FILES   3
#define FILE_PAGES 64

static struct model {
	/* What each process has at each address. */
	struct page {
		__u8 ino;
		__u8 offset;
	} pages[NR_PIDS][NR_PAGES];
	/* For each page of a file, a bit for each process: as expected, and as listed. */
	__u64 users[NR_FILES + 1][FILE_PAGES];
	__u64 listed[NR_FILES + 1][FILE_PAGES];
} model;

static void map_at_random(uint64_t *seed, __u32 pid)
{
	const __u64 length = 1 + random_below(seed, 3);
	const __u64 first = random_below(seed, NR_PAGES - length);
	const __u64 ino = random_below(seed, 2) ? 1 + random_below(seed, NR_FILES) : 0;
	/* Mostly the same few pages, so that subtrees have spans worth keeping. */
	const __u64 offset = random_below(seed, random_below(seed, 8) ? 4 : FILE_PAGES - length);

	feed_map(pid, first, length, ino, offset);
	for (__u64 i = 0; i < length; i++) {
		model.pages[pid][first + i] = (struct page){ ino, offset + i };
		model.users[ino][offset + i] |= 1ULL << pid;
	}
}

static void fork_in_model(__u32 child, __u32 parent)
{
	feed_task(PERF_RECORD_FORK, child, parent);
	memcpy(model.pages[child], model.pages[parent], sizeof(model.pages[child]));
	for (const struct page *page = model.pages[child]; page < model.pages[child] + NR_PAGES;
	     page++)
		model.users[page->ino][page->offset] |= 1ULL << child;
}

static int note_listed(void *context, const struct perfmirror_shared_range *range)
{
	(void)context;
	for (__u64 page = range->start / PAGE; page < range->end / PAGE; page++) {
		for (size_t i = 0; i < range->nr_pids; i++)
			model.listed[range->file->ino][page] |= 1ULL << range->pids[i];
	}
	return 0;
}

TEST(random_families_against_a_model)
{
	for (uint64_t round = 0; round < 30; round++) {
		uint64_t seed = round;
		__u32 alive[NR_PIDS] = { PARENT }, nr_alive = 1;

		memset(&model, 0, sizeof(model));
		for (int i = 0; i < 300; i++)
			map_at_random(&seed, PARENT);
		for (__u32 child = PARENT + 1; child < NR_PIDS; child++) {
			fork_in_model(child, alive[random_below(&seed, nr_alive)]);
			if (random_below(&seed, 4))
				feed_task(PERF_RECORD_EXIT, child, PARENT);
			else
				alive[nr_alive++] = child;
			for (int i = random_below(&seed, 30); i; i--)
				map_at_random(&seed, alive[random_below(&seed, nr_alive)]);
		}
		finish(note_listed, NULL);

		for (int ino = 1; ino <= NR_FILES; ino++) {
			for (int page = 0; page < FILE_PAGES; page++) {
				const __u64 users = model.users[ino][page];

				ASSERT_EQ(users & (users - 1) ? users : 0, model.listed[ino][page]);
			}
		}
	}
}

TEST_HARNESS_MAIN
