// SPDX-License-Identifier: GPL-2.0-only
/* The times and the ids in records. */
#include "harness.h"

#define HOUR (3600 * SEC)

static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME,
				    CLOCK_REALTIME, CLOCK_TAI };
#define NR_CLOCKS ARRAY_SIZE(clocks)

static struct stream watch_self(clockid_t clock, __s64 offset)
{
	struct perf_event_attr attr = ATTR(.comm = 1);

	attr.clockid = clock;
	return stream_watch(0, attr,
			    CONFIG(.time_offset = offset, .ring_size = PAGE,
				   .flags = PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_NOTICES));
}

TEST(each_clock_follows_its_steps_and_keeps_the_order)
{
	static const long steps[] = { 0, -3600, 7200, -3600 };
	__u64 before[ARRAY_SIZE(steps)][NR_CLOCKS], after[ARRAY_SIZE(steps)][NR_CLOCKS];
	struct stream streams[NR_CLOCKS];

	for (size_t c = 0; c < NR_CLOCKS; c++)
		streams[c] = watch_self(clocks[c], 0);
	set_tai_offset(37);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		/* Alternate between two CPUs, so that read() has to merge their rings. */
		pin(i % 2);
		step_clock(steps[i]);
		for (size_t c = 0; c < NR_CLOCKS; c++)
			before[i][c] = now(clocks[c]);
		mark(i);
		for (size_t c = 0; c < NR_CLOCKS; c++)
			after[i][c] = now(clocks[c]);
	}
	set_tai_offset(0);

	for (size_t c = 0; c < NR_CLOCKS; c++) {
		const struct log *log = &streams[c].log;

		stream_drain(&streams[c]);
		ASSERT_EQ(ARRAY_SIZE(steps), log->nr);
		for (size_t i = 0; i < log->nr; i++) {
			EXPECT_TRUE(is_mark(&log->at[i], i));
			EXPECT_LE(before[i][c], log->at[i].sample.time);
			EXPECT_GE(after[i][c], log->at[i].sample.time);
		}
		EXPECT_EQ(clocks[c] == CLOCK_REALTIME || clocks[c] == CLOCK_TAI,
			  log->at[1].sample.time < log->at[0].sample.time);
	}
}

TEST(time_offset_moves_every_time)
{
	const struct {
		clockid_t clock;
		__s64 offset;
	} cases[] = { { CLOCK_MONOTONIC, HOUR },
		      { CLOCK_MONOTONIC, -now(CLOCK_MONOTONIC) },
		      { CLOCK_REALTIME, -HOUR } };

	pin(0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct stream stream = watch_self(cases[i].clock, cases[i].offset);
		__u64 after, before = now(cases[i].clock) + cases[i].offset;
		struct log *log = &stream.log;

		fork_and_mark(1);
		marks(100);
		stream_ioctl(&stream, PERFMIRROR_IOC_SNAPSHOT, 0);
		stream_finish(&stream);
		after = now(cases[i].clock) + cases[i].offset;

		EXPECT_EQ(0, COUNT(log, r->sample.time < before || r->sample.time > after));
		EXPECT_EQ(0, COUNT(log, r->time && (r->time < before || r->time > after)));
		/* The live FORK, the snapshot's FORK, and its BEGIN and END. */
		EXPECT_EQ(4, COUNT(log, r->time));
		EXPECT_EQ(1, COUNT(log, r->type == PERF_RECORD_LOST));
	}
}

static void add_unique(__u64 *ids, size_t *nr, __u64 id)
{
	require(id);
	for (size_t i = 0; i < *nr; i++)
		if (ids[i] == id)
			die("id %llu is used twice", id);
	ids[(*nr)++] = id;
}

static long hop_with_children(long unused __attribute__((unused)))
{
	for (int i = 0; i < 3; i++) {
		pid_t child = must(fork());

		if (!child)
			_exit(hop(4));
		reap(child);
	}
	return hop(4);
}

/* Checks each record's ids, and adds the stream's to @ids. */
static void collect_ids(struct stream *stream, pid_t watched, __u64 *ids, size_t *nr)
{
	struct log *log = &stream->log;

	add_unique(ids, nr, stream_id(stream, 0));
	add_unique(ids, nr, stream_id(stream, 1));
	add_unique(ids, nr, stream_id(stream, PERFMIRROR_NO_CPU));
	for (const struct record *at = log->at; at < log->at + log->nr; at++) {
		const struct record *first = FIND(log, r->sample.tid == at->sample.tid &&
							       r->sample.cpu == at->sample.cpu);

		require(at->sample.id == stream_id(stream, at->sample.cpu));
		require(at->sample.identifier == at->sample.id);
		require(at->sample.stream_id == first->sample.stream_id);
		if (at->sample.tid == watched)
			require(at->sample.stream_id == at->sample.id);
		else if (at == first)
			add_unique(ids, nr, at->sample.stream_id);
	}
}

TEST(no_id_is_used_twice)
{
	__u64 ids[64];
	size_t nr = 0;

	for (int round = 0; round < 2; round++) {
		struct actor actor = actor_start();
		struct stream streams[2];

		for (int i = 0; i < 2; i++)
			streams[i] = stream_watch(actor.pid, ATTR(.comm = 1, .inherit = 1),
						  CONFIG());
		actor_finish(&actor, hop_with_children, 0);
		for (int i = 0; i < 2; i++) {
			stream_read_to_end(&streams[i]);
			collect_ids(&streams[i], actor.pid, ids, &nr);
			stream_close(&streams[i]);
		}
	}
	EXPECT_EQ(4 * (3 + 3 * 2), nr);
}

TEST(id_base)
{
	const __u64 base = 1ULL << 62;
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, ATTR(.comm = 1, .inherit = 1),
					    CONFIG(.id_base = base));
	__u64 ids[16];
	size_t nr = 0;

	actor_finish(&actor, hop_with_children, 0);
	stream_read_to_end(&stream);
	collect_ids(&stream, actor.pid, ids, &nr);
	EXPECT_EQ(base, ids[0]);
	EXPECT_EQ(3 + 3 * 2, nr);
	for (size_t i = 0; i < nr; i++)
		EXPECT_LE(base, ids[i]);
}

TEST_HARNESS_MAIN
