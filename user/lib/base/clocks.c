// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads this machine's clocks, and the id of the current boot. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"

static __u64 now(clockid_t clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/*
 * Reads @clockid and CLOCK_REALTIME at the same moment. We may be preempted between
 * the two, so the quickest of three tries is used.
 */
struct perfmirror_wall_clock perfmirror__read_clocks(int clockid, __s64 time_offset)
{
	struct perfmirror_wall_clock pair = { .clockid = clockid };
	__u64 quickest = ~0ULL;

	for (int tries = 0; tries < 3; tries++) {
		const __u64 before = now(clockid), wall = now(CLOCK_REALTIME);
		const __u64 took = now(clockid) - before;

		if (took > quickest)
			continue;
		quickest = took;
		pair.clock_ns = before + took / 2 + time_offset;
		pair.wall_ns = wall;
	}
	return pair;
}

/* Leaves @boot_id empty if /proc is not mounted. */
void perfmirror__read_boot_id(char boot_id[BOOT_ID_SIZE])
{
	const int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	memset(boot_id, 0, BOOT_ID_SIZE);
	if (fd < 0)
		return;
	if (read(fd, boot_id, BOOT_ID_SIZE - 1) > 0)
		boot_id[strcspn(boot_id, "\n")] = '\0';
	close(fd);
}
