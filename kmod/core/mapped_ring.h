/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring that a program maps, as perf_event_open(2) describes it. Writers can nest,
 * and can be on several CPUs: an exiting task's READ goes to the ring of each.
 *
 *	writer				program
 *	  load data_tail	(A)	  load-acquire data_head	(C)
 *	  store the record		  load the record
 *	  store-release data_head (B)	  store-release data_tail	(D)
 *
 * The program can write anything to the control page. Of that page only data_tail is
 * read, and only to decide whether a record is lost.
 */
#ifndef MIRROR_MAPPED_RING_H
#define MIRROR_MAPPED_RING_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/perfmirror.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "core/ring.h"

/* What a ring needs of an event that writes to it. */
struct mirror_ring_user {
	struct list_head node;
	wait_queue_head_t pollers;
	struct fasync_struct **signal_owners;
	/* The next wake-up is to send SIGIO. perf sends that itself for each sample. */
	bool signal_due;
};

struct mirror_mapped_ring {
	/* Fixed from the start. Of @memory, only the pages are used; there may be none. */
	struct mirror_ring memory;
	struct perf_event_mmap_page *control;
	struct mirror_memlock *memlock;
	long watermark;
	bool overwrite;
	bool backward;

	bool paused;
	atomic_t writers;
	/* What data_head will be once all writers have left. It falls in a backward ring. */
	atomic_long_t head;
	/* Losses that are in no LOST record yet. Whoever resets this must write one. */
	atomic_long_t unreported;

	/* The bytes and the samples that count towards the next wake-up. */
	atomic_long_t woken_at;
	atomic_t nr_samples;
	int wakeup_due;
	/* What the next poll() returns. */
	atomic_t poll;
	struct irq_work wakeup_work;
	/* Guards @users. */
	spinlock_t users_lock;
	struct list_head users;

	/* For each prototype's slot, the type_id in the last PROTO_TYPE record. */
	u32 described[PERFMIRROR_MAX_PROTOTYPES];
	struct rcu_work free_work;
};

struct mirror_mapped_ring *mirror_mapped_ring_create(unsigned long size, bool overwrite,
						     const struct perf_event_attr *attr, int cpu);
void mirror_mapped_ring_destroy(struct mirror_mapped_ring *ring, struct workqueue_struct *queue);

/* Preemption stays off until mirror_mapped_ring_leave(). */
static __always_inline void mirror_mapped_ring_enter(struct mirror_mapped_ring *ring)
{
	atomic_inc(&ring->writers);
}

static inline void mirror_mapped_ring_wake_later(struct mirror_mapped_ring *ring)
{
	WRITE_ONCE(ring->wakeup_due, 1);
}

/* As in perf, a ring is never filled to its last byte. */
static __always_inline bool mirror_mapped_ring_fits(const struct mirror_mapped_ring *ring,
						    long head, unsigned int size)
{
	unsigned long used;

	if (unlikely(ring->overwrite))
		return size <= ring->memory.size;
	/* A, a control dependency, pairs with D */
	used = head - READ_ONCE(ring->control->data_tail);
	if (unlikely(ring->backward))
		used = -used;
	return (used & (ring->memory.size - 1)) + size < ring->memory.size;
}

/*
 * Returns room for @size bytes, or NULL if the ring is full or paused. If they take it
 * over its watermark, @signal_due is set, unless it is NULL.
 */
static __always_inline void *mirror_mapped_ring_reserve(struct mirror_mapped_ring *ring,
							unsigned int size, bool *signal_due)
{
	long old = atomic_long_read(&ring->head), head;
	long written;

	if (unlikely(READ_ONCE(ring->paused)))
		return NULL;
	/* The exchange orders our entry before the new head. Pairs with the acquire in leaving. */
	do {
		if (unlikely(!mirror_mapped_ring_fits(ring, old, size)))
			return NULL;
		head = unlikely(ring->backward) ? old - size : old + size;
	} while (unlikely(!atomic_long_try_cmpxchg(&ring->head, &old, head)));

	written = unlikely(ring->backward) ? -head : head;
	if (unlikely(written - atomic_long_read(&ring->woken_at) > ring->watermark)) {
		atomic_long_add(ring->watermark, &ring->woken_at);
		if (signal_due)
			WRITE_ONCE(*signal_due, true);
		mirror_mapped_ring_wake_later(ring);
	}
	return mirror_ring_at(&ring->memory, unlikely(ring->backward) ? head : old);
}

void mirror_mapped_ring_wake(struct mirror_mapped_ring *ring);

/* The last writer to leave shows the records of all. */
static __always_inline void mirror_mapped_ring_leave(struct mirror_mapped_ring *ring)
{
	long head;

	for (;; mirror_mapped_ring_enter(ring)) {
		/* Pairs with the exchange in mirror_mapped_ring_reserve(). */
		head = atomic_long_read_acquire(&ring->head);
		if (unlikely(atomic_add_unless(&ring->writers, -1, 1)))
			return;
		/* The others' records are complete. Pairs with their decrement above. */
		smp_acquire__after_ctrl_dep();
		/* B, pairs with C */
		smp_store_release(&ring->control->data_head, head);
		/*
		 * Fully ordered, and pairs with the decrement above: the next writer's
		 * data_head follows ours, and we see the head of one who left its record to us.
		 */
		atomic_dec_return(&ring->writers);
		if (likely(atomic_long_read(&ring->head) == head))
			break;
	}
	if (unlikely(READ_ONCE(ring->wakeup_due)))
		mirror_mapped_ring_wake(ring);
}

#endif /* MIRROR_MAPPED_RING_H */
