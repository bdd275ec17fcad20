// SPDX-License-Identifier: GPL-2.0-only
/* What CONFIGURE says to events that it cannot sample. */
#include <perfmirror/perfmirror.h>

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
	/* Neither names anything. */
	EXPECT_NE(0, CHANGED(e.type = PERF_TYPE_TRACEPOINT, e.config = 1 << 20));
	EXPECT_NE(0, CHANGED(e.type = PERF_TYPE_BREAKPOINT));
	/* Its config1 is a pointer, which only the caller's own task could follow. */
	EXPECT_EQ(EOPNOTSUPP,
		  CHANGED(e.type = read_number("/sys/bus/event_source/devices/kprobe/type"),
			  e.config = 0, e.kprobe_func = (uintptr_t) "vfs_read"));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.type = PERF_TYPE_HARDWARE, e.precise_ip = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.config = PERF_COUNT_SW_BPF_OUTPUT));
	for (__u64 pmu = 0; pmu <= PERF_TYPE_RAW; pmu += PERF_TYPE_RAW)
		EXPECT_EQ(EOPNOTSUPP,
			  CHANGED(e.type = PERF_TYPE_HARDWARE,
				  e.config = pmu << 32 | PERF_COUNT_HW_BRANCH_INSTRUCTIONS));
	for (int bit = 0; bit < 64; bit++) {
		const __u64 fields = FULL_SAMPLE_ID | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD |
				     PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP |
				     PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_ADDR |
				     PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
				     PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_INTR;

		if (!(fields >> bit & 1))
			EXPECT_EQ(EOPNOTSUPP, CHANGED(e.sample_type |= 1ULL << bit));
		if (!((__u64)(PERF_FORMAT_GROUP | PERF_FORMAT_ID) >> bit & 1))
			EXPECT_EQ(EOPNOTSUPP, CHANGED(e.read_format = 1ULL << bit));
	}
	EXPECT_EQ(EINVAL, CHANGED(e.sample_type |= PERF_SAMPLE_REGS_USER));
	EXPECT_EQ(EOPNOTSUPP,
		  CHANGED(e.sample_type |= PERF_SAMPLE_REGS_USER, e.sample_regs_user = 1ULL << 63));
	EXPECT_EQ(EINVAL,
		  CHANGED(e.sample_type |= PERF_SAMPLE_STACK_USER, e.sample_stack_user = 12));
	EXPECT_EQ(EINVAL,
		  CHANGED(e.sample_type |= PERF_SAMPLE_STACK_USER, e.sample_stack_user = 1 << 16));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.sample_stack_user = 8));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.mmap = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.comm = 1));
	EXPECT_EQ(EINVAL, CHANGED(e.sample_type |= PERF_SAMPLE_REGS_INTR));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.sample_regs_intr = 1));
	EXPECT_EQ(EOPNOTSUPP, CHANGED(e.bp_type = 1));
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
	many.nr = PERFMIRROR_MAX_VALUES + 1;
	many.at[0].sample_type |= PERF_SAMPLE_READ;
	many.at[0].read_format = PERF_FORMAT_GROUP;
	EXPECT_EQ(ERANGE, configure(self->fd, &many));
	many.nr = PERFMIRROR_MAX_EVENTS;
	many.at[PERFMIRROR_MAX_VALUES] = LEADER();
	EXPECT_EQ(0, configure(self->fd, &many));
}

static int configure_cpus(int fd, const cpu_set_t *cpus, size_t size, const struct events *events)
{
	return try_configure_events(fd, ATTR(), CONFIG(.cpus = (uintptr_t)cpus, .cpus_size = size),
				    events);
}

TEST_F(refusal, sets_of_cpus)
{
	const struct events *one = EVENTS(LEADER());
	cpu_set_t cpus = {};

	EXPECT_EQ(EINVAL, configure_cpus(self->fd, &cpus, sizeof(cpus), one));
	CPU_SET(0, &cpus);
	EXPECT_EQ(EINVAL, configure_cpus(self->fd, &cpus, 0, one));
	EXPECT_EQ(EINVAL, configure_cpus(self->fd, NULL, sizeof(cpus), one));
	EXPECT_EQ(EINVAL, configure_cpus(self->fd, &cpus, PAGE + 1, one));
	EXPECT_EQ(EINVAL, configure_cpus(self->fd, &cpus, sizeof(cpus), &(struct events){}));
	EXPECT_EQ(EFAULT, configure_cpus(self->fd, (void *)8, sizeof(cpus), one));
	for (int absent = device_info().nr_cpus; absent < CPU_SETSIZE; absent += 333) {
		CPU_SET(absent, &cpus);
		EXPECT_EQ(EINVAL, configure_cpus(self->fd, &cpus, sizeof(cpus), one));
		CPU_CLR(absent, &cpus);
	}
	EXPECT_EQ(0, configure_cpus(self->fd, &cpus, sizeof(cpus), one));
	EXPECT_EQ(EOPNOTSUPP, try_hook(self->fd, PERFMIRROR_TARGET_THREAD, 0));
	EXPECT_EQ(0, try_hook(self->fd, PERFMIRROR_TARGET_ALL, 0));
}

