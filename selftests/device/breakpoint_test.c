// SPDX-License-Identifier: GPL-2.0-only
/* A thread has only a few slots for breakpoints, which its copies of a parent's also take. */
/* test-runs: twice */
#include <linux/hw_breakpoint.h>

#include "harness.h"
#include "sample_log.h"

#define PAUSES 50

static struct perf_event_attr breakpoint(size_t index)
{
	static long words[4];
	struct perf_event_attr attr = EVENT(DUMMY, 0, .sample_period = 1, .exclude_kernel = 1);

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.config = 0;
	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (uintptr_t)&words[index];
	attr.bp_len = sizeof(words[index]);
	return attr;
}

/* Each child lives until the next has been forked, or the module would not need to serve it. */
static long fork_for_ever(long unused __attribute__((unused)))
{
	for (pid_t older = 0;;) {
		const pid_t child = fork_sleeper(0);

		if (older) {
			must(kill(older, SIGKILL));
			must(waitpid(older, NULL, 0));
		}
		older = child;
	}
}

/* With heirs, each change makes the parent's breakpoints anew, one after the other. */
TEST(a_child_that_is_forked_meanwhile_is_not_missed)
{
	struct actor actor = actor_start();
	struct sampler sampler =
		sampler_watch(actor.pid, ATTR(.inherit = 1), CONFIG(),
			      EVENTS(breakpoint(0), breakpoint(1), breakpoint(2), breakpoint(3)));

	pin(!ACTOR_CPU);
	actor_post(&actor, fork_for_ever, 0);
	for (int i = 0; i < 2 * PAUSES; i++) {
		wait_until(stream_stats(&sampler.stream).tasks > 1);
		stream_ioctl(&sampler.stream, PERFMIRROR_IOC_PAUSE_SAMPLES, !(i % 2));
	}
	EXPECT_EQ(0, stream_stats(&sampler.stream).missed_tasks);
	actor_kill(&actor);
}

TEST_HARNESS_MAIN
