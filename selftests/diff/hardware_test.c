// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hardware events on the machine's own PMU, beside real perf. QEMU has one on arm64.
 * It counts instructions, and interrupts on time, only if its clock is the instruction count.
 */
/* test-arch: arm64 */
/* test-guest: --icount */
#include "harness.h"
#include "sample_log.h"

#define PERIOD	  500000
#define ROUNDS	  20000000L
#define RING_SIZE (256 << 10)
#define FIELDS	  (PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD)

#define SINGLE(name) hardware(PERF_COUNT_HW_##name, PERIOD)
#define MEMBER(name) hardware(PERF_COUNT_HW_##name, 0)

#define EXPECT_WITHIN(percent, expected, got)                     \
	do {                                                      \
		const long long want_ = (expected), got_ = (got); \
                                                                  \
		EXPECT_GE(got_, want_ - want_ * (percent) / 100); \
		EXPECT_LE(got_, want_ + want_ * (percent) / 100); \
	} while (0)

struct reading {
	__u64 count, enabled, running;
};

static struct perf_event_attr hardware(__u64 config, __u64 period)
{
	struct perf_event_attr attr = EVENT(DUMMY, FIELDS, .sample_period = period,
					    .exclude_kernel = 1);

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = config;
	return attr;
}

/* A counter of real perf, for the caller or for all that runs on CPU 0. */
static int open_counter(struct perf_event_attr attr, pid_t pid)
{
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return syscall(SYS_perf_event_open, &attr, pid, 0, -1, 0);
}

static struct reading read_counter(int fd)
{
	struct reading reading;

	require(read(fd, &reading, sizeof(reading)) == sizeof(reading));
	return reading;
}

static __attribute__((noinline)) void count_to(long rounds)
{
	for (volatile long i = 0; i < rounds; i++)
		;
}

static bool is_in_loop(const struct record *r)
{
	return is_sample(r) && r->misc == PERF_RECORD_MISC_USER &&
	       sample_of(r)->ip - (uintptr_t)count_to < 256;
}

static void spin_in_a_child(long rounds)
{
	const pid_t pid = must(fork());

	if (!pid) {
		count_to(rounds);
		_exit(0);
	}
	reap(pid);
}

static struct sampler watch(const struct events *events)
{
	return sampler_watch(0, ATTR(), CONFIG(.ring_size = 4 * RING_SIZE), events);
}

FIXTURE(hardware)
{
	struct sampler mirror;
	struct log *log;
};

FIXTURE_SETUP(hardware)
{
	const int fd = open_counter(SINGLE(INSTRUCTIONS), 0);

	if (fd < 0)
		SKIP(return, "perf cannot sample instructions here: %s", strerror(errno));
	close(fd);
	pin(0);
	self->log = &self->mirror.stream.log;
}

FIXTURE_TEARDOWN(hardware)
{
}

static void compare(struct __test_metadata *_metadata, FIXTURE_DATA(hardware) * self,
		    struct perf_event_attr event)
{
	struct perf_rings *rings;
	struct sampler perf;
	long expected;

	self->mirror = watch(EVENTS(event));
	perf = self->mirror;
	require(!perfmirror__perf_rings_open(&rings, &event, 0, 0, RING_SIZE));
	count_to(ROUNDS / 2);
	/* Neither side may have a sample of this. */
	spin_in_a_child(ROUNDS / 2);
	count_to(ROUNDS / 2);
	require(!perfmirror__perf_rings_ioctl(rings, PERF_EVENT_IOC_DISABLE));
	sampler_finish(&self->mirror);
	sampler_take(&perf, rings);

	expected = COUNT(&perf.stream.log, is_in_loop(r));
	TH_LOG("perf has %ld samples, and the mirror %ld", expected,
	       COUNT(self->log, is_in_loop(r)));
	ASSERT_LE(100, expected);
	EXPECT_WITHIN(2, expected, COUNT(self->log, is_in_loop(r)));
	EXPECT_WITHIN(2, perf.stream.log.nr, self->log->nr);
	EXPECT_EQ(0, COUNT(self->log, is_sample(r) && (sample_of(r)->period != PERIOD ||
						       r->sample.tid != gettid())));
}

TEST_F(hardware, cycles)
{
	compare(_metadata, self, SINGLE(CPU_CYCLES));
}

TEST_F(hardware, instructions)
{
	compare(_metadata, self, SINGLE(INSTRUCTIONS));
}

