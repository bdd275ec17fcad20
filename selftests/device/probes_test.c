// SPDX-License-Identifier: GPL-2.0-only
/* The probes share an ftrace_ops, and still come and go one by one. */
#include <stdatomic.h>

#include "actor.h"
#include "harness.h"
#include "stream.h"

static atomic_bool *done;

static bool is_probed(const char *function)
{
	return !system(format("grep -qw %s /sys/kernel/tracing/enabled_functions", function));
}

static long mark_until_done(long unused __attribute__((unused)))
{
	long count = 0;

	while (!*done) {
		mark(count++);
		usleep(100);
	}
	return count;
}

TEST(one_misses_nothing_while_another_comes_and_goes)
{
	struct stream steady, brief;
	struct actor actor;
	long count;

	done = shared_memory(sizeof(*done));
	actor = actor_start();
	steady = stream_watch(actor.pid, ATTR(.comm = 1), CONFIG(.ring_size = 16 << 20));
	actor_post(&actor, mark_until_done, 0);

	/* The probes of earlier tests stay for a second. */
	wait_until(!is_probed("perf_event_mmap"));
	brief = stream_open(ATTR(.mmap = 1), CONFIG());
	EXPECT_TRUE(is_probed("perf_event_mmap"));
	stream_close(&brief);
	wait_until(!is_probed("perf_event_mmap"));
	EXPECT_TRUE(is_probed("perf_event_comm"));

	*done = true;
	count = actor_wait(&actor);
	stream_finish(&steady);
	EXPECT_LT(0, count);
	EXPECT_EQ(count, COUNT(&steady.log, r->type == PERF_RECORD_COMM));
	actor_kill(&actor);

	stream_close(&steady);
	wait_until(!is_probed("perf_event_comm"));
	EXPECT_FALSE(is_probed("perf_event_exit_task"));
}

TEST_HARNESS_MAIN
