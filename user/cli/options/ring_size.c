// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* A default must fit in what the user may lock, as that of perf does. */
#include <limits.h>
#include <perfmirror/perfmirror.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "options/ring_size.h"

#define USUAL_SIZE (512 << 10)
/* With their stacks, 4000 samples are 32 MiB. */
#define SIZE_FOR_STACKS (4 << 20)

/* ULLONG_MAX if only the machine limits it, or if the module does not say. */
static __u64 lockable_size(void)
{
	struct perfmirror_info info = { .size = sizeof(info) };

	/* Opening the stream will fail too, and give the cause. */
	if (perfmirror_module_info(&info) || !info.lockable_ring_size)
		return ULLONG_MAX;
	return info.lockable_ring_size < info.max_ring_size ? info.lockable_ring_size : ULLONG_MAX;
}

__u64 default_ring_size(bool holds_stacks)
{
	const __u64 lockable = lockable_size();

	return MIN(holds_stacks ? SIZE_FOR_STACKS : USUAL_SIZE, lockable);
}

/*
 * perf's default takes all of the user's allowance, so its RLIMIT_MEMLOCK has to make up
 * for our rings. If that is too low, this divides the room; else it sets neither size.
 */
void share_rings_with_perf(__u64 *ours, __u64 *theirs)
{
	const __u64 page = sysconf(_SC_PAGESIZE), lockable = lockable_size();
	struct rlimit limit;

	if (lockable == ULLONG_MAX || getrlimit(RLIMIT_MEMLOCK, &limit) ||
	    limit.rlim_cur >= (USUAL_SIZE + page) * sysconf(_SC_NPROCESSORS_ONLN))
		return;
	/* Two halves would not fit, as each ring costs a page more than its size. */
	*theirs = MAX(lockable / 2, page);
	*ours = MAX(MIN(lockable / 4, USUAL_SIZE), page);
}