/* The event and the field that a refusal names, and its message. */
static const char *blame(int fd, struct perf_event_attr attr, struct perfmirror_config config,
			 const struct events *events)
{
	struct perfmirror_refusal why = { .size = sizeof(why) };

	config.refusal = (uintptr_t)&why;
	require(try_configure_events(fd, attr, config, events));
	return format("%d %s: %s", (int)why.event, why.field, why.message);
}

#define BLAME_SECOND(...)                                               \
	({                                                              \
		struct perf_event_attr e = LEADER();                    \
		__VA_ARGS__;                                            \
		blame(self->fd, ATTR(), CONFIG(), EVENTS(LEADER(), e)); \
	})

TEST_F(refusal, names_the_event_and_the_field)
{
	const struct events *one = EVENTS(LEADER());

	EXPECT_STREQ("2 sample_type: must have the same sample_id fields as the stream's attr: "
		     "TID TIME ID STREAM_ID CPU IDENTIFIER",
		     BLAME_SECOND(e.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID));
	EXPECT_STREQ("2 sample_type: has the bits 0x800, which are not supported",
		     BLAME_SECOND(e.sample_type |= PERF_SAMPLE_BRANCH_STACK));
	EXPECT_STREQ("2 sigtrap: is not supported", BLAME_SECOND(e.sigtrap = 1));
	EXPECT_STREQ("2 clockid: is 7, but must be 1 as in the stream's attr",
		     BLAME_SECOND(e.clockid = CLOCK_BOOTTIME));
	EXPECT_STREQ("2 sample_freq: is 200000, above the limit of 100000",
		     BLAME_SECOND(e.freq = 1, e.sample_freq = 200000));
	EXPECT_STREQ(
		"2 sample_max_stack: is 128, above the limit of 127 (kernel.perf_event_max_stack)",
		BLAME_SECOND(e.sample_max_stack = 128));
	EXPECT_STREQ("2 config: names an event that this machine does not have",
		     BLAME_SECOND(e.config = 1000));
	EXPECT_STREQ(format("2 size: is 8, but must be from 64 to %lu", PAGE),
		     BLAME_SECOND(e.size = 8));
	EXPECT_STREQ("2 : the field in byte 47 of the attr is not supported",
		     BLAME_SECOND(((char *)&e)[47] = 0x40));

	EXPECT_STREQ("0 inherit_thread: needs inherit",
		     blame(self->fd, ATTR(.inherit_thread = 1), CONFIG(), one));
	EXPECT_STREQ("0 sample_type: has the bits 0x1, which are not supported",
		     blame(self->fd, BARE_ATTR(.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID),
			   CONFIG(), one));
	EXPECT_STREQ(format("-1 ring_size: is %lu, but must be a power of two of at least %lu",
			    3 * PAGE, PAGE),
		     blame(self->fd, ATTR(), CONFIG(.ring_size = 3 * PAGE), one));

	/* The structure is touched only after a failure. */
	EXPECT_EQ(EFAULT, try_configure(self->fd, ATTR(.pinned = 1), CONFIG(.refusal = 1)));
	EXPECT_EQ(0, try_configure(self->fd, ATTR(), CONFIG(.refusal = 1)));
	EXPECT_STREQ("-1 : ", blame(self->fd, ATTR(), CONFIG(), one));
}

static const char *library_says(struct perf_event_attr attr, struct perf_event_attr sampled)
{
	const struct perfmirror_event event = { .size = sizeof(event),
						.attr = &sampled,
						.name = "faults" };
	const struct perfmirror_event *events[] = { &event };
	const struct perfmirror_stream_opts opts = { .size = sizeof(opts),
						     .attr = &attr,
						     .events = events,
						     .nr_events = 1 };
	struct perfmirror_stream *stream;

	require(perfmirror_stream_open(&opts, &stream));
	return perfmirror_last_error();
}

TEST(the_library_passes_the_reason_on)
{
	struct perf_event_attr attr, event = LEADER();

	perfmirror_attr_init(&attr, sizeof(attr));
	event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	EXPECT_STREQ(
		"the module refuses event 1 (faults): sample_type must have the same sample_id "
		"fields as the stream's attr: TID TIME CPU IDENTIFIER",
		library_says(attr, event));
	EXPECT_STREQ("the module refuses the stream's attr: sigtrap is not supported",
		     library_says(ATTR(.sigtrap = 1), LEADER()));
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
