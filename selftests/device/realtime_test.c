// SPDX-License-Identifier: GPL-2.0-only
/* Wake-ups among real-time tasks. On PREEMPT_RT they pass through threads, which can starve. */
#include <stdatomic.h>

#include "harness.h"

#define HOG_PRIORITY	40
#define READER_PRIORITY 90

static atomic_int nr_hogs, marks_wanted;
static atomic_bool done;

static void set_fifo(int priority)
{
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void *hog(void *cpu)
{
	pin((long)cpu);
	set_fifo(HOG_PRIORITY);
	nr_hogs++;
	while (!done) {
		if (marks_wanted && atomic_exchange(&marks_wanted, 0))
			mark(1);
	}
	return NULL;
}

/* Whether a record wakes the reader while every CPU runs a real-time task that never sleeps. */
static bool wakes_among_hogs(struct perf_event_attr attr, struct perfmirror_config config)
{
	const long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct stream stream = stream_open(attr, config);
	pthread_t hogs[nr_cpus];
	bool woken;

	stream_hook(&stream, PERFMIRROR_TARGET_PROCESS, 0);
	set_fifo(READER_PRIORITY);
	for (long cpu = 0; cpu < nr_cpus; cpu++)
		hogs[cpu] = start_thread(hog, (void *)cpu);
	wait_until(nr_hogs == nr_cpus);

	stream_drain(&stream);
	marks_wanted = 1;
	woken = stream_poll(&stream, 10 * 1000) == POLLIN;
	done = true;
	for (long cpu = 0; cpu < nr_cpus; cpu++)
		pthread_join(hogs[cpu], NULL);
	return woken;
}

TEST(max_latency_holds_among_hogs)
{
	EXPECT_TRUE(wakes_among_hogs(ATTR(.comm = 1, .inherit = 1, .watermark = 1),
				     CONFIG(.max_latency_ms = 10)));
}

static bool falls_quiet(struct stream *stream)
{
	stream_drain(stream);
	return !stream_poll(stream, 30);
}

TEST(switches_of_a_wakeup_cause_no_other)
{
	struct stream stream = stream_open(ATTR(.context_switch = 1), CONFIG());

	ASSERT_EQ(0, try_target(stream.fd, PERFMIRROR_IOC_HOOK, PERFMIRROR_TARGET_ALL,
				PERFMIRROR_TARGET_F_EXCLUDE_SELF, 0));
	shell("true");
	/* Else a thread would end poll()'s time-out on PREEMPT_RT, with a switch of its own. */
	set_fifo(READER_PRIORITY);
	ASSERT_EQ(POLLIN, stream_poll(&stream, PATIENCE_SECONDS * 1000));
	wait_until(falls_quiet(&stream));
}

TEST_HARNESS_MAIN
