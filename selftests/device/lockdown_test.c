// SPDX-License-Identifier: GPL-2.0-only
/* Lockdown cannot be turned off again. */
/* test-guest: own */
#include "harness.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

TEST(confidentiality_refuses_and_integrity_does_not)
{
	struct stream stream;
	int fresh;

	write_text(LOCKDOWN, "integrity");
	fresh = device_open();
	stream = stream_watch(0, ATTR(.comm = 1), CONFIG());
	mark(1);

	write_text(LOCKDOWN, "confidentiality");
	EXPECT_EQ(EPERM, errno_of(open(PERFMIRROR_DEVICE, O_RDONLY)));
	EXPECT_EQ(EPERM, try_configure(fresh, ATTR(), CONFIG()));
	EXPECT_EQ(EPERM, try_hook(stream.fd, PERFMIRROR_TARGET_PROCESS, 1));
	stream_finish(&stream);
	EXPECT_EQ(1, COUNT(&stream.log, is_mark(r, 1)));
}

TEST_HARNESS_MAIN
