// SPDX-License-Identifier: GPL-2.0-only
/* What CONFIGURE says to events that it cannot sample. */
#include "harness.h"
#include "sample_log.h"

#define LEADER(...) EVENT(PAGE_FAULTS, 0, .sample_period = 1, __VA_ARGS__)
#define MEMBER(...) EVENT(PAGE_FAULTS, 0, __VA_ARGS__)

/* The errno for a leader after these assignments to its attr, which is e. */
#define CHANGED(...)                                 \
	({                                           \
		struct perf_event_attr e = LEADER(); \
		__VA_ARGS__;                         \
		configure(self->fd, EVENTS(e));      \
	})

FIXTURE(refusal)
{
	int fd;
};

FIXTURE_SETUP(refusal)
{
	self->fd = device_open();
}

FIXTURE_TEARDOWN(refusal)
{
}

static int configure(int fd, const struct events *events)
{
	return try_configure_events(fd, ATTR(), CONFIG(.ring_size = PAGE), events);
}

/* Each case ends with a success, which shows that the failures left nothing behind. */
TEST_F(refusal, fields_that_are_not_honoured)
{
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.type = PERF_TYPE_TRACEPOINT));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.type = PERF_TYPE_RAW));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.type = PERF_TYPE_BREAKPOINT));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.config = PERF_COUNT_SW_BPF_OUTPUT));
	for (__u64 pmu = 0; pmu <= PERF_TYPE_RAW; pmu += PERF_TYPE_RAW)
		EXPECT_EQ(EOPNOTSUPP,
			  CHANGED(e.type = PERF_TYPE_HARDWARE,
				  e.config = pmu << 32 | PERF_COUNT_HW_BRANCH_INSTRUCTIONS));
	for (int bit = 0; bit < 64; bit++) {
		const __u64 fields = FULL_SAMPLE_ID | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD |
				     PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN;

		if (!(fields >> bit & 1))
			EXPECT_EQ(EOPNOTSUPP, CHANGED(e.sample_type |= 1ULL << bit));
		if (!((__u64)(PERF_FORMAT_GROUP | PERF_FORMAT_ID) >> bit & 1))
			EXPECT_EQ(EOPNOTSUPP, CHANGED(e.read_format = 1ULL << bit));
	}
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.mmap = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.comm = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.pinned = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.precise_ip = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.config1 = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.wakeup_events = 1));
	EXPECT_EQ(0, CHANGED(e.exclude_hv = 1, e.exclude_idle = 1, e.exclude_guest = 1));
}

TEST_F(refusal, disagreement_with_the_stream)
{
	EXPECT_EQ(EINVAL, CHANGED(e.sample_type &= ~PERF_SAMPLE_CPU));
	EXPECT_EQ(EINVAL, CHANGED(e.sample_id_all = 0));
	EXPECT_EQ(EINVAL, CHANGED(e.use_clockid = 0, e.clockid = 0));
	EXPECT_EQ(EINVAL, CHANGED(e.clockid = CLOCK_BOOTTIME));
	EXPECT_EQ(EINVAL, CHANGED(e.disabled = 1));
	EXPECT_EQ(EINVAL, CHANGED(e.enable_on_exec = 1));
	EXPECT_EQ(EINVAL, CHANGED(e.inherit = 1));
	EXPECT_EQ(EINVAL, CHANGED(e.inherit_thread = 1));
	EXPECT_EQ(EINVAL, try_configure_events(self->fd, BARE_ATTR(), CONFIG(), EVENTS(LEADER())));
	EXPECT_EQ(0, try_configure_events(self->fd, ATTR(.disabled = 1, .inherit = 1), CONFIG(),
					  EVENTS(LEADER(.disabled = 1, .inherit = 1), MEMBER())));
}

TEST_F(refusal, malformed_lists)
{
	const struct perf_event_attr leader = LEADER(), member = MEMBER();
	struct perfmirror_config_event list[2] = { { (uintptr_t)&leader, 0 } };
	struct perfmirror_config config = CONFIG(.events = (uintptr_t)list, .nr_events = 2);

	EXPECT_EQ(EINVAL, configure(self->fd, EVENTS(MEMBER(), LEADER())));
	EXPECT_EQ(EINVAL, configure(self->fd, EVENTS(LEADER(), MEMBER(.freq = 1))));
	EXPECT_EQ(EFAULT, try_configure(self->fd, ATTR(), config));
	EXPECT_EQ(EFAULT, try_configure(self->fd, ATTR(), CONFIG(.nr_events = 1)));
	EXPECT_EQ(EINVAL, try_configure(self->fd, ATTR(), CONFIG(.reserved = 1)));
	EXPECT_EQ(E2BIG, CHANGED(e.size = 8));

	list[1] = (struct perfmirror_config_event){ (uintptr_t)&leader, PERFMIRROR_EVENT_F_MEMBER };
	EXPECT_EQ(EINVAL, try_configure(self->fd, ATTR(), config));
	list[1] = (struct perfmirror_config_event){ (uintptr_t)&member, 0 };
	EXPECT_EQ(EINVAL, try_configure(self->fd, ATTR(), config));
	list[1].flags = PERFMIRROR_EVENT_F_MEMBER | 2;
	EXPECT_EQ(EINVAL, try_configure(self->fd, ATTR(), config));
	list[1].flags = PERFMIRROR_EVENT_F_MEMBER;
	EXPECT_EQ(0, try_configure(self->fd, ATTR(), config));
}

TEST_F(refusal, limits)
{
	struct events many = { .nr = PERFMIRROR_MAX_EVENTS + 1 };

	EXPECT_EQ(EINVAL, CHANGED(e.sample_period = 1ULL << 63));
	EXPECT_EQ(ERANGE, CHANGED(e.freq = 1, e.sample_freq = PERFMIRROR_MAX_SAMPLE_FREQ + 1));
	EXPECT_EQ(ERANGE, CHANGED(e.sample_max_stack = 128));
	for (unsigned int i = 0; i < many.nr; i++)
		many.at[i] = MEMBER();
	many.at[0] = EVENT(PAGE_FAULTS, 0, .freq = 1, .sample_freq = PERFMIRROR_MAX_SAMPLE_FREQ,
			   .sample_max_stack = 127);
	EXPECT_EQ(ERANGE, configure(self->fd, &many));
	many.nr--;
	EXPECT_EQ(0, configure(self->fd, &many));
}

/* The machine may have a PMU, so perf_event_open() gives the expected result. */
TEST_F(refusal, events_that_the_machine_lacks)
{
	static const __u32 types[] = { PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct perf_event_attr event = EVENT(DUMMY, 0, .sample_period = 1000000);
		int expected;

		event.type = types[i];
		event.config = 0;
		expected = errno_of(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
		EXPECT_EQ(expected, configure(device_open(), EVENTS(event)));
	}
	/* The first event has been opened by the time that the second fails. */
	EXPECT_EQ(ENOENT, configure(self->fd, EVENTS(LEADER(), EVENT(MAX + 100, 0))));
	EXPECT_EQ(0, CHANGED());
}

TEST_HARNESS_MAIN
