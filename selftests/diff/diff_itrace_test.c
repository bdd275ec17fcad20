// SPDX-License-Identifier: GPL-2.0-only
/* ITRACE_START, against what the real kernel writes for the test-only PMU. */
#include "harness.h"
#include "twin.h"

#define ITRACE CONFIG(.flags = PERFMIRROR_F_ITRACE_START)

static bool is_itrace_start(const struct record *r)
{
	return r->type == PERF_RECORD_ITRACE_START;
}

static struct twin watch_with_itrace(pid_t tid, struct perf_event_attr attr)
{
	return twin_with_itrace(stream_watch(tid, attr, ITRACE), attr, tid);
}

static bool starts_each_cpu(struct log *log, __u32 nr_cpus)
{
	for (__u32 cpu = 0; cpu < nr_cpus; cpu++)
		if (!is_itrace_start(FIND(log, r->sample.cpu == cpu)))
			return false;
	return COUNT(log, is_itrace_start(r)) == nr_cpus;
}

TEST(once_on_each_cpu)
{
	struct actor actor = actor_start();
	struct twin switches = watch_with_itrace(actor.pid, ATTR(.comm = 1, .context_switch = 1));
	struct twin alone = watch_with_itrace(actor.pid, ATTR());
	struct twin bare = watch_with_itrace(actor.pid, BARE_ATTR());

	actor_finish(&actor, hop, 6);
	EXPECT_EQ(0, twin_differences(&switches));
	EXPECT_TRUE(starts_each_cpu(&switches.perf, 2));
	EXPECT_TRUE(starts_each_cpu(&switches.mirror.log, 2));
	EXPECT_EQ(0, twin_differences(&alone));
	EXPECT_EQ(2, alone.perf.nr);
	EXPECT_EQ(0, twin_differences(&bare));
	EXPECT_EQ(2, COUNT(&bare.perf, is_itrace_start(r) && r->tid == actor.pid));
}

TEST(first_on_exec)
{
	struct actor actor = actor_start();
	struct twin twin = watch_with_itrace(actor.pid,
					     ATTR(ALL_STATE, .disabled = 1, .enable_on_exec = 1));

	actor_call(&actor, hop, 6);
	actor_finish(&actor, exec_true, 0);
	EXPECT_EQ(0, twin_differences(&twin));
	for (int side = 0; side < 2; side++) {
		struct log *log = side ? &twin.mirror.log : &twin.perf;

		ASSERT_LE(3, log->nr);
		EXPECT_TRUE(is_itrace_start(&log->at[0]));
		EXPECT_TRUE(is_exec(&log->at[1]));
		EXPECT_TRUE(is_mapping(&log->at[2]));
	}
}

TEST(not_while_disabled_and_not_again)
{
	struct actor actor = actor_start();
	struct twin twin = watch_with_itrace(actor.pid, ATTR(.comm = 1, .disabled = 1));

	actor_call(&actor, hop, 6);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(0, twin.perf.nr);
	for (int i = 0; i < 2; i++) {
		twin_enable(&twin, true);
		actor_call(&actor, hop, 6);
		twin_enable(&twin, false);
	}
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_TRUE(starts_each_cpu(&twin.perf, 2));
	actor_kill(&actor);
}

static long hop_in_child(long unused __attribute__((unused)))
{
	pid_t child = must(fork());

	if (!child)
		_exit(hop(6));
	reap(child);
	return child;
}

/* Not compared with perf, which repeats the record until the parent has run on that CPU. */
TEST(names_the_child_that_comes_first)
{
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, ATTR(.comm = 1, .inherit = 1), ITRACE);
	pid_t child = actor_call(&actor, hop_in_child, 0);

	actor_finish(&actor, hop, 6);
	stream_read_to_end(&stream);
	EXPECT_TRUE(starts_each_cpu(&stream.log, 2));
	EXPECT_EQ(child, FIND(&stream.log, r->sample.cpu == 0)->tid);
	EXPECT_EQ(actor.pid, FIND(&stream.log, r->sample.cpu == ACTOR_CPU)->tid);
}

TEST(precedes_the_records_of_a_task_that_is_running)
{
	struct stream stream;

	pin(0);
	stream = stream_watch(0, ATTR(.comm = 1), ITRACE);
	mark(1);
	stream_finish(&stream);
	EXPECT_EQ(2, stream.log.nr);
	EXPECT_TRUE(starts_each_cpu(&stream.log, 1));
}

TEST_HARNESS_MAIN
