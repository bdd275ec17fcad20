// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* A heap of copied records, from which the oldest is taken once no older one can come. */
#include "file/read/sorter.h"

struct sorter_entry {
	__u64 time;
	/* Keeps records of equal time in the file's order. */
	__u64 arrival;
	struct perf_event_header *record;
};

static size_t memory_for(const struct perf_event_header *record)
{
	const size_t malloc_overhead = 2 * sizeof(size_t);

	return sizeof(struct sorter_entry) + record->size + malloc_overhead;
}

static bool is_before(const struct sorter_entry *a, const struct sorter_entry *b)
{
	return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

int perfmirror__sorter_add(struct sorter *sorter, const struct perf_event_header *record,
			   __u64 time)
{
	struct sorter_entry entry = { .time = time, .arrival = sorter->arrivals++ };
	size_t slot;

	if (array_reserve(sorter->heap, sorter->count, &sorter->room))
		entry.record = malloc(record->size);
	if (!entry.record)
		return fail_no_memory();
	memcpy(entry.record, record, record->size);
	sorter->memory += memory_for(record);
	for (slot = sorter->count++; slot; slot = (slot - 1) / 2) {
		if (!is_before(&entry, &sorter->heap[(slot - 1) / 2]))
			break;
		sorter->heap[slot] = sorter->heap[(slot - 1) / 2];
	}
	sorter->heap[slot] = entry;
	sorter->newest = max_u64(sorter->newest, time);
	return 0;
}

void perfmirror__sorter_end_round(struct sorter *sorter)
{
	sorter->safe_time = sorter->newest_of_last_round;
	sorter->newest_of_last_round = sorter->newest;
}

static void remove_oldest(struct sorter *sorter)
{
	struct sorter_entry *heap = sorter->heap;
	const struct sorter_entry last = heap[--sorter->count];
	size_t slot = 0;

	for (size_t child = 1; child < sorter->count; child = 2 * slot + 1) {
		if (child + 1 < sorter->count && is_before(&heap[child + 1], &heap[child]))
			child++;
		if (!is_before(&heap[child], &last))
			break;
		heap[slot] = heap[child];
		slot = child;
	}
	heap[slot] = last;
}

const struct perf_event_header *perfmirror__sorter_peek(const struct sorter *sorter)
{
	return sorter->count ? sorter->heap[0].record : NULL;
}

/* Returns the oldest record, valid until the next is taken; or NULL if an older may still come. */
const struct perf_event_header *perfmirror__sorter_take(struct sorter *sorter)
{
	if (!sorter->count || sorter->heap[0].time > sorter->safe_time)
		return NULL;
	free(sorter->last_taken);
	sorter->last_taken = sorter->heap[0].record;
	sorter->memory -= memory_for(sorter->last_taken);
	remove_oldest(sorter);
	return sorter->last_taken;
}

/* Leaves the sorter as new. */
void perfmirror__sorter_free(struct sorter *sorter)
{
	for (size_t i = 0; i < sorter->count; i++)
		free(sorter->heap[i].record);
	free(sorter->heap);
	free(sorter->last_taken);
	*sorter = (struct sorter){ 0 };
}