TEST_F(hardware, a_group_counts_what_perf_counts)
{
	struct perf_event_attr leader = SINGLE(CPU_CYCLES);
	const int cycles = must(open_counter(MEMBER(CPU_CYCLES), 0));
	const int instructions = must(open_counter(MEMBER(INSTRUCTIONS), 0));
	const struct sample *last;

	leader.sample_type |= PERF_SAMPLE_READ;
	leader.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	self->mirror = watch(EVENTS(leader, MEMBER(INSTRUCTIONS)));
	count_to(ROUNDS / 2);
	spin_in_a_child(ROUNDS / 2);
	count_to(ROUNDS / 2);
	must(ioctl(cycles, PERF_EVENT_IOC_DISABLE, 0));
	must(ioctl(instructions, PERF_EVENT_IOC_DISABLE, 0));
	sampler_finish(&self->mirror);

	KEEP(self->log, is_sample(r));
	ASSERT_LE(100, self->log->nr);
	last = sample_of(&self->log->at[self->log->nr - 1]);
	ASSERT_EQ(2, last->nr_values);
	EXPECT_EQ(sampler_id(&self->mirror, 2, 0), last->values[1].id);
	EXPECT_WITHIN(2, read_counter(cycles).count, last->values[0].value);
	EXPECT_WITHIN(2, read_counter(instructions).count, last->values[1].value);
	EXPECT_WITHIN(2, self->log->nr * PERIOD, last->values[0].value);
}

/* No PMU has this many counters to spare. */
static struct events too_many(struct perf_event_attr first, struct perf_event_attr others)
{
	struct events events = { PERFMIRROR_MAX_VALUES, { first } };

	for (unsigned int i = 1; i < events.nr; i++)
		events.at[i] = others;
	return events;
}

TEST_F(hardware, a_group_that_does_not_fit_is_refused)
{
	const struct events events = too_many(SINGLE(INSTRUCTIONS), MEMBER(INSTRUCTIONS));

	EXPECT_EQ(ENOSPC, try_configure_events(device_open(), ATTR(), CONFIG(), &events));
}

static struct perf_event_attr with_kernel(struct perf_event_attr attr)
{
	attr.exclude_kernel = 0;
	return attr;
}

/*
 * QEMU can miss the moment at which a general counter overflows, and then notices it only
 * on the next entry to the kernel. So this makes many system calls, and counts them too.
 */
static void spin_and_call(int64_t duration)
{
	const int64_t end = now(CLOCK_MONOTONIC) + duration;

	while (now(CLOCK_MONOTONIC) < end) {
		count_to(PERIOD / 50);
		getppid();
	}
}

TEST_F(hardware, single_events_take_turns_with_other_users)
{
	const struct perf_event_attr single = with_kernel(SINGLE(INSTRUCTIONS));
	const struct events events = too_many(single, single);
	struct perf_event_attr attr = with_kernel(MEMBER(INSTRUCTIONS));
	struct reading pinned, flexible, cpu_wide;
	int pinned_fd, flexible_fd, cpu_wide_fd;

	cpu_wide_fd = must(open_counter(attr, -1));
	flexible_fd = must(open_counter(attr, 0));
	attr.pinned = 1;
	pinned_fd = must(open_counter(attr, 0));
	self->mirror = watch(&events);
	/* The kernel moves the events on by one at each tick, so this is several rounds. */
	spin_and_call(SEC);
	pinned = read_counter(pinned_fd);
	flexible = read_counter(flexible_fd);
	cpu_wide = read_counter(cpu_wide_fd);
	sampler_finish(&self->mirror);

	EXPECT_EQ(pinned.enabled, pinned.running);
	/* The kernel serves a CPU's events before a task's, unless the task's are pinned. */
	EXPECT_EQ(cpu_wide.enabled, cpu_wide.running);
	EXPECT_LT(flexible.running, flexible.enabled / 2);
	EXPECT_LT(flexible.enabled / (2 * events.nr), flexible.running);
	for (unsigned int i = 1; i <= events.nr; i++) {
		const struct perfmirror_event_stats stats = sampler_event_stats(&self->mirror, i);
		const __u64 id = sampler_id(&self->mirror, i, 0);
		const double samples = COUNT(self->log, is_sample(r) && r->sample.id == id);

		ASSERT_LT(0, stats.time_running);
		EXPECT_LT(stats.time_running, stats.time_enabled);
		/* The times are what a reader needs to make up for the turns. */
		EXPECT_WITHIN(10, pinned.count,
			      samples * PERIOD * stats.time_enabled / stats.time_running);
	}
}

TEST_HARNESS_MAIN
