// SPDX-License-Identifier: GPL-2.0-only
/* What each ioctl refuses, and which refusal comes first. */
#include "harness.h"

#define THREAD	    PERFMIRROR_TARGET_THREAD
#define PROCESS	    PERFMIRROR_TARGET_PROCESS
#define ALL	    PERFMIRROR_TARGET_ALL
#define CGROUP	    PERFMIRROR_TARGET_CGROUP
#define BAD_ADDRESS 8UL
/* Above the greatest pid_max. */
#define NO_SUCH_PID (1 << 23)

#define refusal(fd, name, arg) errno_of(ioctl(fd, PERFMIRROR_IOC_##name, arg))

static int configured(void)
{
	return stream_open(ATTR(.comm = 1), CONFIG(.ring_size = PAGE)).fd;
}

TEST(info)
{
	const __u64 features = PERFMIRROR_F_ITRACE_START | PERFMIRROR_F_NOTICES |
			       PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_HEAL |
			       PERFMIRROR_FEATURE_BUILD_ID | PERFMIRROR_FEATURE_SWITCH |
			       PERFMIRROR_FEATURE_TARGET_ALL | PERFMIRROR_FEATURE_TARGET_CGROUP;
	struct perfmirror_info info = device_info();
	struct stat status;

	EXPECT_EQ(sizeof(info), info.size);
	EXPECT_EQ(PERFMIRROR_ABI_VERSION, info.abi_version);
	EXPECT_EQ(PERFMIRROR_RECORD_VERSION, info.record_version);
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_CONF), info.nr_cpus);
	EXPECT_EQ(features, info.features & features);
	EXPECT_EQ(read_number(PARAMETERS "max_streams"), info.max_streams);
	EXPECT_EQ(read_number(PARAMETERS "max_tasks"), info.max_tasks);
	must(stat(PERFMIRROR_DEVICE, &status));
	EXPECT_EQ(S_IFCHR | 0600, status.st_mode);
}

TEST(unknown_then_unconfigured_then_address)
{
	int fd = device_open();
	char byte;

	EXPECT_EQ(ENOTTY, errno_of(ioctl(fd, PERFMIRROR_IOC_INFO - 1, BAD_ADDRESS)));
	EXPECT_EQ(ENOTTY, errno_of(ioctl(fd, _IO(PERFMIRROR_IOC_MAGIC, 0xff), BAD_ADDRESS)));
	EXPECT_EQ(ENOTTY, errno_of(ioctl(fd, _IOR(PERFMIRROR_IOC_MAGIC, 0x40, int), &byte)));
	EXPECT_EQ(EFAULT, refusal(fd, INFO, BAD_ADDRESS));
	EXPECT_EQ(EFAULT, refusal(fd, CONFIGURE, BAD_ADDRESS));
	for (unsigned long nr = PERFMIRROR_IOC_HOOK; nr <= PERFMIRROR_IOC_SNAPSHOT; nr++)
		EXPECT_EQ(EBADFD, errno_of(ioctl(fd, nr, BAD_ADDRESS)));
	EXPECT_EQ(EBADFD, errno_of(read(fd, &byte, 1)));
	EXPECT_EQ(POLLERR, stream_poll(&(struct stream){ .fd = fd }, 0));

	/* A bad address comes before the ioctl's own errors. */
	fd = configured();
	EXPECT_EQ(0, refusal(fd, STOP, 0));
	EXPECT_EQ(EFAULT, refusal(fd, CONFIGURE, BAD_ADDRESS));
	EXPECT_EQ(EFAULT, refusal(fd, CONFIGURE, &CONFIG(.attr = BAD_ADDRESS)));
	EXPECT_EQ(EFAULT, refusal(fd, HOOK, BAD_ADDRESS));
}

/* Calls with a structure of @size bytes that starts as @known does, and goes on with @rest. */
static int call_sized(int fd, unsigned long request, const void *known, size_t known_size,
		      __u32 size, char rest)
{
	char buffer[2 * PAGE];

	memset(buffer, rest, sizeof(buffer));
	memcpy(buffer, known, known_size);
	memcpy(buffer, &size, sizeof(size));
	return errno_of(ioctl(fd, request, buffer));
}

