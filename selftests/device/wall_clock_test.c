// SPDX-License-Identifier: GPL-2.0-only
/* WALL_CLOCK records: when they come, and whether they tell the time. Steps the guest's clock. */
/*
 * On a resume, ACPI restores its interrupt links before the clocks run again. If that takes
 * a new slab in its first two minutes, Linux 6.1 asks for the time, and warns about itself.
 *
 * test-order: last
 */
#include <sys/epoll.h>

#include "harness.h"
#include "sample_log.h"

#define WITH_WALL_CLOCK(...) CONFIG(.flags = PERFMIRROR_F_WALL_CLOCK, __VA_ARGS__)

#define STEP	   (1000 * SEC)
#define MEM_SLEEP  "/sys/power/mem_sleep"
#define PM_TEST	   "/sys/power/pm_test"
#define WAKE_ALARM "/sys/class/rtc/rtc0/wakealarm"

struct moment {
	int64_t clock, wall;
};

static struct moment moment_by(clockid_t clock)
{
	return (struct moment){ now(clock), now(CLOCK_REALTIME) };
}

static bool is_wall_clock(const struct record *r)
{
	return r->subtype == PERFMIRROR_SYNTH_WALL_CLOCK;
}

static const struct perfmirror_wall_clock *pair_of(const struct record *r)
{
	require(is_wall_clock(r) && payload_size_of(r) == sizeof(struct perfmirror_wall_clock));
	return payload_of(r);
}

FIXTURE(wall_clock)
{
	int64_t stepped;
	struct sampler sampler;
	struct log *log;
};

static void step(FIXTURE_DATA(wall_clock) * self, int64_t by)
{
	step_clock(by / SEC);
	self->stepped += by;
}

FIXTURE_SETUP(wall_clock)
{
	self->stepped = 0;
	self->log = &self->sampler.stream.log;
}

FIXTURE_TEARDOWN(wall_clock)
{
	step(self, -self->stepped);
	set_tai_offset(0);
}

static void expect_between(struct __test_metadata *_metadata, const struct record *r,
			   struct moment before, struct moment after)
{
	EXPECT_LE(before.clock, (int64_t)pair_of(r)->clock_ns);
	EXPECT_GE(after.clock, (int64_t)pair_of(r)->clock_ns);
	EXPECT_LE(before.wall, (int64_t)pair_of(r)->wall_ns);
	EXPECT_GE(after.wall, (int64_t)pair_of(r)->wall_ns);
}

/* Makes a mark, and dates it as a reader would: by the last WALL_CLOCK before it. */
static void expect_right_date(struct __test_metadata *_metadata, struct sampler *sampler)
{
	/* The two clocks of a pair are read one after the other, and a guest can stall. */
	const int64_t slack = SEC / 2, before = now(CLOCK_REALTIME);
	const struct log *log = &sampler->stream.log;
	const struct record *marked, *r;
	static long number;
	int64_t date;

	mark(++number);
	sampler_drain(sampler);
	marked = FIND(log, is_mark(r, number));
	for (r = marked; !is_wall_clock(r); r--)
		require(r != log->at);
	date = pair_of(r)->wall_ns + (marked->sample.time - pair_of(r)->clock_ns);
	EXPECT_LE(before - slack, date);
	EXPECT_GE(now(CLOCK_REALTIME) + slack, date);
}

TEST_F(wall_clock, comes_first_and_only_on_request)
{
	const struct moment before = moment_by(CLOCK_MONOTONIC);
	struct stream plain = stream_watch(0, ATTR(), CONFIG());
	const struct record *r;

	self->sampler =
		sampler_open(ATTR(.comm = 1, .watermark = 1),
			     CONFIG(.flags = PERFMIRROR_F_WALL_CLOCK | PERFMIRROR_F_ITRACE_START),
			     NULL);
	EXPECT_EQ(POLLIN, stream_poll(&self->sampler.stream, 0));
	stream_hook(&self->sampler.stream, PERFMIRROR_TARGET_THREAD, 0);
	expect_right_date(_metadata, &self->sampler);
	sampler_finish(&self->sampler);

	r = self->log->at;
	expect_between(_metadata, r, before, moment_by(CLOCK_MONOTONIC));
	EXPECT_EQ(1, COUNT(self->log, is_wall_clock(r)));
	EXPECT_EQ(-1, r->pid);
	EXPECT_EQ(-1, r->tid);
	EXPECT_EQ(PERFMIRROR_NO_CPU, r->cpu);
	EXPECT_EQ(sampler_id(&self->sampler, 0, PERFMIRROR_NO_CPU), r->id);
	EXPECT_EQ(r->time, r->sample.time);

	step(self, STEP);
	stream_finish(&plain);
	EXPECT_EQ(0, plain.log.nr);
	EXPECT_EQ(0, stream_read(&self->sampler.stream, PAGE));
}

