// SPDX-License-Identifier: GPL-2.0-only
/* Who may open the device, and call CONFIGURE and HOOK. */
#include <linux/capability.h>

#include "harness.h"
#include "sysctl.h"

#define ONLY(capability) (1ULL << (capability))

/* A node that anybody may open, so that a refusal is the module's own. */
#define OPEN_NODE "node"

FIXTURE(privilege)
{
	int fresh;
	struct stream stream;
};

FIXTURE_SETUP(privilege)
{
	struct stat device;

	enter_scratch("/mnt/ext4");
	must(stat(PERFMIRROR_DEVICE, &device));
	must(mknod(OPEN_NODE, S_IFCHR, device.st_rdev));
	must(chmod(OPEN_NODE, 0666));
	self->fresh = device_open();
	self->stream = stream_open(ATTR(.comm = 1), CONFIG());
}

FIXTURE_TEARDOWN(privilege)
{
}

static void expect_all(struct __test_metadata *_metadata, FIXTURE_DATA(privilege) * self, int error)
{
	EXPECT_EQ(error, errno_of(open(OPEN_NODE, O_RDONLY)));
	EXPECT_EQ(error, try_configure(self->fresh, ATTR(), CONFIG()));
	EXPECT_EQ(error, try_hook(self->stream.fd, PERFMIRROR_TARGET_THREAD, 0));
	if (!error)
		return;
	EXPECT_EQ(error, try_hook(self->stream.fd, PERFMIRROR_TARGET_PROCESS, 1));
	EXPECT_EQ(error, try_hook(self->stream.fd, PERFMIRROR_TARGET_ALL, 0));
	EXPECT_EQ(error, try_hook(self->stream.fd, PERFMIRROR_TARGET_CGROUP,
				  must(open("/sys/fs/cgroup", O_RDONLY))));
	EXPECT_EQ(0, stream_stats(&self->stream).tasks);
	/* Privilege comes after an unknown ioctl, and before all else. */
	EXPECT_EQ(ENOTTY, errno_of(ioctl(self->fresh, _IO(PERFMIRROR_IOC_MAGIC, 0), 0)));
	EXPECT_EQ(error, errno_of(ioctl(self->fresh, PERFMIRROR_IOC_HOOK, NULL)));
}

TEST_F(privilege, ordinary_user)
{
	must(setuid(NOBODY));
	EXPECT_EQ(EACCES, errno_of(open(PERFMIRROR_DEVICE, O_RDONLY)));
	expect_all(_metadata, self, EACCES);
}

TEST_F(privilege, root_in_a_user_namespace)
{
	must(unshare(CLONE_NEWUSER));
	write_text("/proc/self/uid_map", "0 0 1");
	ASSERT_EQ(0, geteuid());
	expect_all(_metadata, self, EACCES);
}

TEST_F(privilege, every_other_capability)
{
	set_capabilities(~(ONLY(CAP_PERFMON) | ONLY(CAP_SYS_ADMIN)));
	expect_all(_metadata, self, EACCES);
}

TEST_F(privilege, cap_perfmon_is_enough)
{
	set_capabilities(ONLY(CAP_PERFMON));
	expect_all(_metadata, self, 0);
}

TEST_F(privilege, cap_sys_admin_is_enough)
{
	set_capabilities(ONLY(CAP_SYS_ADMIN));
	expect_all(_metadata, self, 0);
}

TEST_F(privilege, handed_descriptor_controls_what_is_hooked)
{
	struct actor actor = actor_start();

	stream_hook(&self->stream, PERFMIRROR_TARGET_THREAD, actor.pid);
	must(setuid(NOBODY));
	for (int i = 0; i < 2; i++) {
		stream_ioctl(&self->stream, i ? PERFMIRROR_IOC_ENABLE : PERFMIRROR_IOC_DISABLE, 0);
		actor_post(&actor, mark, i);
		/* actor_wait() would look into /proc, which is closed to us now. */
		ASSERT_LT(0, read(actor.socket, (char[64]){}, 64));
	}
	EXPECT_EQ(0, try_unhook(self->stream.fd, PERFMIRROR_TARGET_THREAD, actor.pid));
	EXPECT_EQ(EACCES, try_hook(self->stream.fd, PERFMIRROR_TARGET_THREAD, actor.pid));
	stream_finish(&self->stream);
	ASSERT_EQ(1, self->stream.log.nr);
	EXPECT_TRUE(is_mark(self->stream.log.at, 1));
	actor_finish(&actor, NULL, 0);
}

int main(int argc, char **argv)
{
	let_cap_perfmon_suffice();
	return test_harness_run(argc, argv);
}
