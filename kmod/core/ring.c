// SPDX-License-Identifier: GPL-2.0-only
/* The memory of a ring. */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/ring.h"

/* A ring that is too large for the machine or the cgroup fails, and kills nobody. */
#define RING_GFP (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* After a failure too, the caller calls mirror_ring_destroy(). */
int mirror_ring_init(struct mirror_ring *ring, unsigned long size, int node, u64 (*clock)(void))
{
	const unsigned long nr_pages = size >> PAGE_SHIFT;
	unsigned long i;

	ring->size = size;
	ring->clock = clock;
	ring->pages = kvcalloc(2 * nr_pages, sizeof(*ring->pages), RING_GFP);
	if (!ring->pages)
		return -ENOMEM;

	for (i = 0; i < nr_pages; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		ring->pages[i] = alloc_pages_node(node, RING_GFP, 0);
		if (!ring->pages[i])
			return -ENOMEM;
		ring->pages[nr_pages + i] = ring->pages[i];
		cond_resched();
	}

	ring->data = vmap(ring->pages, 2 * nr_pages, VM_MAP, PAGE_KERNEL);
	return ring->data ? 0 : -ENOMEM;
}

void mirror_ring_destroy(struct mirror_ring *ring)
{
	unsigned long i;

	if (!ring->pages)
		return;

	vunmap(ring->data);
	for (i = 0; i < ring->size >> PAGE_SHIFT && ring->pages[i]; i++) {
		__free_page(ring->pages[i]);
		cond_resched();
	}
	kvfree(ring->pages);
}
