// SPDX-License-Identifier: GPL-2.0-only
/* Counters follow tasks: what one thread counts is its own, and other tasks are left alone. */
/* test-runs: everywhere */
#include <linux/fs.h>
#include <linux/sched.h>
#include <sys/resource.h>

#include "harness.h"
#include "sample_log.h"

#define KPROBE_TYPE "/sys/bus/event_source/devices/kprobe/type"
#define PERIOD	    7
#define ROUNDS	    20
#define SMALL	    CONFIG(.ring_size = 64 * PAGE)

#define FAULTS(...) \
	EVENT(PAGE_FAULTS, PERF_SAMPLE_READ, .read_format = PERF_FORMAT_GROUP, __VA_ARGS__)
#define GROUP	   EVENTS(FAULTS(.sample_period = PERIOD), FAULTS())
#define EACH_FAULT EVENTS(EVENT(PAGE_FAULTS, PERF_SAMPLE_ADDR, .sample_period = 1))
#define CLOCK	   EVENTS(EVENT(CPU_CLOCK, 0, .sample_period = MSEC))

/* A child of an actor that works on request. The test and all actors share this memory. */
static struct helper {
	pid_t pid;
	action work;
	long arg;
} * helpers;

/* At a tick, perf takes all faults since the last one that hit the task for those of one tick. */
static long touch_and_await_tick(long count)
{
	touch_pages(count);
	return spin_for_ticks(1);
}

static void serve(struct helper *helper)
{
	for (;;) {
		must(kill(getpid(), SIGSTOP));
		helper->work(helper->arg);
	}
}

static bool is_stopped(pid_t pid)
{
	return is_in_state(pid, 'T');
}

static void call_helper(int number, action work, long arg)
{
	struct helper *helper = &helpers[number];

	wait_until(is_stopped(helper->pid));
	helper->work = work;
	helper->arg = arg;
	must(kill(helper->pid, SIGCONT));
	wait_until(is_stopped(helper->pid));
}

static long fork_helper(long number)
{
	const pid_t pid = fork_tied();

	if (!pid)
		serve(&helpers[number]);
	return pid;
}

/* After a warm-up, it faults only on the pages that it touches. */
static pid_t adopt_helper(int number, pid_t pid)
{
	helpers[number].pid = pid;
	call_helper(number, touch_pages, 1);
	call_helper(number, touch_pages, 1);
	return pid;
}

FIXTURE(tasks)
{
	struct actor actor, neighbour;
	struct sampler sampler;
	const struct log *log;
	char *cgroup;
};

FIXTURE_SETUP(tasks)
{
	helpers = shared_memory(2 * sizeof(*helpers));
	self->log = &self->sampler.stream.log;
	self->actor = actor_start();
	self->neighbour = actor_start();
	/* A warm-up, so that later calls fault only on the pages that they touch. */
	actor_call(&self->actor, touch_pages, 1);
	actor_call(&self->actor, touch_and_await_tick, 1);
}

FIXTURE_TEARDOWN(tasks)
{
	actor_kill(&self->actor);
	actor_kill(&self->neighbour);
	if (self->cgroup)
		remove_cgroup(self->cgroup);
}

static pid_t start_helper(FIXTURE_DATA(tasks) * self, int number)
{
	return adopt_helper(number, actor_call(&self->actor, fork_helper, number));
}

static void watch_family(FIXTURE_DATA(tasks) * self, const struct events *events)
{
	self->sampler = sampler_watch(self->actor.pid, ATTR(.inherit = 1), SMALL, events);
}

static void watch_cgroup(FIXTURE_DATA(tasks) * self, const struct events *events)
{
	self->cgroup = make_cgroup(NULL);
	join_cgroup(self->cgroup, self->actor.pid);
	self->sampler = sampler_open(ATTR(), SMALL, events);
	stream_hook(&self->sampler.stream, PERFMIRROR_TARGET_CGROUP,
		    must(open(self->cgroup, O_RDONLY)));
}

static long samples_of(FIXTURE_DATA(tasks) * self, pid_t tid)
{
	sampler_drain(&self->sampler);
	return COUNT(self->log, is_sample(r) && r->sample.tid == tid);
}

