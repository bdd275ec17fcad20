// SPDX-License-Identifier: GPL-2.0-only
/* Scans a stream's rings to begin the next batch of records. */
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/sizes.h>
#include <linux/smp.h>

#include "core/batch.h"
#include "core/wakeup.h"

/* From so many bytes in a batch, one interrupt costs a CPU less than a barrier for each record. */
#define BUSY_RING_BYTES SZ_32K

static bool needs_fence(int nr, void *data)
{
	const struct mirror_stream *stream = data;

	return per_cpu_ptr(stream->cpus, nr)->needs_fence;
}

static void run_fence(void *unused)
{
	smp_mb(); /* A in mirror_ring_enter(), which has left it to us */
}

static void fence_writers(struct mirror_stream *stream)
{
	unsigned int nr;

	on_each_cpu_cond(needs_fence, run_fence, stream, true);
	/*
	 * A CPU that takes no interrupt any more can still write. The caller can
	 * hold an mmap lock, under which the CPU hotplug lock must not be taken.
	 */
	for_each_possible_cpu(nr) {
		if (needs_fence(nr, stream) && cpu_is_offline(nr)) {
			synchronize_rcu();
			return;
		}
	}
}

/* A record that is written after this call is no older than any in the batch. */
void mirror_batch_begin(struct mirror_stream *stream)
{
	struct mirror_merge *merge = &stream->merge;
	bool any_needs_fence = false;
	unsigned int nr;

	lockdep_assert_held(&stream->read_lock);

	mirror_wakeup_cancel_deadline(stream);
	stream->batch_open = true;
	WRITE_ONCE(stream->unread, true);
	/* Pairs with the acquire in is_readable(), which must see one of the two set. */
	smp_store_release(&stream->ready, false);
	/*
	 * Either a waker sets @ready again after this, or the scan below sees
	 * its records. Pairs with the release in mirror_wakeup_now().
	 */
	smp_mb();

	merge->horizon = max(merge->horizon, stream->settings.order_clock());
	stream->stage.time = mirror_shown_time(&stream->settings, merge->horizon);

	for_each_possible_cpu(nr) {
		struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);
		const unsigned long written = mirror_ring_claimed(&cpu->ring) - cpu->scanned_head;

		mirror_wakeup_rearm(cpu);
		cpu->needs_fence = mirror_ring_set_floor(&cpu->ring, merge->horizon,
							 written >= BUSY_RING_BYTES);
		any_needs_fence |= cpu->needs_fence;
	}
	mirror_ring_floors_set();
	if (any_needs_fence)
		fence_writers(stream);

	merge->nr_cursors = 0;
	for_each_possible_cpu(nr) {
		struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);

		cpu->scanned_head = mirror_ring_head(&cpu->ring);
		mirror_merge_add(merge, &cpu->ring, cpu->scanned_head);
	}
}
