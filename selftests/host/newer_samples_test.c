// SPDX-License-Identifier: GPL-2.0-only
/* What newer kernels put in samples: deferred call chains, SIMD registers and branches. */
#include <kselftest_harness.h>

#include "maps_story.h"

#define DEFERRED_MARK ((__u64)-640)
#define ABI_64_SIMD   (PERF_SAMPLE_REGS_ABI_64 | 4)

/* Each has one frame in the kernel, 0xa. */
#define SAMPLE(tid, time, cookie)                                                             \
	RECORD(PERF_RECORD_SAMPLE, 0, ID, PAIR(5, tid), time, 1, 4, PERF_CONTEXT_KERNEL, 0xa, \
	       DEFERRED_MARK, cookie)
#define FRAMES(tid, time, cookie, first, second)                                                \
	RECORD(PERFMIRROR_RECORD_CALLCHAIN_DEFERRED, 0, cookie, 2, first, second, PAIR(5, tid), \
	       time, 1, ID)
#define EXIT(tid, time) \
	RECORD(PERF_RECORD_EXIT, 0, PAIR(5, 1), PAIR(tid, 1), time, PAIR(5, tid), time, 1, ID)

static void begin(__u64 fields)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_type |= fields;
	attr.sample_regs_user = 3;
	attr.sample_regs_intr = 1;
	story_begin_with(attr);
}

static void put(const struct perf_event_header *record)
{
	must(perfmirror_writer_write(story.writer, record));
}

static struct perfmirror_reader *finish(void)
{
	must(perfmirror_writer_close(story.writer));
	return open_reader(STORY);
}

static char *put_frame(char *out, __u64 frame)
{
	if (frame == PERF_CONTEXT_KERNEL || frame == PERF_CONTEXT_USER)
		return stpcpy(out, frame == PERF_CONTEXT_USER ? "U" : "K");
	return out + (frame == DEFERRED_MARK ? sprintf(out, "?") : sprintf(out, "%llx", frame));
}

/* The time of each record, and for a sample its frames. */
static const char *chains(void)
{
	struct perfmirror_reader *reader = finish();
	const struct perfmirror_record *record;
	static char text[256];
	char *out = text;

	while ((record = read_record(reader))) {
		out += sprintf(out, " %llu", record->time);
		for (size_t i = 0;
		     record->type == PERF_RECORD_SAMPLE && i < record->sample->nr_callchain; i++)
			out = put_frame(out, record->sample->callchain[i]);
	}
	require(!perfmirror_reader_info(reader)->malformed);
	perfmirror_reader_close(reader);
	return text + 1;
}

TEST(samples_get_their_user_frames_and_keep_their_order)
{
	const char *text;

	begin(PERF_SAMPLE_CALLCHAIN);
	put(SAMPLE(6, 1, 100));
	put(SAMPLE(7, 2, 200));
	put(SAMPLE(6, 3, 100));
	put(FRAMES(7, 4, 200, 0xd, 0xe));
	put(COMM(1, 5));
	put(FRAMES(6, 6, 100, 0xb, 0xc));
	/* On the way back to user mode. */
	put(SAMPLE(6, 7, 100));
	text = chains();
	EXPECT_STREQ("1KaUbc 2KaUde 3KaUbc 4 5 6 7KaUbc", text);
}

TEST(a_sample_whose_frames_are_missing_gets_no_others)
{
	const char *text;

	begin(PERF_SAMPLE_CALLCHAIN);
	put(SAMPLE(6, 1, 100));
	put(SAMPLE(7, 2, 200));
	put(FRAMES(6, 3, 101, 0xb, 0xc));
	put(SAMPLE(8, 4, 300));
	put(EXIT(8, 5));
	put(FRAMES(8, 6, 300, 0xd, 0xe));
	text = chains();
	EXPECT_STREQ("1Ka? 2Ka? 3 4KaUde 5 6", text);
}

TEST(a_record_that_waits_keeps_its_companion)
{
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;

	begin(PERF_SAMPLE_CALLCHAIN);
	put(SAMPLE(6, 1, 100));
	put(EXIT(7, 2));
	put(RECORD(PERFMIRROR_RECORD_SYNTH, 0, PERFMIRROR_SYNTH_COMPANION, ID, PAIR(5, 7),
		   PAIR(1, 24), 2, PAIR(PERFMIRROR_ITEM_CONTAINER, 16), 33, 44, PAIR(5, 7), 2, 1,
		   ID));
	put(FRAMES(6, 3, 100, 0xb, 0xc));
	/* More frames than it has room for. */
	put(RECORD(PERFMIRROR_RECORD_CALLCHAIN_DEFERRED, 0, 101, 1ULL << 61, TRAILER(4)));
	reader = finish();
	EXPECT_EQ(100U, read_record(reader)->sample->deferred_cookie);
	record = read_record(reader);
	ASSERT_NE(NULL, record->companion);
	EXPECT_EQ(33U, record->companion->container->cgroup);
	record = read_record(reader);
	EXPECT_EQ(100U, record->deferred->cookie);
	ASSERT_EQ(2U, record->deferred->nr_callchain);
	EXPECT_EQ(0xcU, record->deferred->callchain[1]);
	EXPECT_EQ(NULL, read_record(reader));
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->malformed);
	perfmirror_reader_close(reader);
}

TEST(the_cgroup_is_found_behind_simd_registers)
{
	struct perfmirror_reader *reader;

	begin(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_CGROUP);
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, PAIR(5, 6), 1, 1,
		   /* two vectors of two words, and a predicate */
		   ABI_64_SIMD, 9, 9, 2, 2, 1, 1, 9, 9, 9, 9, 9,
		   /* none of either */
		   ABI_64_SIMD, 9, 0, 8, 0, 1, 77));
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, PAIR(5, 6), 2, 1, 0, PERF_SAMPLE_REGS_ABI_64, 9, 78));
	/* Their number of words wraps around to 0. */
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, PAIR(5, 6), 3, 1, 0, ABI_64_SIMD, 9, 1ULL << 32,
		   1ULL << 32, 0, 0, 79));
	reader = finish();
	EXPECT_EQ(77U, read_record(reader)->sample->cgroup);
	EXPECT_EQ(78U, read_record(reader)->sample->cgroup);
	EXPECT_EQ(NULL, read_record(reader));
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->malformed);
	perfmirror_reader_close(reader);
}

TEST(the_cgroup_is_found_behind_a_branch_stack)
{
	struct perfmirror_reader *reader;

	begin(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CGROUP);
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, PAIR(5, 6), 1, 1, 2, 9, 9, 9, 9, 9, 9, 77));
	/* It has more branches than words. */
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, PAIR(5, 6), 2, 1, 1ULL << 61, 78));
	reader = finish();
	EXPECT_EQ(77U, read_record(reader)->sample->cgroup);
	EXPECT_EQ(NULL, read_record(reader));
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->malformed);
	perfmirror_reader_close(reader);
}

TEST_HARNESS_MAIN
