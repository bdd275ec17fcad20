// SPDX-License-Identifier: GPL-2.0-only
/* Overflow. stream_read_to_end() checks that delivered + lost = produced for each type. */
#include "harness.h"

#define ONE_PAGE CONFIG(.ring_size = PAGE)

static bool is_lost(const struct record *r)
{
	return r->type == PERF_RECORD_LOST;
}

static long overflow_with_each_type(long unused __attribute__((unused)))
{
	marks(100);
	for (int i = 0; i < 7; i++)
		map_code(0);
	for (int i = 0; i < 3; i++)
		fork_and_mark(i);
	return 0;
}

TEST(counted_by_type)
{
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid,
					    ATTR(.comm = 1, .mmap = 1, .mmap2 = 1, .inherit = 1),
					    ONE_PAGE);
	struct perfmirror_stats stats;

	actor_finish(&actor, overflow_with_each_type, 0);
	stream_read_to_end(&stream);
	stats = stream_stats(&stream);
	EXPECT_EQ(103, stats.produced[PERF_RECORD_COMM]);
	EXPECT_EQ(PAGE / MARK_SIZE, stats.delivered[PERF_RECORD_COMM]);
	EXPECT_EQ(7, stats.lost[PERF_RECORD_MMAP2]);
	EXPECT_EQ(3, stats.lost[PERF_RECORD_FORK]);
	EXPECT_EQ(4, stats.lost[PERF_RECORD_EXIT]);
	EXPECT_EQ(0, stats.lost[PERF_RECORD_LOST]);
	/* The newest are dropped, never the oldest. */
	for (size_t i = 0; i < PAGE / MARK_SIZE; i++)
		EXPECT_TRUE(is_mark(&stream.log.at[i], i));
}

TEST(last_gap_is_reported_alone_for_each_cpu)
{
	struct stream stream = stream_open(ATTR(.comm = 1), ONE_PAGE);
	struct actor first = actor_start(), last = actor_start();
	struct log *log = &stream.log;

	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, first.pid);
	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, last.pid);
	for (int cpu = 0; cpu < 2; cpu++) {
		actor_call(&first, pin, cpu);
		actor_call(&first, marks, 100 + cpu);
	}
	actor_call(&last, marks, 5);
	stream_drain(&stream);

	ASSERT_EQ(2, COUNT(log, is_lost(r)));
	for (__u32 cpu = 0; cpu < 2; cpu++) {
		const struct record *lost = FIND(log, is_lost(r) && r->sample.cpu == cpu);

		EXPECT_EQ(stream_id(&stream, cpu), lost->id);
		EXPECT_EQ(lost->id, lost->sample.identifier);
		EXPECT_EQ(cpu ? 106 : 100,
			  lost->lost + COUNT(log, r < lost && !is_lost(r) && r->sample.cpu == cpu));
		EXPECT_EQ(cpu ? last.pid : first.pid, lost->sample.tid);
	}

	/* The loss is not reported a second time. */
	log_clear(log);
	actor_call(&last, mark, 1);
	stream_finish(&stream);
	EXPECT_EQ(1, log->nr);
}

TEST(each_gap_is_exact_under_a_slow_reader)
{
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, ATTR(.comm = 1), ONE_PAGE);
	long next = 0, count = scaled(30000);
	uint64_t seed = 1;

	pin(0);
	actor_post(&actor, marks_and_exit, count);
	do {
		/* Every so often, wait for a new loss, so that there surely are some. */
		__u64 lost = stream_stats(&stream).lost[PERF_RECORD_COMM];

		if (!random_below(&seed, 20))
			wait_until(stream_stats(&stream).lost[PERF_RECORD_COMM] > lost ||
				   !stream_stats(&stream).tasks);
	} while (stream_read_next(&stream, 128 + random_below(&seed, PAGE)));
	stream_read_to_end(&stream);
	reap(actor.pid);

	EXPECT_LT(0, stream.log.lost);
	for (const struct record *r = stream.log.at; r < stream.log.at + stream.log.nr; r++) {
		if (r->type == PERF_RECORD_COMM)
			ASSERT_EQ(next, strtol(r->name, NULL, 10));
		next += is_lost(r) ? (long)r->lost : 1;
	}
	/* The marks and the EXIT. */
	EXPECT_EQ(count + 1, next);
}

TEST(a_full_stream_does_not_disturb_another)
{
	struct actor actor = actor_start();
	struct stream small = stream_watch(actor.pid, ATTR(.comm = 1), ONE_PAGE);
	struct stream large = stream_watch(actor.pid, ATTR(.comm = 1), CONFIG());

	actor_finish(&actor, marks, 500);
	stream_read_to_end(&small);
	stream_read_to_end(&large);
	EXPECT_LT(400, small.log.lost);
	EXPECT_EQ(0, large.log.lost);
	EXPECT_EQ(501, large.log.nr);
}

TEST_HARNESS_MAIN
