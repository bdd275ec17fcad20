/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rule for probes, on every kernel: preemption is off, and the only locks
 * that they take are raw spinlocks.
 *
 * Whatever takes a spinlock_t inside, such as d_path() or the slab, goes between
 * compat_locking_begin() and compat_locking_end(), and must have a way to do
 * without. On PREEMPT_RT that lock sleeps, and the probe's caller may have
 * turned preemption off too: ftrace does when it has two callbacks to call.
 */
#ifndef MIRROR_COMPAT_LOCKING_H
#define MIRROR_COMPAT_LOCKING_H

#include <linux/irqflags.h>
#include <linux/preempt.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>

#define COMPAT_LOCKS_SLEEP IS_ENABLED(CONFIG_PREEMPT_RT)

/*
 * Returns whether a spinlock_t may be taken. The caller has turned preemption
 * off once, and has no writer open. It stays an RCU reader, and on the CPU
 * for which it has found its events, but others may use that CPU's buffers.
 *
 * ftrace frees a detached probe's trampoline even if a task sleeps in it. So do
 * this only on behalf of a stream that keeps the probe attached.
 */
static __always_inline bool compat_locking_begin(void)
{
	if (!COMPAT_LOCKS_SLEEP)
		return true;
	if (preempt_count() != PREEMPT_OFFSET || irqs_disabled())
		return false;
	rcu_read_lock();
	migrate_disable();
	preempt_enable();
	return true;
}

static __always_inline void compat_locking_end(void)
{
	if (COMPAT_LOCKS_SLEEP) {
		preempt_disable();
		migrate_enable();
		rcu_read_unlock();
	}
}

/* For memory that this probe has allocated. The lock could be had then, so it can now. */
static inline void compat_free_in_probe(const void *memory)
{
	if (memory && !WARN_ON_ONCE(!compat_locking_begin())) {
		kfree(memory);
		compat_locking_end();
	}
}

/* Not for PREEMPT_RT, so lockdep need not warn of what a raw spinlock would mean there. */
static inline void *compat_alloc_under_raw_lock(struct kmem_cache *cache, gfp_t gfp)
{
#ifdef DEFINE_WAIT_OVERRIDE_MAP
	static DEFINE_WAIT_OVERRIDE_MAP(not_on_rt, LD_WAIT_CONFIG);
	void *object;

	lock_map_acquire_try(&not_on_rt);
	object = kmem_cache_alloc(cache, gfp);
	lock_map_release(&not_on_rt);
	return object;
#else
	return kmem_cache_alloc(cache, gfp);
#endif
}

#endif /* MIRROR_COMPAT_LOCKING_H */
