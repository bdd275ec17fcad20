// SPDX-License-Identifier: GPL-2.0-only
/* How a stream shares the PMU, shown on a test-only one with two counters for each CPU. */
#include "harness.h"
#include "sample_log.h"

#define MODULE	 "perfmirror_test_counters"
#define PMU_TYPE "/sys/bus/event_source/devices/perfmirror_counters/type"
#define IN_USE	 "/sys/module/" MODULE "/parameters/in_use"
#define REFCNT	 "/sys/module/" MODULE "/refcnt"
#define NR_CPUS	 2

#define SINGLE(name) hardware(PERF_COUNT_HW_##name, 1000000)
#define MEMBER(name) hardware(PERF_COUNT_HW_##name, 0)
#define SMALL	     CONFIG(.ring_size = 4 * PAGE)
#define ON_EXEC	     ATTR(.disabled = 1, .enable_on_exec = 1, .inherit = 1)

/* The upper half of config names the PMU, so that a real one stays out of it. */
static struct perf_event_attr hardware(__u64 config, __u64 period)
{
	struct perf_event_attr attr = EVENT(DUMMY, 0, .sample_period = period);

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = (__u64)read_number(PMU_TYPE) << 32 | config;
	return attr;
}

static long in_use(void)
{
	return read_number(IN_USE);
}

/* Another user of CPU 1's counters, which perf puts in an error state if it finds none. */
static int open_pinned(void)
{
	struct perf_event_attr attr = MEMBER(CPU_CYCLES);

	attr.pinned = 1;
	return must(syscall(SYS_perf_event_open, &attr, -1, 1, -1, 0));
}

static bool is_counting(int fd)
{
	__u64 count;

	return read(fd, &count, sizeof(count)) == sizeof(count);
}

static __u64 time_off(struct sampler *sampler, __u32 event)
{
	const struct perfmirror_event_stats stats = sampler_event_stats(sampler, event);

	return stats.time_enabled - stats.time_running;
}

static struct sampler watch_all(struct perf_event_attr attr, const struct events *events)
{
	struct sampler sampler = sampler_open(attr, CONFIG(), events);

	stream_hook(&sampler.stream, PERFMIRROR_TARGET_ALL, 0);
	return sampler;
}

/* Also after a case that has died, or other tests would take the module for a real PMU. */
static void remove_pmu(void)
{
	set_cpu_online(1, true);
	/* A child of the case can hold its events for a moment longer. */
	wait_until(!read_number(REFCNT));
	unload_module(MODULE);
}

FIXTURE(pmu)
{
	struct sampler sampler;
	struct stream *stream;
};

FIXTURE_SETUP(pmu)
{
	load_module(MODULE, "for_tasks=0");
	self->stream = &self->sampler.stream;
}

FIXTURE_TEARDOWN_PARENT(pmu)
{
	remove_pmu();
}

TEST_F(pmu, a_disabled_stream_holds_no_counter)
{
	__u64 enabled;

	self->sampler = watch_all(ATTR(.disabled = 1),
				  EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS)));
	EXPECT_EQ(0, sampler_event_stats(&self->sampler, 1).time_enabled);
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(0, in_use());
		stream_ioctl(self->stream, PERFMIRROR_IOC_ENABLE, 0);
		EXPECT_EQ(2 * NR_CPUS, in_use());
		stream_ioctl(self->stream, i ? PERFMIRROR_IOC_STOP : PERFMIRROR_IOC_DISABLE, 0);
	}
	EXPECT_EQ(0, in_use());
	enabled = sampler_event_stats(&self->sampler, 1).time_enabled;
	EXPECT_LT(0, enabled);
	EXPECT_EQ(enabled, sampler_event_stats(&self->sampler, 1).time_running);
}