/* How many samples perf's tools would not give exactly a period of both events. */
static long count_uneven_steps(const struct log *log)
{
	__u64 last[2][2] = {};
	long uneven = 0;

	for (const struct record *r = log->at; r < log->at + log->nr; r++) {
		for (int i = 0; i < 2; i++) {
			uneven += sample_of(r)->values[i].value - last[r->sample.cpu][i] != PERIOD;
			last[r->sample.cpu][i] = sample_of(r)->values[i].value;
		}
	}
	return uneven;
}

/* Siblings that follow each other on a CPU are those whose counters perf would swap. */
static long touch_and_yield(long count)
{
	for (int i = 0; i < ROUNDS * PERIOD; i++) {
		touch_pages(count);
		sched_yield();
	}
	return 0;
}

TEST_F(tasks, siblings_keep_their_own_periods_and_values)
{
	long before[2];

	watch_family(self, GROUP);
	for (int i = 0; i < 2; i++) {
		start_helper(self, i);
		call_helper(i, touch_and_yield, 1);
		before[i] = samples_of(self, helpers[i].pid);
		helpers[i].arg = 1 + 2 * i;
	}
	for (int i = 0; i < 2; i++)
		must(kill(helpers[i].pid, SIGCONT));
	wait_until(is_stopped(helpers[0].pid) && is_stopped(helpers[1].pid));

	EXPECT_EQ(ROUNDS, samples_of(self, helpers[0].pid) - before[0]);
	EXPECT_EQ(3 * ROUNDS, samples_of(self, helpers[1].pid) - before[1]);
	EXPECT_EQ(0, count_uneven_steps(self->log));
}

static long touch_on_other_cpu(long count)
{
	pin(!ACTOR_CPU);
	touch_pages(count);
	return pin(ACTOR_CPU);
}

TEST_F(tasks, a_thread_takes_its_counts_to_another_cpu)
{
	actor_call(&self->actor, touch_on_other_cpu, 1);
	watch_family(self, GROUP);
	for (int i = 0; i < PERIOD; i++) {
		actor_call(&self->actor, touch_pages, 3);
		actor_call(&self->actor, touch_on_other_cpu, 2);
	}
	EXPECT_EQ(5, samples_of(self, self->actor.pid));
	EXPECT_LT(0, COUNT(self->log, r->sample.cpu != ACTOR_CPU));
	EXPECT_EQ(0, count_uneven_steps(self->log));
}

static void take_turns_with_neighbour(FIXTURE_DATA(tasks) * self, int rounds)
{
	for (int i = 0; i < rounds; i++) {
		actor_call(&self->actor, touch_pages, 1);
		actor_call(&self->neighbour, touch_pages, 100);
	}
}

static __u64 add_up_periods(const struct log *log)
{
	__u64 sum = 0;

	for (const struct record *r = log->at; r < log->at + log->nr; r++)
		sum += is_sample(r) ? sample_of(r)->period : 0;
	return sum;
}

#define BY_FREQUENCY EVENT(PAGE_FAULTS, PERF_SAMPLE_PERIOD, .freq = 1, .sample_freq = 2000)

/* With one fault for a tick, and a pause after it, the period stays 1. */
static void compare_frequency(struct __test_metadata *_metadata, FIXTURE_DATA(tasks) * self)
{
	const struct perf_event_attr event = BY_FREQUENCY;
	struct sampler perf = self->sampler;
	struct perf_rings *rings;

	require(!perfmirror__perf_rings_open(&rings, &event, self->actor.pid, 0, 64 * PAGE));
	for (int i = 0; i < 5 * ROUNDS; i++) {
		actor_call(&self->actor, touch_and_await_tick, 1);
		actor_call(&self->neighbour, touch_pages, 100);
		usleep(1000);
	}
	sampler_take(&perf, rings);

	EXPECT_EQ(5 * ROUNDS, add_up_periods(&perf.stream.log));
	EXPECT_EQ(perf.stream.log.nr, samples_of(self, self->actor.pid));
	EXPECT_EQ(5 * ROUNDS, add_up_periods(self->log));
}

TEST_F(tasks, a_neighbour_does_not_raise_a_threads_period)
{
	watch_family(self, EVENTS(BY_FREQUENCY));
	compare_frequency(_metadata, self);
}