TEST(sizes_of_inputs)
{
	struct perf_event_attr attr = ATTR();
	struct perfmirror_config config = CONFIG(.attr = (uintptr_t)&attr);
	struct perfmirror_target target = {};
	struct perfmirror_ids ids = {};
	const struct {
		unsigned long request;
		const void *known;
		size_t size, first_size;
	} calls[] = {
		{ PERFMIRROR_IOC_CONFIGURE, &config, sizeof(config), 48 },
		{ PERFMIRROR_IOC_HOOK, &target, sizeof(target), 16 },
		{ PERFMIRROR_IOC_UNHOOK, &target, sizeof(target), 16 },
		{ PERFMIRROR_IOC_IDS, &ids, sizeof(ids), 16 },
	};
	int fd = device_open();

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		unsigned long request = calls[i].request;
		const void *known = calls[i].known;
		size_t size = calls[i].size;

		EXPECT_EQ(EINVAL, call_sized(fd, request, known, size, 0, 0));
		EXPECT_EQ(EINVAL, call_sized(fd, request, known, size, calls[i].first_size - 1, 0));
		EXPECT_EQ(E2BIG, call_sized(fd, request, known, size, PAGE + 1, 0));
		EXPECT_EQ(E2BIG, call_sized(fd, request, known, size, ~0U, 0));
		EXPECT_EQ(E2BIG, call_sized(fd, request, known, size, size + 1, 1));
		EXPECT_EQ(0, call_sized(fd, request, known, size, PAGE, 0));
	}
}

TEST(sizes_of_outputs)
{
	const unsigned long requests[] = { PERFMIRROR_IOC_INFO, PERFMIRROR_IOC_STATS };
	const __u32 sizes[] = { sizeof(struct perfmirror_info), sizeof(struct perfmirror_stats) };
	const __u32 first_sizes[] = { 40, 16 + 3 * 64 * 8 };
	__u32 *buffer = map(2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0);
	int fd = configured();

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(EINVAL, call_sized(fd, requests[i], "", 0, first_sizes[i] - 1, 0));
		EXPECT_EQ(E2BIG, call_sized(fd, requests[i], "", 0, PAGE + 1, 0));

		memset(buffer, 0xff, 2 * PAGE);
		buffer[0] = PAGE;
		ASSERT_EQ(0, ioctl(fd, requests[i], buffer));
		EXPECT_EQ(sizes[i], buffer[0]);
		/* Nothing has happened that STATS would count. */
		for (size_t word = i ? 1 : sizes[i] / 4; word < PAGE / 4; word++)
			ASSERT_EQ(0, buffer[word]);
		EXPECT_EQ(~0U, buffer[PAGE / 4]);
	}
	must(mprotect(buffer, PAGE, PROT_READ));
	EXPECT_EQ(EFAULT, refusal(fd, INFO, buffer));
	EXPECT_EQ(EFAULT, refusal(fd, STATS, buffer));
}

TEST(configure)
{
	__u64 most = device_info().max_ring_size;
	int fd = device_open();

	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(), CONFIG(.flags = 1ULL << 31)));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(), CONFIG(.flags = PERFMIRROR_FEATURE_SWITCH)));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(), CONFIG(.ring_size = PAGE / 2)));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(), CONFIG(.ring_size = 3 * PAGE)));
	EXPECT_EQ(ERANGE, try_configure(fd, ATTR(), CONFIG(.ring_size = 2 * most)));
	EXPECT_EQ(ERANGE, try_configure(fd, ATTR(), CONFIG(.ring_size = 1ULL << 63)));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(), CONFIG(.id_base = 1ULL << 63)));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(.watermark = 1, .wakeup_watermark = PAGE + 1),
					CONFIG(.ring_size = PAGE)));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(.inherit_thread = 1), CONFIG()));
	EXPECT_EQ(EINVAL, try_configure(fd, BARE_ATTR(.clockid = CLOCK_MONOTONIC), CONFIG()));
	EXPECT_EQ(EINVAL, try_configure(fd, BARE_ATTR(.use_clockid = 1, .clockid = -1), CONFIG()));
	EXPECT_EQ(EINVAL,
		  try_configure(fd, BARE_ATTR(.use_clockid = 1, .clockid = CLOCK_MONOTONIC_COARSE),
				CONFIG()));
	EXPECT_EQ(EOPNOTSUPP, try_configure(fd, ATTR(.wakeup_events = 2), CONFIG()));

	EXPECT_EQ(EBADFD, refusal(fd, ENABLE, 0));
	EXPECT_EQ(0, try_configure(fd, ATTR(), CONFIG()));
	EXPECT_EQ(EBUSY, try_configure(fd, ATTR(), CONFIG()));
}

