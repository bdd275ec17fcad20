/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring of entries in time order, written by one CPU and read by one reader.
 * Writers may nest, from interrupts and NMIs, and never wait.
 *
 * To merge rings, the reader has to know that no entry older than some time is
 * still to come. So it sets that time as the ring's floor, and then looks at
 * the head. A writer enters first and then looks at the floor:
 *
 *	writer				reader
 *	  depth++			  floor = now
 *	  smp_mb()		(A)	  smp_mb()		(B)
 *	  key = max(now, floor)		  wait until depth == 0
 *	  load tail, head += size (E)	  smp_rmb()		(D)
 *	  store the entry		  load entries
 *	  smp_wmb()		(C)	  store-release tail	(F)
 *	  depth--
 *
 * Either the reader waits for the entry, or its key is not below the floor.
 *
 * Only the reader needs A. So for a busy ring it spares the writers that barrier, and
 * interrupts their CPU with one after B, as membarrier() does. A quiet CPU is left alone.
 */
#ifndef MIRROR_RING_H
#define MIRROR_RING_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <asm/barrier.h>
#include <asm/local.h>

/*
 * The head and the nesting depth share a word. Leaving the outermost level thus
 * publishes all nested entries in one step.
 */
#define MIRROR_RING_DEPTH_BITS 4
#define MIRROR_RING_DEPTH_MASK ((1UL << MIRROR_RING_DEPTH_BITS) - 1)

struct mirror_ring {
	/* Mapped twice in a row, so that no entry is split at the end. */
	void *data;
	unsigned long size;
	u64 (*clock)(void);
	struct page **pages;

	/* Written by the ring's CPU alone. */
	local_t head_and_depth;
	u64 last_key;

	/* Written by the reader alone. */
	unsigned long tail ____cacheline_aligned;
	atomic64_t floor;
	/* Its writers leave barrier A to the reader. */
	bool unfenced;
};

int mirror_ring_init(struct mirror_ring *ring, unsigned long size, int node, u64 (*clock)(void));
void mirror_ring_destroy(struct mirror_ring *ring);

static inline void *mirror_ring_at(const struct mirror_ring *ring, unsigned long position)
{
	return ring->data + (position & (ring->size - 1));
}

/* The end of the entries, be they finished or not. */
static inline unsigned long mirror_ring_claimed(struct mirror_ring *ring)
{
	return (unsigned long)local_read(&ring->head_and_depth) >> MIRROR_RING_DEPTH_BITS;
}

/* Bytes in use, those of unfinished entries included. */
static inline unsigned long mirror_ring_fill(struct mirror_ring *ring)
{
	return mirror_ring_claimed(ring) - READ_ONCE(ring->tail);
}

/* The caller stays on the ring's CPU, unpreempted, until mirror_ring_leave(). */
static inline void mirror_ring_enter(struct mirror_ring *ring)
{
	local_inc(&ring->head_and_depth);
	/* These two make A of the interrupt from fence_writers(). */
	barrier();
	if (!READ_ONCE(ring->unfenced))
		smp_mb(); /* A, pairs with B in mirror_ring_floors_set() */
	barrier();
}

/*
 * Takes @size bytes at @position, for an entry with @key. Returns false if the ring is
 * full. @clock is the ring's: a caller that knows it is spared an indirect call.
 */
static __always_inline bool mirror_ring_claim(struct mirror_ring *ring, unsigned long size,
					      u64 (*clock)(void), unsigned long *position, u64 *key)
{
	unsigned long state, new;
	u64 last;

	/* If a nested writer takes this room first, read the clock again too. */
	do {
		state = local_read(&ring->head_and_depth);
		*key = clock();
		*position = state >> MIRROR_RING_DEPTH_BITS;
		new = state + (size << MIRROR_RING_DEPTH_BITS);
		/* E, a control dependency, pairs with F in mirror_ring_consume() */
		if (unlikely(*position + size - READ_ONCE(ring->tail) > ring->size))
			return false;
		/* The NMI-safe clocks can step back a little during an update. */
		last = READ_ONCE(ring->last_key);
		*key = max3(*key, last, (u64)atomic64_read(&ring->floor));
	} while (unlikely(cmpxchg64_local(&ring->last_key, last, *key) != last ||
			  local_cmpxchg(&ring->head_and_depth, state, new) != state));
	return true;
}

/* Returns room for @size bytes and its @key, or NULL if the ring is full. */
static __always_inline void *mirror_ring_reserve(struct mirror_ring *ring, unsigned long size,
						 u64 *key)
{
	unsigned long position;

	/* A ring without memory has no clock either. */
	if (unlikely(!ring->size) || !mirror_ring_claim(ring, size, ring->clock, &position, key))
		return NULL;
	return mirror_ring_at(ring, position);
}

static inline void mirror_ring_leave(struct mirror_ring *ring)
{
	smp_wmb(); /* C, pairs with D in mirror_ring_head() */
	local_dec(&ring->head_and_depth);
}

/* Returns whether the ring's CPU must run a barrier before the next mirror_ring_head(). */
static inline bool mirror_ring_set_floor(struct mirror_ring *ring, u64 floor, bool busy)
{
	const bool was_unfenced = ring->unfenced;

	atomic64_set(&ring->floor, floor);
	WRITE_ONCE(ring->unfenced, busy);
	return was_unfenced || busy;
}

/* Goes between the last mirror_ring_set_floor() and the first mirror_ring_head(). */
static inline void mirror_ring_floors_set(void)
{
	smp_mb(); /* B, pairs with A in mirror_ring_enter() */
}

/* The end of the finished entries. Writers cannot sleep, so the wait is short. */
static inline unsigned long mirror_ring_head(struct mirror_ring *ring)
{
	unsigned long state;

	while ((state = local_read(&ring->head_and_depth)) & MIRROR_RING_DEPTH_MASK)
		cpu_relax();
	smp_rmb(); /* D, pairs with C in mirror_ring_leave() */
	return state >> MIRROR_RING_DEPTH_BITS;
}

/* No entry before a head that was read earlier has a greater key. */
static inline u64 mirror_ring_last_key(struct mirror_ring *ring)
{
	return READ_ONCE(ring->last_key);
}

static inline void mirror_ring_consume(struct mirror_ring *ring, unsigned long size)
{
	/* F, pairs with E in mirror_ring_claim() */
	smp_store_release(&ring->tail, ring->tail + size);
}

#endif /* MIRROR_RING_H */
