// SPDX-License-Identifier: GPL-2.0-only
/*
 * A user may lock kernel.perf_event_mlock_kb for each CPU that is online. What goes
 * beyond that allowance is pinned by the process, which RLIMIT_MEMLOCK limits. We add
 * to the two counts that perf keeps, so its rings and ours share one budget.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/mutex.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/perf_policy.h"
#include "core/memlock.h"
#include "core/sysctl.h"

/* Who pays, and the limits as they were then. A CPU can come online long afterwards. */
struct mirror_memlock {
	struct user_struct *user;
	struct mm_struct *mm;
	/* All in pages. */
	unsigned long allowance_per_cpu;
	unsigned long pin_limit;
	unsigned long allowed;
	unsigned long pinned;
};

/* Guards @allowed and @pinned, and keeps two streams from taking the same room. */
static DEFINE_MUTEX(charge_lock);

/* perf's rings have a control page too. With it, the same sizes fit here as there. */
static unsigned long ring_pages(unsigned long ring_size)
{
	return (ring_size >> PAGE_SHIFT) + 1;
}

/* Takes no references. */
static int describe_caller(struct mirror_memlock *memlock)
{
	int mlock_kb, paranoid, err;

	err = mirror_sysctl_read(MIRROR_SYSCTL_MLOCK_KB, &mlock_kb);
	if (err)
		return err;
	err = mirror_sysctl_read(MIRROR_SYSCTL_PARANOID, &paranoid);
	if (err)
		return err;

	*memlock = (struct mirror_memlock){
		.user = current_user(),
		.mm = current->mm,
		/* As in perf, a negative value is a huge one. */
		.allowance_per_cpu = (unsigned int)mlock_kb / (PAGE_SIZE / 1024),
		.pin_limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT,
	};
	if (paranoid < 0 || ns_capable_noaudit(&init_user_ns, CAP_IPC_LOCK))
		memlock->pin_limit = ULONG_MAX >> PAGE_SHIFT;
	return 0;
}

static unsigned long allowance_left(const struct mirror_memlock *memlock, unsigned int nr_cpus)
{
	const unsigned long used = atomic_long_read(compat_perf_locked_pages(memlock->user));
	const unsigned long allowance = memlock->allowance_per_cpu * nr_cpus;

	return allowance > used ? allowance - used : 0;
}

/* A process that is over its limit gets nothing, not even of the allowance. */
static unsigned long pages_left(const struct mirror_memlock *memlock, unsigned long allowance)
{
	const unsigned long pinned = atomic64_read(&memlock->mm->pinned_vm);

	return pinned > memlock->pin_limit ? 0 : allowance + memlock->pin_limit - pinned;
}

/* For the current task. */
struct mirror_memlock *mirror_memlock_create(void)
{
	struct mirror_memlock *memlock = kmalloc(sizeof(*memlock), GFP_KERNEL_ACCOUNT);
	int err;

	if (!memlock)
		return ERR_PTR(-ENOMEM);
	err = describe_caller(memlock);
	if (err) {
		kfree(memlock);
		return ERR_PTR(err);
	}
	get_uid(memlock->user);
	mmgrab(memlock->mm);
	return memlock;
}

/* Gives back all that is still charged. */
void mirror_memlock_destroy(struct mirror_memlock *memlock)
{
	atomic_long_sub(memlock->allowed, compat_perf_locked_pages(memlock->user));
	atomic64_sub(memlock->pinned, &memlock->mm->pinned_vm);
	mmdrop(memlock->mm);
	free_uid(memlock->user);
	kfree(memlock);
}

/* Charges one ring, with the allowance of @nr_cpus. Fails with EPERM, as perf's mmap() does. */
int mirror_memlock_charge(struct mirror_memlock *memlock, unsigned long ring_size,
			  unsigned int nr_cpus)
{
	const unsigned long pages = ring_pages(ring_size);
	unsigned long allowed;
	bool fits;

	mutex_lock(&charge_lock);
	allowed = min(pages, allowance_left(memlock, nr_cpus));
	fits = pages <= pages_left(memlock, allowed);
	if (fits) {
		memlock->allowed += allowed;
		memlock->pinned += pages - allowed;
		atomic_long_add(allowed, compat_perf_locked_pages(memlock->user));
		atomic64_add(pages - allowed, &memlock->mm->pinned_vm);
	}
	mutex_unlock(&charge_lock);
	return fits ? 0 : -EPERM;
}

void mirror_memlock_uncharge(struct mirror_memlock *memlock, unsigned long ring_size)
{
	const unsigned long pages = ring_pages(ring_size);
	unsigned long pinned;

	mutex_lock(&charge_lock);
	pinned = min(pages, memlock->pinned);
	memlock->allowed -= pages - pinned;
	memlock->pinned -= pinned;
	atomic_long_sub(pages - pinned, compat_perf_locked_pages(memlock->user));
	atomic64_sub(pinned, &memlock->mm->pinned_vm);
	mutex_unlock(&charge_lock);
}

/*
 * Returns the size of the largest ring, up to @at_most, that the current task could now
 * have on each CPU that is online; 0 if there is no room for any; or an error.
 */
long mirror_memlock_largest_ring(unsigned long at_most)
{
	const unsigned int nr_cpus = num_online_cpus();
	struct mirror_memlock caller;
	unsigned long size, pages;
	int err;

	err = describe_caller(&caller);
	if (err)
		return err;

	pages = pages_left(&caller, allowance_left(&caller, nr_cpus)) / nr_cpus;
	for (size = at_most; size >= PAGE_SIZE; size /= 2) {
		if (ring_pages(size) <= pages)
			return size;
	}
	return 0;
}