TEST(size_of_the_attr)
{
	struct perf_event_attr *attr = map(2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0);
	struct perfmirror_config config = CONFIG(.attr = (uintptr_t)attr);

	*attr = BARE_ATTR();
	attr->size = PERF_ATTR_SIZE_VER0 - 1;
	EXPECT_EQ(E2BIG, refusal(device_open(), CONFIGURE, &config));
	attr->size = PAGE + 1;
	EXPECT_EQ(E2BIG, refusal(device_open(), CONFIGURE, &config));
	attr->size = PAGE;
	EXPECT_EQ(0, refusal(device_open(), CONFIGURE, &config));
	((char *)attr)[PAGE - 1] = 1;
	EXPECT_EQ(E2BIG, refusal(device_open(), CONFIGURE, &config));

	/* 0 means 64, so what follows is not looked at. */
	attr->size = 0;
	attr->config2 = 1;
	EXPECT_EQ(0, refusal(device_open(), CONFIGURE, &config));
}

/* It can be less than in this program's headers. perf tells it when it refuses a size. */
static size_t kernel_attr_size(void)
{
	struct perf_event_attr attr = { .size = 1 };

	syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	return attr.size;
}

TEST(each_bit_of_the_attr_is_honoured_or_refused)
{
	const struct perf_event_attr honoured = {
		.size = ~0U,
		.sample_period = ~0ULL,
		.sample_type = FULL_SAMPLE_ID,
		ALL_STATE,
		.build_id = 1,
		.context_switch = 1,
		.namespaces = 1,
		.cgroup = 1,
		.ksymbol = 1,
		.bpf_event = 1,
		.text_poke = 1,
		.disabled = 1,
		.enable_on_exec = 1,
		.inherit = 1,
		.inherit_thread = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = -1,
		.watermark = 1,
		.wakeup_events = 1,
		.freq = 1,
		.exclude_user = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.exclude_idle = 1,
		.exclude_host = 1,
		.exclude_guest = 1,
	};
	const size_t known = kernel_attr_size();
	struct perf_event_attr attr;
	int fd = device_open();

	ASSERT_GE(known, PERF_ATTR_SIZE_VER7);
	for (size_t bit = 0; bit < 8 * sizeof(attr); bit++) {
		if (((const char *)&honoured)[bit / 8] & 1 << bit % 8)
			continue;
		attr = BARE_ATTR();
		((char *)&attr)[bit / 8] ^= 1 << bit % 8;
		ASSERT_EQ(bit / 8 < known ? EOPNOTSUPP : E2BIG, try_configure(fd, attr, CONFIG()))
		TH_LOG("with bit %zu of byte %zu", bit % 8, bit / 8);
	}
	attr = honoured;
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.size = sizeof(attr);
	attr.clockid = CLOCK_MONOTONIC;
	EXPECT_EQ(0, try_configure(fd, attr, CONFIG()));
}

TEST(hook_and_unhook_of_tasks)
{
	struct actor actor = actor_start();
	pid_t thread = actor_call(&actor, start_sleepers, 1);
	int fd = configured();
	siginfo_t info;

	for (unsigned long nr = PERFMIRROR_IOC_HOOK; nr <= PERFMIRROR_IOC_UNHOOK; nr++) {
		EXPECT_EQ(EINVAL, try_target(fd, nr, CGROUP + 1, 0, 0));
		EXPECT_EQ(EINVAL, try_target(fd, nr, THREAD, 0, -1));
		EXPECT_EQ(EINVAL, try_target(fd, nr, THREAD, PERFMIRROR_TARGET_F_EXCLUDE_SELF, 0));
		EXPECT_EQ(EINVAL, try_target(fd, nr, PROCESS, 2, 0));
		EXPECT_EQ(EINVAL, try_target(fd, nr, PROCESS, 0, thread));
		EXPECT_EQ(ESRCH, try_target(fd, nr, THREAD, 0, NO_SUCH_PID));
		EXPECT_EQ(ESRCH, try_target(fd, nr, PROCESS, 0, NO_SUCH_PID));
	}
	EXPECT_EQ(ENOENT, try_unhook(fd, PROCESS, actor.pid));
	EXPECT_EQ(0, try_hook(fd, THREAD, thread));
	EXPECT_EQ(EEXIST, try_hook(fd, THREAD, thread));
	EXPECT_EQ(ENOENT, try_unhook(fd, THREAD, actor.pid));
	EXPECT_EQ(0, try_hook(fd, PROCESS, actor.pid));
	EXPECT_EQ(EEXIST, try_hook(fd, PROCESS, actor.pid));
	EXPECT_EQ(0, try_unhook(fd, PROCESS, actor.pid));
	EXPECT_EQ(ENOENT, try_unhook(fd, THREAD, thread));
	EXPECT_EQ(EBUSY, try_hook(fd, ALL, 0));

	must(kill(actor.pid, SIGKILL));
	must(waitid(P_PID, actor.pid, &info, WEXITED | WNOWAIT));
	EXPECT_EQ(ESRCH, try_hook(fd, THREAD, actor.pid));
	EXPECT_EQ(ESRCH, try_hook(fd, PROCESS, actor.pid));
}

