// SPDX-License-Identifier: GPL-2.0-only
/* The memory of a mapped ring, and its wake-ups. */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/mapped_ring.h"
#include "core/memlock.h"

/* For a writer in any context. */
void mirror_mapped_ring_wake(struct mirror_mapped_ring *ring)
{
	/* A CPU that is going offline may never run the work, and freeing would then hang. */
	if (!cpu_active(smp_processor_id()) || !xchg(&ring->wakeup_due, 0))
		return;

	/* A writer on another CPU may have asked for this, and not have shown its record yet. */
	if (atomic_read(&ring->writers))
		xchg(&ring->wakeup_due, 1);
	atomic_set(&ring->poll, (__force int)(EPOLLIN | EPOLLRDNORM));
	irq_work_queue(&ring->wakeup_work);
}

static void wake_users(struct irq_work *work)
{
	struct mirror_mapped_ring *ring = container_of(work, typeof(*ring), wakeup_work);
	struct mirror_ring_user *user;
	unsigned long flags;

	spin_lock_irqsave(&ring->users_lock, flags);
	list_for_each_entry(user, &ring->users, node) {
		wake_up_all(&user->pollers);
		if (READ_ONCE(user->signal_due)) {
			WRITE_ONCE(user->signal_due, false);
			kill_fasync(user->signal_owners, SIGIO, POLL_IN);
		}
	}
	spin_unlock_irqrestore(&ring->users_lock, flags);
}

static void free_ring(struct mirror_mapped_ring *ring)
{
	mirror_ring_destroy(&ring->memory);
	free_page((unsigned long)ring->control);
	kfree(ring);
}

static int alloc_memory(struct mirror_mapped_ring *ring, unsigned long size, int cpu)
{
	int err;

	err = mirror_memlock_charge(ring->memlock, size, num_online_cpus());
	if (err)
		return err;
	/* The limits of a stream's rings. perf has the first too. */
	if (size > SZ_1G || size >> PAGE_SHIFT > totalram_pages() / 4)
		return -ENOMEM;
	ring->control = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!ring->control)
		return -ENOMEM;
	if (!size)
		return 0;
	return mirror_ring_init(&ring->memory, size, cpu < 0 ? NUMA_NO_NODE : cpu_to_node(cpu),
				NULL);
}

/* @size is a power of two or 0. The current task pays, and gets EPERM if it may not. */
struct mirror_mapped_ring *mirror_mapped_ring_create(unsigned long size, bool overwrite,
						     const struct perf_event_attr *attr, int cpu)
{
	struct mirror_mapped_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL_ACCOUNT);
	int err;

	if (!ring)
		return ERR_PTR(-ENOMEM);
	ring->memlock = mirror_memlock_create();
	err = PTR_ERR_OR_ZERO(ring->memlock);
	if (err)
		goto free;
	err = alloc_memory(ring, size, cpu);
	if (err)
		goto uncharge;

	ring->watermark = size / 2;
	if (attr->watermark && attr->wakeup_watermark)
		ring->watermark = min_t(unsigned long, size, attr->wakeup_watermark);
	ring->overwrite = overwrite;
	ring->backward = attr->write_backward;
	ring->paused = !size;
	init_irq_work(&ring->wakeup_work, wake_users);
	spin_lock_init(&ring->users_lock);
	INIT_LIST_HEAD(&ring->users);

	ring->control->cap_bit0_is_deprecated = 1;
	ring->control->size = offsetof(struct perf_event_mmap_page, __reserved);
	ring->control->data_offset = PAGE_SIZE;
	ring->control->data_size = size;
	return ring;

uncharge:
	mirror_memlock_destroy(ring->memlock);
free:
	free_ring(ring);
	return ERR_PTR(err);
}

static void free_after_writers(struct work_struct *work)
{
	struct mirror_mapped_ring *ring = container_of(to_rcu_work(work), typeof(*ring), free_work);

	irq_work_sync(&ring->wakeup_work);
	free_ring(ring);
}

/* No event has @ring any more. It stops counting as locked at once, and is freed on @queue. */
void mirror_mapped_ring_destroy(struct mirror_mapped_ring *ring, struct workqueue_struct *queue)
{
	mirror_memlock_destroy(ring->memlock);
	INIT_RCU_WORK(&ring->free_work, free_after_writers);
	queue_rcu_work(queue, &ring->free_work);
}
