// SPDX-License-Identifier: GPL-2.0-only
/* Distributions differ in the level that closes perf, so the kernel's own header is asked. */
#include <linux/mutex.h>

#include "compat/perf_policy.h"

#ifdef HAVE_PERF_PARANOID_ANY

/* The inline function reads this. The kernel's is not exported, so it gets the module's. */
int sysctl_perf_event_paranoid;
/* Guards the variable above. */
static DEFINE_MUTEX(level_lock);

bool compat_perf_needs_sys_admin(int paranoid)
{
	bool closed;

	mutex_lock(&level_lock);
	sysctl_perf_event_paranoid = paranoid;
	closed = perf_paranoid_any();
	mutex_unlock(&level_lock);
	return closed;
}

#else

/* Upstream, every level above 2 is the same as 2. */
bool compat_perf_needs_sys_admin(int paranoid)
{
	return false;
}

#endif
