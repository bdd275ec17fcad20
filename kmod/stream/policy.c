// SPDX-License-Identifier: GPL-2.0-only
/* Asks the kernel what perf_event_open() would ask. A kernel counter is spared these checks. */
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <linux/security.h>

#include "compat/perf_policy.h"
#include "core/memlock.h"
#include "core/refusal.h"
#include "core/sysctl.h"
#include "stream/policy.h"
#include "stream/target.h"

static int check_paranoid(void)
{
	int paranoid, err;

	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		return 0;
	err = mirror_sysctl_read(MIRROR_SYSCTL_PARANOID, &paranoid);
	if (err)
		return err;
	return compat_perf_needs_sys_admin(paranoid) ? -EACCES : 0;
}

int mirror_policy_check_caller(void)
{
	int err;

	if (!perfmon_capable())
		return -EACCES;
	err = check_paranoid();
	if (err)
		return err;
	return security_locked_down(LOCKDOWN_PERF);
}

static int check_attr(const struct perf_event_attr *attr, u32 event,
		      struct perfmirror_refusal *refusal)
{
	const int err = attr->exclude_kernel ? 0 : compat_perf_allow_kernel(attr);

	if (err)
		return mirror_refuse(err, refusal, event, "exclude_kernel",
				     "must be set: a security module forbids profiling the kernel");
	return 0;
}

static int check_kernel_code(const struct mirror_settings *settings,
			     struct perfmirror_refusal *refusal)
{
	int err = settings->attr.text_poke ? compat_perf_allow_kernel(&settings->attr) : 0;

	if (err)
		return mirror_refuse(err, refusal, 0, "text_poke",
				     "is set, but a security module forbids kernel profiling");
	if (settings->flags & PERFMIRROR_F_KERNEL_CODE)
		err = compat_perf_allow_kernel(&settings->attr) ?: compat_perf_allow_cpu();
	if (err)
		return mirror_refuse(err, refusal, PERFMIRROR_NO_EVENT, "flags",
				     "must lack KERNEL_CODE: a security module forbids it");
	return 0;
}

int mirror_policy_check_settings(const struct mirror_settings *settings,
				 struct perfmirror_refusal *refusal)
{
	int err = check_attr(&settings->attr, 0, refusal);
	unsigned int i;

	err = err ?: check_kernel_code(settings, refusal);
	for (i = 0; i < settings->nr_events && !err; i++)
		err = check_attr(&settings->events[i].attr, i + 1, refusal);
	return err;
}

/* The caller need not be the task that configured the stream. */
int mirror_policy_check_target(const struct mirror_settings *settings,
			       const struct perfmirror_target *target)
{
	const int err = mirror_policy_check_settings(settings, NULL);

	if (err || !mirror_target_is_scope(target))
		return err;
	return compat_perf_allow_cpu();
}

/* A prototype's record can hold any of the kernel's data, as a tracepoint's can. */
int mirror_policy_check_prototypes(void)
{
	return compat_perf_allow_tracepoint();
}

/* Returns kernel.perf_event_max_stack, up to PERFMIRROR_MAX_STACK, or an error. */
int mirror_policy_max_stack(void)
{
	int depth, err;

	err = mirror_sysctl_read(MIRROR_SYSCTL_MAX_STACK, &depth);
	if (err)
		return err;
	return min(depth, PERFMIRROR_MAX_STACK);
}

/* For a stream whose rings were refused. Returns the error to give. */
int mirror_policy_refuse_rings(unsigned long ring_size, struct perfmirror_refusal *refusal)
{
	const long fitting = mirror_memlock_largest_ring(ring_size / 2);

	if (fitting < 0)
		return fitting;
	return mirror_refuse(-EPERM, refusal, PERFMIRROR_NO_EVENT, "ring_size",
			     "is %lu KiB, but perf_event_mlock_kb and RLIMIT_MEMLOCK leave %ld KiB",
			     ring_size / 1024, fitting / 1024);
}
