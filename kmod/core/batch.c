// SPDX-License-Identifier: GPL-2.0-only
/* Scans a stream's rings to begin the next batch of records. */
#include <linux/percpu.h>

#include "core/batch.h"
#include "core/wakeup.h"

/* A record that is written after this call is no older than any in the batch. */
void mirror_batch_begin(struct mirror_stream *stream)
{
	struct mirror_merge *merge = &stream->merge;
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

		mirror_wakeup_rearm(cpu);
		mirror_ring_set_floor(&cpu->ring, merge->horizon);
	}
	mirror_ring_floors_set();

	merge->nr_cursors = 0;
	for_each_possible_cpu(nr) {
		struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);

		cpu->scanned_head = mirror_ring_head(&cpu->ring);
		mirror_merge_add(merge, &cpu->ring, cpu->scanned_head);
	}
}