TEST(wakes_an_epoll_from_before_configure)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	const int fd = device_open(), epoll = must(epoll_create1(0));

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 0));
	EXPECT_EQ(EPOLLERR, event.events);
	ASSERT_EQ(0, try_configure(fd, ATTR(), WITH_WALL_CLOCK()));
	ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 0));
	EXPECT_EQ(EPOLLIN, event.events);
}

TEST_F(wall_clock, follows_steps_by_each_clock)
{
	/* -1 stands for perf's own clock, which user space cannot read. */
	static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME,
					    CLOCK_REALTIME,  CLOCK_TAI,		  -1 };

	set_tai_offset(37);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		struct perf_event_attr attr = ATTR(.comm = 1);
		struct moment before, after;
		const struct record *r;

		attr.use_clockid = clocks[i] >= 0;
		attr.clockid = attr.use_clockid ? clocks[i] : 0;
		self->sampler = sampler_watch(0, attr, WITH_WALL_CLOCK(), NULL);
		expect_right_date(_metadata, &self->sampler);
		step(self, -STEP);
		expect_right_date(_metadata, &self->sampler);

		before = moment_by(attr.clockid);
		step(self, 2 * STEP);
		after = moment_by(attr.clockid);
		expect_right_date(_metadata, &self->sampler);
		EXPECT_EQ(3, COUNT(self->log, is_wall_clock(r)));
		r = &self->log->at[self->log->nr - 2];
		EXPECT_EQ(clocks[i], pair_of(r)->clockid);
		before.wall += 2 * STEP;
		if (attr.use_clockid)
			expect_between(_metadata, r, before, after);

		set_tai_offset(38 + i);
		expect_right_date(_metadata, &self->sampler);
		EXPECT_EQ(4, COUNT(self->log, is_wall_clock(r)));
	}
}

TEST_F(wall_clock, has_the_time_offset)
{
	struct moment before = moment_by(CLOCK_MONOTONIC), after;

	self->sampler = sampler_watch(0, ATTR(.comm = 1), WITH_WALL_CLOCK(.time_offset = STEP),
				      NULL);
	expect_right_date(_metadata, &self->sampler);
	after = moment_by(CLOCK_MONOTONIC);
	before.clock += STEP;
	after.clock += STEP;
	expect_between(_metadata, self->log->at, before, after);
}

TEST_F(wall_clock, comes_while_disabled)
{
	self->sampler = sampler_watch(0, ATTR(.comm = 1, .disabled = 1), WITH_WALL_CLOCK(), NULL);
	step(self, STEP);
	stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_ENABLE, 0);
	expect_right_date(_metadata, &self->sampler);
}

TEST_F(wall_clock, a_lost_one_is_made_up_for)
{
	pin(ACTOR_CPU);
	self->sampler = sampler_watch(0, ATTR(.comm = 1), WITH_WALL_CLOCK(.ring_size = PAGE), NULL);
	for (size_t i = 0; i < PAGE / MARK_SIZE + 1; i++)
		mark(0);
	step(self, STEP);
	EXPECT_EQ(1, stream_stats(&self->sampler.stream).lost[PERFMIRROR_STATS_SYNTH]);
	sampler_drain(&self->sampler);
	expect_right_date(_metadata, &self->sampler);
	sampler_finish(&self->sampler);

	EXPECT_EQ(2, COUNT(self->log, is_wall_clock(r)));
	/* It comes with the first read after the loss, as the LOST record does. */
	EXPECT_EQ(FIND(self->log, r->lost)->sample.time,
		  FIND(self->log, is_wall_clock(r) && r != self->log->at)->sample.time);
}

/* With pm_test the kernel does all but stop, and needs no alarm. */
static void suspend_and_resume(void)
{
	const bool pretend = !try_write_text(PM_TEST, "core");

	sync();
	/* QEMU 10 can wedge a second CPU while the PCI devices are set up again. */
	set_cpu_online(1, false);
	if (pretend)
		write_text("/sys/module/suspend/parameters/pm_test_delay", "1");
	else
		write_text(WAKE_ALARM, "+5");
	write_text(MEM_SLEEP, "deep");
	write_text("/sys/power/state", "mem");
	set_cpu_online(1, true);
	if (pretend)
		write_text(PM_TEST, "none");
}

TEST_F(wall_clock, follows_a_resume)
{
	/* s2idle suspends the clocks only with a cpuidle driver, which a guest lacks. */
	if (!strstr(read_text(MEM_SLEEP) ?: "", "deep"))
		SKIP(return, "the machine has no deep sleep");
	self->sampler = sampler_watch(0, ATTR(.comm = 1), WITH_WALL_CLOCK(), NULL);
	suspend_and_resume();
	/* The kernel reports a resume from a work queue. */
	wait_until((sampler_drain(&self->sampler), COUNT(self->log, is_wall_clock(r)) > 1));
	expect_right_date(_metadata, &self->sampler);
}

TEST_HARNESS_MAIN
