// SPDX-License-Identifier: GPL-2.0-only
/* At each kernel.perf_event_paranoid, a privileged caller gets the answer that perf gives it. */
#include <linux/capability.h>

#include "harness.h"
#include "sysctl.h"

static int closing(int fd)
{
	return fd < 0 ? errno : close(fd);
}

static void compare_with_perf(struct __test_metadata *_metadata, int capability)
{
	const struct perfmirror_proto_enable enable = { .size = sizeof(enable), .name = "absent" };
	struct perf_event_attr attr = ATTR();
	struct stream stream = stream_open(attr, CONFIG());
	const int fresh = device_open();
	int expected;

	set_capabilities(1ULL << capability);
	expected = closing(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
	TH_LOG("capability %d: perf says %s", capability, strerror(expected));
	EXPECT_TRUE(!expected || expected == EACCES);
	EXPECT_EQ(expected, closing(open(PERFMIRROR_DEVICE, O_RDONLY)));
	EXPECT_EQ(expected, try_configure(fresh, attr, CONFIG()));
	EXPECT_EQ(expected, try_hook(stream.fd, PERFMIRROR_TARGET_THREAD, 0));
	EXPECT_EQ(expected ?: ENOENT,
		  errno_of(ioctl(stream.fd, PERFMIRROR_IOC_PROTO_ENABLE, &enable)));
	set_capabilities(~0ULL);
	close(fresh);
	stream_close(&stream);
}

TEST(each_level)
{
	for (int level = -1; level <= 4; level++) {
		TH_LOG("level %d", level);
		sysctl_set(PARANOID, level);
		compare_with_perf(_metadata, CAP_PERFMON);
		compare_with_perf(_metadata, CAP_SYS_ADMIN);
	}
}

TEST(whatever_the_callers_proc_shows)
{
	sysctl_set(PARANOID, 3);
	enter_scratch("/tmp");
	create_file("level", "2\n", 2);
	private_mounts();
	must(mount("level", PARANOID, NULL, MS_BIND, NULL));
	compare_with_perf(_metadata, CAP_PERFMON);

	must(umount(PARANOID));
	sysctl_set(PARANOID, 2);
	must(mount("none", "/proc/sys", "tmpfs", 0, NULL));
	compare_with_perf(_metadata, CAP_PERFMON);
}

int main(int argc, char **argv)
{
	sysctl_restore_at_exit(PARANOID);
	return test_harness_run(argc, argv);
}