TEST(hook_of_all_and_cgroup)
{
	int cgroup = must(open("/sys/fs/cgroup", O_RDONLY));
	int fd = configured();

	EXPECT_EQ(EINVAL, try_hook(fd, ALL, 1));
	EXPECT_EQ(EINVAL, try_target(fd, PERFMIRROR_IOC_HOOK, ALL, 2, 0));
	EXPECT_EQ(EINVAL, try_hook(fd, CGROUP, -1));
	EXPECT_EQ(EBADF, try_hook(fd, CGROUP, 999));
	EXPECT_EQ(EBADF, try_hook(fd, CGROUP, must(open("/tmp", O_RDONLY))));
	EXPECT_EQ(EBADF, try_hook(fd, CGROUP, must(openat(cgroup, "cgroup.procs", O_RDONLY))));

	private_mounts();
	must(mount("none", "/mnt", "cgroup", 0, "none,name=perfmirror"));
	EXPECT_EQ(EBADF, try_hook(fd, CGROUP, must(open("/mnt", O_RDONLY))));

	EXPECT_EQ(0, try_hook(fd, CGROUP, cgroup));
	EXPECT_EQ(EBUSY, try_hook(fd, CGROUP, cgroup));
	EXPECT_EQ(EBUSY, try_hook(fd, ALL, 0));
	EXPECT_EQ(EBUSY, try_hook(fd, THREAD, 0));
	EXPECT_EQ(EINVAL, try_unhook(fd, CGROUP, cgroup));
	EXPECT_EQ(EINVAL, try_unhook(fd, ALL, 0));
}

TEST(controls)
{
	int fd = stream_open(ATTR(), CONFIG(.flags = PERFMIRROR_F_SNAPSHOT)).fd;

	EXPECT_EQ(EOPNOTSUPP, refusal(configured(), SNAPSHOT, 0));
	EXPECT_EQ(EINVAL, refusal(fd, ENABLE, 1));
	EXPECT_EQ(EINVAL, refusal(fd, DISABLE, 1));
	EXPECT_EQ(EINVAL, refusal(fd, FLUSH, 1));
	EXPECT_EQ(EINVAL, refusal(fd, SNAPSHOT, 1));
	EXPECT_EQ(EINVAL, refusal(fd, STOP, 2));
	EXPECT_EQ(EINVAL, refusal(fd, STOP, 1UL << 32));
	EXPECT_EQ(0, refusal(fd, SNAPSHOT, 0));

	EXPECT_EQ(0, refusal(fd, STOP, 0));
	EXPECT_EQ(ESHUTDOWN, refusal(fd, ENABLE, 0));
	EXPECT_EQ(ESHUTDOWN, refusal(fd, DISABLE, 0));
	EXPECT_EQ(ESHUTDOWN, refusal(fd, SNAPSHOT, 0));
	EXPECT_EQ(ESHUTDOWN, try_hook(fd, THREAD, 0));
	EXPECT_EQ(0, refusal(fd, FLUSH, 0));
	EXPECT_EQ(0, refusal(fd, STOP, PERFMIRROR_STOP_ABANDON));
}

TEST(ids_are_filled_as_far_as_there_is_room)
{
	__u32 nr_cpus = device_info().nr_cpus;
	struct perfmirror_id list[256] = {};
	struct perfmirror_ids ids = { .size = sizeof(ids) };
	int fd = configured();

	EXPECT_EQ(0, refusal(fd, IDS, &ids));
	ASSERT_EQ(nr_cpus + 1, ids.nr);
	EXPECT_EQ(EFAULT, refusal(fd, IDS, &ids));

	ids.ids = (uintptr_t)list;
	for (__u32 room = 1; room <= nr_cpus + 2; room++) {
		memset(list, 0x55, sizeof(list));
		ids.nr = room;
		EXPECT_EQ(0, refusal(fd, IDS, &ids));
		EXPECT_EQ(nr_cpus + 1, ids.nr);
		EXPECT_EQ(0x55555555, list[room < ids.nr ? room : ids.nr].cpu);
	}
	for (__u32 i = 0; i <= nr_cpus; i++) {
		EXPECT_EQ(i < nr_cpus ? i : PERFMIRROR_NO_CPU, list[i].cpu);
		EXPECT_EQ(0, list[i].event);
	}
}

TEST_HARNESS_MAIN