TEST_F(pmu, single_events_give_way_to_pinned_ones)
{
	int first, second;

	self->sampler = watch_all(ATTR(), EVENTS(SINGLE(CPU_CYCLES),
						 EVENT(PAGE_FAULTS, 0, .sample_period = 1000)));
	first = open_pinned();
	second = open_pinned();
	EXPECT_TRUE(is_counting(first));
	EXPECT_TRUE(is_counting(second));
	wait_until(time_off(&self->sampler, 1) > 50 * MSEC);
	EXPECT_EQ(0, time_off(&self->sampler, 2));

	close(first);
	close(second);
	wait_until(in_use() == NR_CPUS);
}

TEST_F(pmu, single_events_take_turns)
{
	const struct perf_event_attr event = SINGLE(CPU_CYCLES);
	double shares = 0;

	self->sampler = watch_all(ATTR(), EVENTS(event, event, event, event));
	for (__u32 i = 1; i <= 4; i++) {
		wait_until(sampler_event_stats(&self->sampler, i).time_running > 200 * MSEC);
		wait_until(time_off(&self->sampler, i) > 200 * MSEC);
	}
	stream_ioctl(self->stream, PERFMIRROR_IOC_STOP, 0);

	/* However the turns fell, two counters were busy all the time. */
	for (__u32 i = 1; i <= 4; i++) {
		const struct perfmirror_event_stats stats = sampler_event_stats(&self->sampler, i);

		shares += (double)stats.time_running / (double)stats.time_enabled;
	}
	EXPECT_EQ(2, (int)(shares + 0.5));
}

TEST_F(pmu, a_group_needs_room_for_all_its_events)
{
	const struct events *group = EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS));
	int neighbour;

	/* One that comes after CONFIGURE keeps its place. */
	self->sampler = watch_all(ATTR(.disabled = 1), group);
	neighbour = open_pinned();
	EXPECT_EQ(ENOSPC, errno_of(ioctl(self->stream->fd, PERFMIRROR_IOC_ENABLE, 0)));
	EXPECT_EQ(1, in_use());
	EXPECT_TRUE(is_counting(neighbour));

	close(neighbour);
	stream_ioctl(self->stream, PERFMIRROR_IOC_ENABLE, 0);
	EXPECT_EQ(2 * NR_CPUS, in_use());
}

TEST_F(pmu, a_group_is_started_with_the_privilege_of_configure)
{
	self->sampler = watch_all(ATTR(.disabled = 1),
				  EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS)));
	set_capabilities(0);
	stream_ioctl(self->stream, PERFMIRROR_IOC_ENABLE, 0);
	set_capabilities(~0ULL);
	EXPECT_EQ(2 * NR_CPUS, in_use());
}

/* Older pinned events go first. perf's times stand still for the loser, so the module keeps them. */
TEST_F(pmu, a_group_that_loses_its_place_is_off_the_pmu)
{
	const int older = open_pinned();

	must(ioctl(older, PERF_EVENT_IOC_DISABLE, 0));
	self->sampler = watch_all(ATTR(), EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS)));
	must(ioctl(older, PERF_EVENT_IOC_ENABLE, 0));
	wait_until(time_off(&self->sampler, 2) > 50 * MSEC);
	EXPECT_EQ(0, time_off(&self->sampler, 1));
}

TEST_F(pmu, a_new_cpu_gets_counters_only_while_they_are_needed)
{
	self->sampler = watch_all(ATTR(.disabled = 1), EVENTS(SINGLE(CPU_CYCLES)));
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	stream_ioctl(self->stream, PERFMIRROR_IOC_DISABLE, 0);
	EXPECT_EQ(0, in_use());
	stream_ioctl(self->stream, PERFMIRROR_IOC_ENABLE, 0);
	EXPECT_EQ(NR_CPUS, in_use());
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	wait_until(in_use() == NR_CPUS);
}

