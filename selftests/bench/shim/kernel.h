/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What kmod/core/merge.c and kmod/core/ring.h need of the kernel, for one thread
 * in user space. The other files here stand for the kernel's headers of those names.
 */
#ifndef BENCH_SHIM_KERNEL_H
#define BENCH_SHIM_KERNEL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef __u32 u32;
typedef __u64 u64;
typedef unsigned long local_t;
typedef u64 atomic64_t;

#define U64_MAX		      UINT64_MAX
#define ____cacheline_aligned __attribute__((aligned(64)))
#define likely(condition)     __builtin_expect(!!(condition), 1)
#define unlikely(condition)   __builtin_expect(!!(condition), 0)

#define min(a, b)     ((a) < (b) ? (a) : (b))
#define max(a, b)     ((a) > (b) ? (a) : (b))
#define max3(a, b, c) max(max(a, b), c)

#define READ_ONCE(x)		    __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	    __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define data_race(x)		    (x)
#define barrier()		    __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define smp_mb()		    __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define smp_rmb()		    __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb()		    __atomic_thread_fence(__ATOMIC_RELEASE)
#define cpu_relax()		    ((void)0)
#define cond_resched()		    ((void)0)

#define local_read(p)	       READ_ONCE(*(p))
#define local_inc(p)	       (++*(p))
#define local_dec(p)	       (--*(p))
#define local_cmpxchg	       __sync_val_compare_and_swap
#define cmpxchg64_local	       local_cmpxchg
#define atomic64_read	       local_read
#define atomic64_set(p, value) WRITE_ONCE(*(p), value)

struct iov_iter {
	char *next;
	size_t count;
};

static inline size_t iov_iter_count(const struct iov_iter *iter)
{
	return iter->count;
}

static inline size_t _copy_to_iter(const void *from, size_t size, struct iov_iter *iter)
{
	memcpy(iter->next, from, size);
	iter->next += size;
	iter->count -= size;
	return size;
}

static inline void iov_iter_revert(struct iov_iter *iter, size_t size)
{
	iter->next -= size;
	iter->count += size;
}

#endif /* BENCH_SHIM_KERNEL_H */
