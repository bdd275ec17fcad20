// SPDX-License-Identifier: GPL-2.0-only
/* What a security module denies to perf is denied to a stream, where the kernel lets us ask. */
#include "harness.h"
#include "sample_log.h"

#define MODULE "perfmirror_test_policy"

/* The kernel's PERF_SECURITY_* values. */
enum {
	DENY_CPU = 1,
	DENY_KERNEL = 2,
	DENY_TRACEPOINT = 3,
};

#define USER_ONLY   ATTR(.exclude_kernel = 1)
#define FAULTS(...) EVENT(PAGE_FAULTS, 0, .sample_period = 1, __VA_ARGS__)

/* EACCES if the kernel exports this check, else @otherwise. */
static int denial(const char *function, int otherwise)
{
	return try_write_text("/sys/module/" MODULE "/parameters/exported", function) ? otherwise :
											EACCES;
}

static void deny(int type)
{
	write_text("/sys/module/" MODULE "/parameters/deny", format("%d", type));
}

static int try_perf(struct perf_event_attr attr, pid_t pid, int cpu)
{
	return errno_of(syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0));
}

FIXTURE(policy){};

FIXTURE_SETUP(policy)
{
	load_module(MODULE, "");
}

FIXTURE_TEARDOWN(policy)
{
	unload_module(MODULE);
}

TEST_F(policy, profiling_the_kernel)
{
	const int expected = denial("perf_allow_kernel", 0);
	struct sampler earlier = sampler_open(USER_ONLY, CONFIG(), EVENTS(FAULTS()));
	struct perfmirror_refusal why = { .size = sizeof(why) };

	deny(DENY_KERNEL);
	EXPECT_EQ(EACCES, try_perf(FAULTS(), 0, -1));
	EXPECT_EQ(expected, try_configure(device_open(), ATTR(), CONFIG()));
	EXPECT_EQ(expected, try_hook(earlier.stream.fd, PERFMIRROR_TARGET_THREAD, 0));
	EXPECT_EQ(expected,
		  try_configure_events(device_open(), USER_ONLY, CONFIG(.refusal = (uintptr_t)&why),
				       EVENTS(FAULTS(.exclude_kernel = 1), FAULTS())));
	EXPECT_EQ(expected ? 2 : 0, why.event);
	EXPECT_STREQ(expected ? "exclude_kernel" : "", why.field);

	EXPECT_EQ(expected, try_configure(device_open(), ATTR(.exclude_kernel = 1, .text_poke = 1),
					  CONFIG()));
	EXPECT_EQ(expected, try_configure(device_open(), ATTR(.exclude_kernel = 1, .ksymbol = 1),
					  CONFIG(.flags = PERFMIRROR_F_KERNEL_CODE)));

	EXPECT_EQ(0, try_perf(FAULTS(.exclude_kernel = 1), 0, -1));
	sampler_watch(0, USER_ONLY, CONFIG(), EVENTS(FAULTS(.exclude_kernel = 1)));
}

TEST_F(policy, whole_cpus_and_kernel_data)
{
	const struct perfmirror_proto_enable enable = { .size = sizeof(enable), .name = "absent" };
	struct stream stream = stream_open(USER_ONLY, CONFIG());

	deny(DENY_CPU);
	EXPECT_EQ(EACCES, try_perf(USER_ONLY, -1, 0));
	EXPECT_EQ(denial("perf_allow_cpu", 0), try_hook(stream.fd, PERFMIRROR_TARGET_ALL, 0));
	stream_watch(0, USER_ONLY, CONFIG());

	deny(DENY_TRACEPOINT);
	EXPECT_EQ(denial("perf_allow_tracepoint", ENOENT),
		  errno_of(ioctl(stream.fd, PERFMIRROR_IOC_PROTO_ENABLE, &enable)));
}

TEST_HARNESS_MAIN
