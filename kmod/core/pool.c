// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a reserve of objects for probes that may not call the slab. */
#include "compat/locking.h"
#include "core/pool.h"
#include "core/wakeup.h"

/* How many objects probes can take before the worker has to run. */
#define RESERVE_SIZE 1024

static void refill(struct kthread_work *work)
{
	struct mirror_pool *pool = container_of(work, struct mirror_pool, refill_work);
	struct llist_node *object;

	while (atomic_read(&pool->nr_reserved) < RESERVE_SIZE) {
		/* Reclaim would hold up the wake-ups, which the same thread makes. */
		object = kmem_cache_alloc(pool->cache, GFP_ATOMIC | __GFP_NOWARN);
		if (!object)
			return;
		atomic_inc(&pool->nr_reserved);
		llist_add(object, &pool->reserve);
	}
}

/* For task context, under any lock but the scheduler's. May return NULL. */
void *mirror_pool_take(struct mirror_pool *pool)
{
	struct llist_node *object;

	if (!COMPAT_LOCKS_SLEEP)
		return compat_alloc_under_raw_lock(pool->cache, GFP_ATOMIC | __GFP_NOWARN);

	raw_spin_lock(&pool->lock);
	object = llist_del_first(&pool->reserve);
	raw_spin_unlock(&pool->lock);
	if (!object || atomic_dec_return(&pool->nr_reserved) < RESERVE_SIZE * 7 / 8)
		kthread_queue_work(&mirror_worker, &pool->refill_work);
	return object;
}

int __init mirror_pool_init(struct mirror_pool *pool, const char *name, unsigned int object_size)
{
	pool->cache = kmem_cache_create(name, object_size, 0, 0, NULL);
	if (!pool->cache)
		return -ENOMEM;

	raw_spin_lock_init(&pool->lock);
	kthread_init_work(&pool->refill_work, refill);
	if (COMPAT_LOCKS_SLEEP)
		refill(&pool->refill_work);
	return 0;
}

void mirror_pool_destroy(struct mirror_pool *pool)
{
	struct llist_node *object, *next;

	kthread_cancel_work_sync(&pool->refill_work);
	llist_for_each_safe(object, next, llist_del_all(&pool->reserve))
		kmem_cache_free(pool->cache, object);
	kmem_cache_destroy(pool->cache);
}
