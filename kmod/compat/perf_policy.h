/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf's checks of perf_event_paranoid and of the security modules. Where one is
 * inline, it uses symbols that are not exported, and a module cannot ask it.
 */
#ifndef MIRROR_COMPAT_PERF_POLICY_H
#define MIRROR_COMPAT_PERF_POLICY_H

#include <linux/perf_event.h>
#include <linux/sched/user.h>

/* Whether this kernel's perf is closed to all others at this kernel.perf_event_paranoid. */
bool compat_perf_needs_sys_admin(int paranoid);

/* What the user has locked of kernel.perf_event_mlock_kb. */
static inline atomic_long_t *compat_perf_locked_pages(struct user_struct *user)
{
#ifdef HAVE_USER_PERF_MLOCK
	return &user->perf_mlock;
#else
	return &user->locked_vm;
#endif
}

static inline int compat_perf_allow_kernel(const struct perf_event_attr *attr)
{
#if defined(HAVE_PERF_ALLOW_KERNEL)
	return perf_allow_kernel();
#elif defined(HAVE_PERF_ALLOW_KERNEL_WITH_ATTR)
	struct perf_event_attr copy = *attr;

	return perf_allow_kernel(&copy);
#else
	return 0;
#endif
}

static inline int compat_perf_allow_cpu(void)
{
#ifdef HAVE_PERF_ALLOW_CPU
	return perf_allow_cpu();
#else
	return 0;
#endif
}

static inline int compat_perf_allow_tracepoint(void)
{
#ifdef HAVE_PERF_ALLOW_TRACEPOINT
	return perf_allow_tracepoint();
#else
	return 0;
#endif
}

#endif /* MIRROR_COMPAT_PERF_POLICY_H */