TEST_F(tasks, a_neighbour_does_not_raise_a_cgroups_period)
{
	watch_cgroup(self, EVENTS(BY_FREQUENCY));
	compare_frequency(_metadata, self);
}

TEST_F(tasks, a_neighbour_uses_up_none_of_a_cgroups_period)
{
	watch_cgroup(self, GROUP);
	take_turns_with_neighbour(self, 5 * PERIOD);
	EXPECT_EQ(5, samples_of(self, self->actor.pid));
	EXPECT_EQ(0, count_uneven_steps(self->log));
}

TEST_F(tasks, a_cgroups_clock_stands_still_for_a_neighbour)
{
	watch_cgroup(self, EVENTS(EVENT(CPU_CLOCK, PERF_SAMPLE_READ, .sample_period = 20 * MSEC)));
	while (samples_of(self, self->actor.pid) < 3) {
		actor_call(&self->actor, spin, 2 * MSEC);
		actor_call(&self->neighbour, spin, 25 * MSEC);
	}
	/* A timer can be late, but one that had run on for the neighbour would be early. */
	for (size_t i = 0; i < self->log->nr; i++)
		EXPECT_LE((i + 1) * 19 * MSEC, sample_of(&self->log->at[i])->values[0].value);
}

TEST_F(tasks, a_cgroup_has_the_switches_that_take_its_tasks_out)
{
	struct perf_event_attr event = EVENT(CONTEXT_SWITCHES, 0, .sample_period = 1);
	__u64 switches;
	int fd;

	watch_cgroup(self, EVENTS(event));
	fd = must(syscall(SYS_perf_event_open, &event, self->actor.pid, -1, -1, 0));
	take_turns_with_neighbour(self, ROUNDS);
	require(read(fd, &switches, sizeof(switches)) == sizeof(switches));
	EXPECT_LE(ROUNDS, switches);
	EXPECT_EQ(switches, samples_of(self, self->actor.pid));
}

static long join_and_touch(long cgroup)
{
	join_cgroup((const char *)cgroup, getpid());
	return touch_pages(ROUNDS);
}

TEST_F(tasks, a_task_that_joins_a_cgroup_is_sampled_at_once)
{
	watch_cgroup(self, EACH_FAULT);
	join_and_touch((long)self->cgroup);
	join_cgroup(NULL, getpid());
	EXPECT_LE(ROUNDS, samples_of(self, getpid()));
}

/* How often a clock's timer fires on the actors' CPU, while @actor or else helper 0 spins. */
static __u64 interrupts_during(struct actor *actor)
{
	struct perf_event_attr attr = {
		.type = read_number(KPROBE_TYPE),
		.size = sizeof(attr),
		.kprobe_func = (uintptr_t) "perf_swevent_hrtimer",
	};
	const int fd = must(syscall(SYS_perf_event_open, &attr, -1, ACTOR_CPU, -1, 0));
	__u64 count;

	if (actor)
		actor_call(actor, spin_for_ticks, 10);
	else
		call_helper(0, spin_for_ticks, 10);
	require(read(fd, &count, sizeof(count)) == sizeof(count));
	close(fd);
	return count;
}

TEST_F(tasks, only_watched_threads_take_interrupts)
{
	watch_family(self, CLOCK);
	start_helper(self, 0);
	EXPECT_EQ(0, interrupts_during(&self->neighbour));
	EXPECT_LT(0, interrupts_during(NULL));

	stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_DISABLE, 0);
	EXPECT_EQ(0, interrupts_during(NULL));
	stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_ENABLE, 0);
	EXPECT_LT(0, interrupts_during(NULL));
}

TEST_F(tasks, an_heir_takes_no_interrupts_after_unhook)
{
	watch_family(self, CLOCK);
	EXPECT_EQ(0, try_unhook(self->sampler.stream.fd, PERFMIRROR_TARGET_THREAD,
				start_helper(self, 0)));
	EXPECT_EQ(0, interrupts_during(NULL));
	EXPECT_LT(0, interrupts_during(&self->actor));
}

TEST_F(tasks, only_a_cgroups_tasks_take_interrupts)
{
	watch_cgroup(self, CLOCK);
	EXPECT_LT(0, interrupts_during(&self->actor));
	EXPECT_EQ(0, interrupts_during(&self->neighbour));
}