TEST_F(pmu, one_type_of_core_lacks_the_event)
{
	const struct perf_event_attr faults = EVENT(PAGE_FAULTS, PERF_SAMPLE_READ,
						    .sample_period = 1,
						    .read_format = PERF_FORMAT_GROUP);
	const struct log *log = &self->stream->log;
	struct perfmirror_event_stats stats;

	EXPECT_EQ(ENOENT, try_configure_events(device_open(), ATTR(), SMALL,
					       EVENTS(SINGLE(REF_CPU_CYCLES))));
	self->sampler = watch_all(ATTR(), EVENTS(faults, MEMBER(BUS_CYCLES)));
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		pin(cpu);
		touch_pages(10);
	}
	sampler_finish(&self->sampler);
	EXPECT_LE(10, COUNT(log, r->sample.cpu == 0 && !sample_of(r)->values[1].value));
	EXPECT_LE(10, COUNT(log, r->sample.cpu == 1 && sample_of(r)->values[1].value));
	stats = sampler_event_stats(&self->sampler, 2);
	EXPECT_EQ(NR_CPUS, stats.nr_cpus);
	EXPECT_EQ(1, stats.nr_cpus_lacking);
	EXPECT_EQ(stats.time_enabled, stats.time_running);

	/* Where the leader is missing, its member takes no counter either. */
	watch_all(ATTR(), EVENTS(SINGLE(BUS_CYCLES), MEMBER(INSTRUCTIONS)));
	EXPECT_EQ(2, in_use());
}

FIXTURE(threads)
{
	struct sampler sampler;
	struct stream *stream;
};

FIXTURE_SETUP(threads)
{
	load_module(MODULE, "");
	self->stream = &self->sampler.stream;
	pin(1);
}

FIXTURE_TEARDOWN_PARENT(threads)
{
	remove_pmu();
}

TEST_F(threads, only_an_enabled_thread_that_runs_holds_counters)
{
	const struct events *group = EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS));
	struct actor actor = actor_start();

	self->sampler = sampler_watch(actor.pid, ATTR(), SMALL, group);
	EXPECT_EQ(0, in_use());
	self->sampler = sampler_watch(0, ON_EXEC, SMALL, group);
	EXPECT_EQ(0, in_use());
	EXPECT_EQ(0, sampler_event_stats(&self->sampler, 1).time_enabled);
	for (int i = 0; i < 2; i++) {
		stream_ioctl(self->stream, PERFMIRROR_IOC_ENABLE, 0);
		EXPECT_EQ(2, in_use());
		stream_ioctl(self->stream, i ? PERFMIRROR_IOC_STOP : PERFMIRROR_IOC_DISABLE, 0);
		EXPECT_EQ(0, in_use());
	}
	EXPECT_LT(0, sampler_event_stats(&self->sampler, 1).time_enabled);
	EXPECT_EQ(0, time_off(&self->sampler, 1));
	actor_kill(&actor);
}

/* What a child sees in use, once it has become cat. */
static long in_use_after_exec(void)
{
	FILE *cat = popen("exec cat " IN_USE, "r");
	char text[16];

	require(cat && fgets(text, sizeof(text), cat) && !pclose(cat));
	return strtol(text, NULL, 10);
}

TEST_F(threads, an_exec_starts_those_of_its_own_task)
{
	self->sampler = sampler_watch(0, ON_EXEC, SMALL, EVENTS(SINGLE(CPU_CYCLES)));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(1, in_use_after_exec());
		EXPECT_EQ(1, in_use_after_exec());
		EXPECT_EQ(0, in_use());
		stream_ioctl(self->stream, PERFMIRROR_IOC_DISABLE, 0);
	}
	EXPECT_EQ(0, try_unhook(self->stream->fd, PERFMIRROR_TARGET_THREAD, 0));
	EXPECT_EQ(0, in_use_after_exec());
}

