/* SPDX-License-Identifier: GPL-2.0-only */
/* A slab cache from which a probe can allocate, even on PREEMPT_RT. */
#ifndef MIRROR_POOL_H
#define MIRROR_POOL_H

#include <linux/kthread.h>
#include <linux/llist.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

struct mirror_pool {
	/* Objects are freed to this, and those who may lock can allocate from it. */
	struct kmem_cache *cache;
	/* Guards the removal of objects from @reserve. */
	raw_spinlock_t lock;
	/* Empty unless the slab's locks sleep. */
	struct llist_head reserve;
	atomic_t nr_reserved;
	struct kthread_work refill_work;
};

int mirror_pool_init(struct mirror_pool *pool, const char *name, unsigned int object_size);
void mirror_pool_destroy(struct mirror_pool *pool);
void *mirror_pool_take(struct mirror_pool *pool);

#endif /* MIRROR_POOL_H */
