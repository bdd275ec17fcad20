// SPDX-License-Identifier: GPL-2.0-only
/* A heap of rings, ordered by the time of each ring's oldest record. */
#include <linux/errno.h>
#include <linux/sched.h>

#include "core/merge.h"

#define RUNS_PER_RESCHED 1024

static u64 entry_key(const struct mirror_key_format *format, const void *entry)
{
	const struct perf_event_header *header = entry;
	unsigned int offset = format->time_in_sample;

	if (format->prefix)
		return *(const u64 *)entry;
	if (header->type != PERF_RECORD_SAMPLE)
		offset = header->size - format->time_from_end;
	return *(const u64 *)(entry + offset) - format->time_offset;
}

/* Adds @ring to the batch, as far as @head. Its floor must be at the horizon already. */
void mirror_merge_add(struct mirror_merge *merge, struct mirror_ring *ring, unsigned long head)
{
	struct mirror_cursor cursor = { .ring = ring, .head = head };
	struct mirror_cursor *heap = merge->heap;
	unsigned int i;

	if (cursor.head == ring->tail)
		return;
	cursor.key = entry_key(&merge->format, mirror_ring_at(ring, ring->tail));
	if (cursor.key > merge->horizon)
		return;
	cursor.last_key = mirror_ring_last_key(ring);

	for (i = merge->nr_cursors++; i && heap[(i - 1) / 2].key > cursor.key; i = (i - 1) / 2)
		heap[i] = heap[(i - 1) / 2];
	heap[i] = cursor;
}

static void replace_top(struct mirror_merge *merge, struct mirror_cursor cursor)
{
	struct mirror_cursor *heap = merge->heap;
	unsigned int i = 0, child;

	while ((child = 2 * i + 1) < merge->nr_cursors) {
		if (child + 1 < merge->nr_cursors && heap[child + 1].key < heap[child].key)
			child++;
		if (cursor.key <= heap[child].key)
			break;
		heap[i] = heap[child];
		i = child;
	}
	heap[i] = cursor;
}

/* Records up to this key can be taken from the top ring before another ring's turn. */
static u64 top_limit(const struct mirror_merge *merge)
{
	if (merge->nr_cursors > 2)
		return min(merge->heap[1].key, merge->heap[2].key);
	return merge->nr_cursors == 2 ? merge->heap[1].key : merge->horizon;
}

/*
 * @next may also be the key of the next entry, which can look like any header.
 * But a header follows a key, and its size is not 0 as @reserved is.
 */
static bool is_companion(const struct perfmirror_synth *next)
{
	return next->header.type == PERFMIRROR_RECORD_SYNTH &&
	       next->subtype == PERFMIRROR_SYNTH_COMPANION && !next->reserved;
}

/* The size of the first of @size bytes of records, with its companion if it has one. */
static size_t size_with_companion(const void *records, size_t size)
{
	const struct perf_event_header *first = records;
	const struct perfmirror_synth *next = records + first->size;

	if (first->size < size && is_companion(next))
		return first->size + next->header.size;
	return first->size;
}

/* How much of @size bytes of records fits in @room, which is less, without a split. */
static size_t whole_records_within(const void *records, size_t size, size_t room)
{
	size_t whole = 0, next;

	while ((next = whole + size_with_companion(records + whole, size - whole)) <= room)
		whole = next;
	return whole;
}

static __always_inline void count_record(struct mirror_merge *merge,
					 const struct perf_event_header *header)
{
	/* STATS reads the counts without a lock, and takes whichever value it finds. */
	data_race(merge->delivered[mirror_stats_index(header->type)]++);
}

static const void *record_end(const void *record)
{
	return record + ((const struct perf_event_header *)record)->size;
}

/* Counts the whole records in the first @copied of @size bytes, and returns their length. */
static size_t deliver_whole_records(struct mirror_merge *merge, const void *records, size_t size,
				    size_t copied)
{
	const void *record = records, *next = record_end(record), *after;
	const void *end = records + copied;

	/* A record has at most one companion, which is not cut off if the next record is whole. */
	while (next < end && (after = record_end(next)) <= end) {
		count_record(merge, record);
		record = next;
		next = after;
	}
	if (record + size_with_companion(record, records + size - record) > end)
		return record - records;
	count_record(merge, record);
	return next - records;
}

/*
 * On arm64 a copy that meets a fault can give up before the last byte that is writable.
 * So go on from @copied one record at a time. Returns the new @copied.
 */
static size_t copy_up_to_fault(const void *records, size_t size, size_t copied, size_t room,
			       struct iov_iter *to)
{
	size_t end = whole_records_within(records, size, copied);

	do {
		end += size_with_companion(records + end, size - end);
		if (end <= room)
			copied += _copy_to_iter(records + copied, end - copied, to);
	} while (copied == end && end < room);
	return copied;
}

/*
 * Copies as many whole records as @to takes, never one without its companion,
 * and sets @size to their length. Returns 0 if that was all of them, else
 * -EMSGSIZE or -EFAULT.
 */
int mirror_merge_copy_flat(struct mirror_merge *merge, const void *records, size_t *size,
			   struct iov_iter *to)
{
	const size_t wanted = *size, room = min(wanted, iov_iter_count(to));
	/* copy_to_iter() would look the ring's mapping up for each run, under a shared lock. */
	size_t copied = _copy_to_iter(records, room, to), whole;

	if (copied < room)
		copied = copy_up_to_fault(records, wanted, copied, room, to);
	whole = deliver_whole_records(merge, records, wanted, copied);
	*size = whole;
	if (likely(whole == wanted))
		return 0;

	iov_iter_revert(to, copied - whole);
	return copied < room ? -EFAULT : -EMSGSIZE;
}

/*
 * The length of the records that can leave the top ring in one copy: at least
 * one. A companion has its record's key, so a run can end between the two only
 * if the record is beyond @room.
 */
static size_t top_run(const struct mirror_merge *merge, const void *records, size_t room)
{
	const struct mirror_cursor *top = merge->heap;
	const size_t filled = top->head - top->ring->tail;
	const size_t end = min(filled, room + 1);
	const struct perf_event_header *header = records;
	const u64 limit = top_limit(merge);
	size_t size = header->size;

	if (merge->format.prefix)
		return size_with_companion(records, filled - merge->format.prefix);
	if (top->last_key <= limit)
		return filled;

	while (size < end && entry_key(&merge->format, records + size) <= limit) {
		header = records + size;
		size += header->size;
	}
	return size;
}

/* Returns 0 once the batch is done, else as mirror_merge_copy_flat(). */
int mirror_merge_copy(struct mirror_merge *merge, struct iov_iter *to)
{
	const unsigned int prefix = merge->format.prefix;
	unsigned int runs = 0;
	int err = 0;

	while (merge->nr_cursors && !err) {
		struct mirror_cursor top = merge->heap[0];
		struct mirror_ring *ring = top.ring;
		const void *records = mirror_ring_at(ring, ring->tail) + prefix;
		size_t size = top_run(merge, records, iov_iter_count(to));

		err = mirror_merge_copy_flat(merge, records, &size, to);
		if (!size)
			break;
		mirror_ring_consume(ring, prefix + size);

		top.key = U64_MAX;
		if (ring->tail != top.head)
			top.key = entry_key(&merge->format, mirror_ring_at(ring, ring->tail));
		if (top.key > merge->horizon)
			top = merge->heap[--merge->nr_cursors];
		replace_top(merge, top);
		if (++runs % RUNS_PER_RESCHED == 0)
			cond_resched();
	}
	return err;
}
