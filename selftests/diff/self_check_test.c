// SPDX-License-Identifier: GPL-2.0-only
/* The check that "perf test" makes of the kernel's records, made of the mirror's. */
#include "harness.h"

FIXTURE(sleep_1){};

FIXTURE_VARIANT(sleep_1)
{
	__u32 type;
};

FIXTURE_VARIANT_ADD(sleep_1, mmap){ PERF_RECORD_MMAP };
FIXTURE_VARIANT_ADD(sleep_1, mmap2){ PERF_RECORD_MMAP2 };

FIXTURE_SETUP(sleep_1)
{
}

FIXTURE_TEARDOWN(sleep_1)
{
}

static long exec_sleep(long unused __attribute__((unused)))
{
	return must(execlp("sleep", "sleep", "1", NULL));
}

TEST_F(sleep_1, records_and_their_fields)
{
	static const char *const mapped[] = { "/sleep", "/libc.so", "/ld-linux", "[vdso]" };
	struct perf_event_attr attr = ATTR(.comm = 1, .mmap = 1, .disabled = 1, .enable_on_exec = 1,
					   .mmap2 = variant->type == PERF_RECORD_MMAP2);
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, attr, CONFIG());
	struct log *log = &stream.log;
	__u64 time = now(CLOCK_MONOTONIC);

	actor_finish(&actor, exec_sleep, 0);
	stream_read_to_end(&stream);

	ASSERT_EQ(2 + ARRAY_SIZE(mapped), log->nr);
	EXPECT_EQ(PERF_RECORD_COMM, log->at[0].type);
	EXPECT_STREQ("sleep", log->at[0].name);
	for (size_t i = 0; i < ARRAY_SIZE(mapped); i++)
		EXPECT_EQ(1, COUNT(log, r->type == variant->type && strstr(r->name, mapped[i])));
	EXPECT_EQ(PERF_RECORD_EXIT, log->at[log->nr - 1].type);
	EXPECT_LE(time + SEC, log->at[log->nr - 1].time);

	for (const struct record *r = log->at; r < log->at + log->nr; r++) {
		EXPECT_EQ(actor.pid, r->pid);
		EXPECT_EQ(actor.pid, r->tid);
		EXPECT_EQ(actor.pid, r->sample.pid);
		EXPECT_EQ(actor.pid, r->sample.tid);
		EXPECT_EQ(ACTOR_CPU, r->sample.cpu);
		EXPECT_LE(time, r->sample.time);
		time = r->sample.time;
	}
	EXPECT_LE(time, now(CLOCK_MONOTONIC));
}

TEST_HARNESS_MAIN
