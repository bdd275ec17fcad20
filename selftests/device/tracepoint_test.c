// SPDX-License-Identifier: GPL-2.0-only
/* What a tracepoint's raw data brings with it: a check of privilege, and samples of any size. */
#include <linux/capability.h>
#include <sys/syscall.h>

#include "harness.h"
#include "sample_log.h"

#define MAX_STACK "/proc/sys/kernel/perf_event_max_stack"
#define TRACEFS	  "/sys/kernel/tracing/"

static struct perf_event_attr tracepoint(const char *name, __u64 fields)
{
	struct perf_event_attr attr = EVENT(DUMMY, PERF_SAMPLE_RAW | fields, .sample_period = 1);

	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = read_number(format(TRACEFS "events/%s/id", name));
	return attr;
}

/* With an heir, each change of the gate makes the thread's counters anew. */
TEST(counters_are_made_with_the_privilege_of_configure)
{
	struct actor actor = actor_start();
	struct sampler sampler = sampler_watch(actor.pid, ATTR(.inherit = 1), CONFIG(),
					       EVENTS(tracepoint("task/task_rename", 0)));

	actor_call(&actor, start_sleepers, 1);
	set_capabilities(1ULL << CAP_SYS_PTRACE);
	stream_ioctl(&sampler.stream, PERFMIRROR_IOC_PAUSE_SAMPLES, 1);
	actor_call(&actor, marks, 5);
	stream_ioctl(&sampler.stream, PERFMIRROR_IOC_PAUSE_SAMPLES, 0);
	actor_call(&actor, marks, 3);
	EXPECT_EQ(0, stream_stats(&sampler.stream).missed_tasks);
	EXPECT_EQ(3, stream_stats(&sampler.stream).produced[PERF_RECORD_SAMPLE]);
	actor_kill(&actor);
}

#ifdef __x86_64__
/* Fails to open a path of that length, from a frame that is its own caller. */
static long open_in_endless_stack(long length)
{
	static void *frame[] = { frame, open_in_endless_stack };
	static char path[PATH_MAX];
	long result = SYS_openat;

	memset(path, 'x', length);
	asm volatile("xchg %%rbp, %%rbx; syscall; xchg %%rbp, %%rbx"
		     : "+a"(result)
		     : "D"(AT_FDCWD), "S"(path), "d"(O_RDONLY), "b"(frame)
		     : "rcx", "r11", "memory");
	return result;
}

TEST(a_sample_that_no_record_can_hold_is_lost)
{
	struct actor actor = actor_start();
	struct perfmirror_stats stats;
	struct sampler sampler;

	shell("echo 'p:mirror/open do_sys_openat2 path=+0(%si):ustring' >>" TRACEFS
	      "kprobe_events");
	wait_until(!try_write_text(MAX_STACK, format("%d", PERFMIRROR_MAX_STACK)));
	sampler = sampler_watch(actor.pid, ATTR(), CONFIG(.ring_size = 1 << 20),
				EVENTS(tracepoint("mirror/open", PERF_SAMPLE_CALLCHAIN)));
	actor_call(&actor, open_in_endless_stack, 10);
	actor_call(&actor, open_in_endless_stack, 1900);
	stats = stream_stats(&sampler.stream);
	EXPECT_EQ(2, stats.produced[PERF_RECORD_SAMPLE]);
	EXPECT_EQ(1, stats.lost[PERF_RECORD_SAMPLE]);

	actor_kill(&actor);
	stream_close(&sampler.stream);
	wait_until(!try_write_text(MAX_STACK, format("%d", PERF_MAX_STACK_DEPTH)));
	shell("echo '-:mirror/open' >>" TRACEFS "kprobe_events");
}
#endif

TEST_HARNESS_MAIN
