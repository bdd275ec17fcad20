// SPDX-License-Identifier: GPL-2.0-only
/* Rings count against kernel.perf_event_mlock_kb and RLIMIT_MEMLOCK exactly as perf's do. */
#include <linux/capability.h>
#include <sys/resource.h>

#include "harness.h"
#include "sysctl.h"

#define MAX_CPUS 256
/* All sizes are in pages, for each CPU. No ring is tried that is larger than this. */
#define CEILING 256

enum side {
	PERF,
	MIRROR
};

/* A ring on each CPU that is online. */
struct rings {
	int error;
	int fd;
	size_t map_size;
	void *maps[MAX_CPUS];
};

static long nr_cpus;

static int map_perf_ring(struct rings *rings, int cpu)
{
	struct perf_event_attr attr = ATTR();
	const int fd = must(syscall(SYS_perf_event_open, &attr, 0, cpu, -1, 0));
	void *map = mmap(NULL, rings->map_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	const int error = map == MAP_FAILED ? errno : 0;

	rings->maps[cpu] = error ? NULL : map;
	close(fd);
	return error;
}

static struct rings take(enum side side, long pages)
{
	struct rings rings = { .fd = -1, .map_size = (pages + 1) * PAGE };

	if (side == MIRROR) {
		rings.fd = device_open();
		rings.error = try_configure(rings.fd, ATTR(), CONFIG(.ring_size = pages * PAGE));
	}
	for (int cpu = 0; side == PERF && cpu < nr_cpus && !rings.error; cpu++)
		rings.error = map_perf_ring(&rings, cpu);
	return rings;
}

static void give_back(struct rings *rings)
{
	for (int cpu = 0; cpu < nr_cpus && rings->maps[cpu]; cpu++)
		must(munmap(rings->maps[cpu], rings->map_size));
	if (rings->fd >= 0)
		close(rings->fd);
}

static long largest(enum side side)
{
	for (long pages = CEILING; pages; pages /= 2) {
		struct rings rings = take(side, pages);

		give_back(&rings);
		if (!rings.error)
			return pages;
		require(rings.error == EPERM);
	}
	return 0;
}

static void expect_room(struct __test_metadata *_metadata, long pages)
{
	const long lockable = device_info().lockable_ring_size / PAGE;

	EXPECT_EQ(pages, largest(PERF));
	EXPECT_EQ(pages, largest(MIRROR));
	EXPECT_EQ(pages, lockable < CEILING ? lockable : CEILING);
}

static long pinned_pages(void)
{
	const char *line = strstr(read_text("/proc/self/status"), "VmPin:");

	require(line);
	return strtol(line + strlen("VmPin:"), NULL, 10) * 1024 / PAGE;
}

static void set_limits(long allowance, long rlimit)
{
	struct rlimit limit;

	sysctl_set(MLOCK_KB, allowance * (long)PAGE / 1024);
	must(getrlimit(RLIMIT_MEMLOCK, &limit));
	limit.rlim_cur = rlimit * nr_cpus * PAGE;
	must(setrlimit(RLIMIT_MEMLOCK, &limit));
}

FIXTURE(memlock){};

/* The real user id pays, and this one has locked nothing yet. */
FIXTURE_SETUP(memlock)
{
	const struct rlimit none = { RLIM_INFINITY, RLIM_INFINITY };

	sysctl_set(PARANOID, 2);
	must(setrlimit(RLIMIT_MEMLOCK, &none));
	must(setresuid(NOBODY + getpid(), 0, 0));
	set_capabilities(1ULL << CAP_PERFMON);
}

FIXTURE_TEARDOWN(memlock)
{
	set_cpu_online(1, true);
}

TEST_F(memlock, the_two_limits_add_up)
{
	static const struct {
		long allowance, rlimit, room;
	} cases[] = {
		{ 129, 0, 128 }, { 128, 0, 64 }, { 0, 33, 32 }, { 0, 32, 16 }, { 33, 32, 64 },
		{ 32, 32, 32 },	 { 2, 0, 1 },	 { 1, 0, 0 },	{ 0, 0, 0 },   { -1, 0, CEILING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		TH_LOG("allowance %ld, rlimit %ld", cases[i].allowance, cases[i].rlimit);
		set_limits(cases[i].allowance, cases[i].rlimit);
		expect_room(_metadata, cases[i].room);
	}
}

TEST_F(memlock, who_is_exempt)
{
	set_limits(0, 0);
	sysctl_set(PARANOID, -1);
	expect_room(_metadata, CEILING);
	sysctl_set(PARANOID, 0);
	expect_room(_metadata, 0);
	set_capabilities(~(1ULL << CAP_IPC_LOCK));
	expect_room(_metadata, 0);
	set_capabilities(1ULL << CAP_PERFMON | 1ULL << CAP_IPC_LOCK);
	expect_room(_metadata, CEILING);
}

TEST_F(memlock, both_sides_share_the_room_until_close)
{
	set_limits(33, 49);
	for (enum side side = PERF; side <= MIRROR; side++) {
		struct rings first = take(side, 32), second = take(side, 16);

		ASSERT_EQ(0, first.error | second.error);
		EXPECT_EQ(17 * nr_cpus, pinned_pages());
		expect_room(_metadata, 16);
		give_back(&first);
		expect_room(_metadata, 64);
		give_back(&second);
		EXPECT_EQ(0, pinned_pages());
	}
}

TEST_F(memlock, an_allowance_for_each_user_and_an_rlimit_for_each_process)
{
	struct rings rings;
	pid_t child;

	set_limits(56, 9);
	rings = take(MIRROR, 64);
	ASSERT_EQ(0, rings.error);
	expect_room(_metadata, 0);

	child = fork_tied();
	if (!child) {
		require(largest(PERF) == 8 && largest(MIRROR) == 8);
		set_capabilities(~0ULL);
		must(setresuid(NOBODY + getpid(), 0, 0));
		set_capabilities(1ULL << CAP_PERFMON);
		require(largest(PERF) == 64 && largest(MIRROR) == 64);
		_exit(0);
	}
	reap(child);
}

TEST_F(memlock, a_stream_that_outlives_its_process_stays_charged)
{
	const int fd = device_open();
	pid_t child;

	set_limits(33, 0);
	child = fork_tied();
	if (!child)
		_exit(try_configure(fd, ATTR(), CONFIG(.ring_size = 32 * PAGE)));
	reap(child);
	expect_room(_metadata, 0);
	close(fd);
	expect_room(_metadata, 32);
}

TEST_F(memlock, a_refusal_names_the_limits_and_the_default_fits)
{
	struct perfmirror_refusal why = { .size = sizeof(why) };
	const int fd = device_open();

	set_limits(5, 0);
	EXPECT_EQ(EPERM, try_configure(fd, ATTR(),
				       CONFIG(.ring_size = 64 * PAGE, .refusal = (uintptr_t)&why)));
	EXPECT_STREQ("ring_size", why.field);
	EXPECT_NE(NULL,
		  strstr(why.message, format("perf_event_mlock_kb and RLIMIT_MEMLOCK leave %lu KiB",
					     4 * PAGE / 1024)));
	EXPECT_EQ(0, try_configure(fd, ATTR(), CONFIG()));
	expect_room(_metadata, 0);
	EXPECT_EQ(EPERM, try_configure(device_open(), ATTR(), CONFIG()));
}

static long missing_rings_with_a_late_cpu(long pages)
{
	struct stream stream;
	long missing;

	set_cpu_online(1, false);
	stream = stream_open(ATTR(), CONFIG(.ring_size = pages * PAGE));
	/* Whoever starts the CPU, the limits are those of the stream's creator. */
	set_capabilities(~0ULL);
	set_cpu_online(1, true);
	set_capabilities(1ULL << CAP_PERFMON);
	missing = stream_stats(&stream).missing_rings;
	require(missing || !largest(PERF));
	stream_close(&stream);
	return missing;
}

TEST_F(memlock, a_cpu_that_comes_online_later)
{
	set_limits(33, 0);
	EXPECT_EQ(0, missing_rings_with_a_late_cpu(32));
	expect_room(_metadata, 32);

	set_limits(0, 0);
	must(setrlimit(RLIMIT_MEMLOCK,
		       &(struct rlimit){ (33 * nr_cpus - 1) * PAGE, RLIM_INFINITY }));
	EXPECT_EQ(1, missing_rings_with_a_late_cpu(32));
	EXPECT_EQ(0, pinned_pages());
}

int main(int argc, char **argv)
{
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	require(nr_cpus <= MAX_CPUS);
	sysctl_restore_at_exit(PARANOID);
	sysctl_restore_at_exit(MLOCK_KB);
	return test_harness_run(argc, argv);
}
