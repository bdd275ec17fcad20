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

static void free_ring_pages(struct page **pages, unsigned long nr_pages)
{
	unsigned long i;

	for (i = 0; i < nr_pages && pages[i]; i++) {
		__free_page(pages[i]);
		cond_resched();
	}
	kvfree(pages);
}

/* Until this succeeds, a zeroed ring is one in which no entry fits. It must have no writer. */
int mirror_ring_init(struct mirror_ring *ring, unsigned long size, int node, u64 (*clock)(void))
{
	const unsigned long nr_pages = size >> PAGE_SHIFT;
	struct page **pages = kvcalloc(2 * nr_pages, sizeof(*pages), RING_GFP);
	unsigned long i;

	if (!pages)
		return -ENOMEM;

	for (i = 0; i < nr_pages && !fatal_signal_pending(current); i++) {
		pages[i] = alloc_pages_node(node, RING_GFP, 0);
		if (!pages[i])
			break;
		pages[nr_pages + i] = pages[i];
		cond_resched();
	}

	if (i == nr_pages)
		ring->data = vmap(pages, 2 * nr_pages, VM_MAP, PAGE_KERNEL);
	if (!ring->data) {
		free_ring_pages(pages, nr_pages);
		return fatal_signal_pending(current) ? -EINTR : -ENOMEM;
	}
	ring->pages = pages;
	ring->clock = clock;
	ring->size = size;
	return 0;
}

void mirror_ring_destroy(struct mirror_ring *ring)
{
	if (!ring->pages)
		return;

	vunmap(ring->data);
	free_ring_pages(ring->pages, ring->size >> PAGE_SHIFT);
}