TEST_F(threads, a_group_needs_room_for_all_its_events)
{
	const struct events *group = EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS));
	struct perfmirror_refusal why = { .size = sizeof(why) };
	int neighbour = open_pinned();

	EXPECT_EQ(ENOSPC, try_configure_events(device_open(), ATTR(),
					       CONFIG(.refusal = (uintptr_t)&why), group));
	EXPECT_EQ(2, why.event);
	EXPECT_EQ(ENOSPC, try_configure_events(device_open(), ATTR(.disabled = 1), SMALL, group));
	close(neighbour);

	self->sampler = sampler_watch(0, ATTR(.disabled = 1), SMALL, group);
	neighbour = open_pinned();
	EXPECT_EQ(ENOSPC, errno_of(ioctl(self->stream->fd, PERFMIRROR_IOC_ENABLE, 0)));
	EXPECT_EQ(1, in_use());
	close(neighbour);
	stream_ioctl(self->stream, PERFMIRROR_IOC_ENABLE, 0);
	EXPECT_EQ(2, in_use());
}

static long spin_for_ever(long unused __attribute__((unused)))
{
	while (getppid())
		;
	return 0;
}

TEST_F(threads, another_streams_trial_leaves_a_group_on_the_pmu)
{
	const struct events *group = EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS));
	struct actor actor = actor_start();

	pin(!ACTOR_CPU);
	self->sampler = sampler_watch(actor.pid, ATTR(), SMALL, group);
	actor_post(&actor, spin_for_ever, 0);
	wait_until(in_use() == 2);
	sampler_open(ATTR(), SMALL, group);
	wait_until(in_use() == 2);
	EXPECT_EQ(0, time_off(&self->sampler, 2));
	actor_kill(&actor);
}

TEST_F(threads, a_group_stays_on_the_pmu_when_an_heir_is_unhooked)
{
	pid_t heir;

	self->sampler = sampler_watch(0, ATTR(.inherit = 1), SMALL,
				      EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS)));
	heir = fork_sleeper(0);
	EXPECT_EQ(0, try_unhook(self->stream->fd, PERFMIRROR_TARGET_THREAD, heir));
	EXPECT_EQ(2, in_use());
}

TEST_F(threads, a_group_that_loses_its_place_is_off_the_pmu)
{
	self->sampler = sampler_watch(0, ATTR(), SMALL,
				      EVENTS(SINGLE(CPU_CYCLES), MEMBER(INSTRUCTIONS)));
	EXPECT_TRUE(is_counting(open_pinned()));
	wait_until(time_off(&self->sampler, 2) > 10 * MSEC);
	EXPECT_EQ(0, time_off(&self->sampler, 1));
}

TEST_F(threads, one_type_of_core_lacks_the_event)
{
	const struct perf_event_attr faults = EVENT(PAGE_FAULTS, PERF_SAMPLE_READ,
						    .sample_period = 1,
						    .read_format = PERF_FORMAT_GROUP);
	const struct log *log = &self->stream->log;

	pin(0);
	self->sampler = sampler_watch(0, ATTR(), CONFIG(), EVENTS(faults, MEMBER(BUS_CYCLES)));
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		pin(cpu);
		EXPECT_EQ(cpu, in_use());
		touch_pages(10);
	}
	sampler_finish(&self->sampler);
	EXPECT_LE(10, COUNT(log, r->sample.cpu == 0 && !sample_of(r)->values[1].value));
	EXPECT_LE(10, COUNT(log, r->sample.cpu == 1 && sample_of(r)->values[1].value));
	EXPECT_LT(0, time_off(&self->sampler, 2));
}

/* Each kernel counter holds a reference to its PMU's module. */
TEST_F(threads, the_counters_of_those_that_have_exited_do_not_pile_up)
{
	self->sampler = sampler_watch(0, ATTR(), SMALL, EVENTS(SINGLE(CPU_CYCLES)));
	for (int i = 0; i < 20; i++) {
		struct actor actor = actor_start();

		stream_hook(self->stream, PERFMIRROR_TARGET_THREAD, actor.pid);
		actor_kill(&actor);
	}
	EXPECT_GE(NR_CPUS + 4, read_number(REFCNT));
}

TEST_HARNESS_MAIN