TEST_F(tasks, an_heir_goes_on_where_it_was_when_its_parent_is_unhooked)
{
	long before;
	pid_t heir;

	watch_family(self, GROUP);
	heir = start_helper(self, 0);
	before = samples_of(self, heir);
	call_helper(0, touch_pages, 3);
	EXPECT_EQ(0,
		  try_unhook(self->sampler.stream.fd, PERFMIRROR_TARGET_THREAD, self->actor.pid));
	call_helper(0, touch_pages, 2 * PERIOD - 3);
	EXPECT_EQ(2, samples_of(self, heir) - before);
	EXPECT_EQ(0, count_uneven_steps(self->log));
}

TEST_F(tasks, short_spells_add_up_to_a_period)
{
	long before;
	pid_t heir;

	watch_family(self, GROUP);
	heir = start_helper(self, 0);
	before = samples_of(self, heir);
	for (int i = 0; i < PERIOD; i++) {
		call_helper(0, touch_pages, 2);
		stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_DISABLE, 0);
		call_helper(0, touch_pages, 100);
		stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_ENABLE, 0);
	}
	EXPECT_EQ(2, samples_of(self, heir) - before);
	EXPECT_EQ(0, count_uneven_steps(self->log));
}

/* The kernel stores the pidfd after it has copied the counters, and before the probe on the fork. */
static long fork_helper_with_pidfd_in(long path)
{
	const int fd = must(open((const char *)path, O_RDWR));
	const struct clone_args args = {
		.flags = CLONE_PIDFD,
		.pidfd = (uintptr_t)map(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
		.exit_signal = SIGCHLD,
	};
	const pid_t pid = must(syscall(SYS_clone3, &args, sizeof(args)));

	if (!pid)
		serve(&helpers[0]);
	return pid;
}

static bool each_fault_is_sampled_once(FIXTURE_DATA(tasks) * self)
{
	const long before = samples_of(self, helpers[0].pid);

	call_helper(0, touch_pages, ROUNDS);
	return samples_of(self, helpers[0].pid) - before == ROUNDS;
}

TEST_F(tasks, a_fork_that_is_under_way_at_hook)
{
	static const char path[] = "/mnt/ext4/pidfd";
	const int disk = must(open("/mnt/ext4", O_RDONLY));
	pid_t child;

	create_file(path, "....", 4);
	/* The store waits for the thaw. */
	must(ioctl(disk, FIFREEZE, 0));
	actor_post(&self->actor, fork_helper_with_pidfd_in, (long)path);
	wait_until_blocked(self->actor.pid, SYS_clone3);
	wait_until(is_in_state(self->actor.pid, 'D'));
	watch_family(self, EACH_FAULT);
	must(ioctl(disk, FITHAW, 0));

	child = adopt_helper(0, actor_wait(&self->actor));
	wait_until(each_fault_is_sampled_once(self));
	must(kill(child, SIGKILL));
	must(unlink(path));
}

static void *start_threads_for_ever(void *unused __attribute__((unused)))
{
	while (thread_and_mark(0))
		;
	return NULL;
}

static long start_churn(long count)
{
	start_sleepers(count);
	for (int i = 0; i < 3; i++)
		start_thread(start_threads_for_ever, NULL);
	return 0;
}

TEST_F(tasks, many_threads_need_no_descriptors)
{
	const struct rlimit few = { 32, 32 };
	long before;

	actor_call(&self->actor, start_churn, 200);
	must(setrlimit(RLIMIT_NOFILE, &few));
	self->sampler = sampler_open(ATTR(.inherit = 1), CONFIG(), EACH_FAULT);
	stream_hook(&self->sampler.stream, PERFMIRROR_TARGET_PROCESS, self->actor.pid);
	actor_call(&self->actor, touch_pages, 1);
	before = samples_of(self, self->actor.pid);
	actor_call(&self->actor, touch_pages, ROUNDS);
	EXPECT_EQ(ROUNDS, samples_of(self, self->actor.pid) - before);
	EXPECT_EQ(0, stream_stats(&self->sampler.stream).missed_tasks);
}

TEST_HARNESS_MAIN
