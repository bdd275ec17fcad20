// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Indexes a buffer of records, sorts the index by lane, and looks lanes up. */
#include "verify/fields.h"
#include "verify/lanes.h"

static bool changes_state(__u32 type)
{
	return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
}

static __u64 key_of(const struct entry *entry)
{
	/*
	 * The idle tasks share tid 0, and reaped ones -1, so only the order on one CPU
	 * is certain.
	 */
	bool shared_tid = entry->tid == 0 || entry->tid == (__u32)-1;
	bool out = entry->record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	enum lane lane = LANE_STATE;

	if (is_switch(entry))
		lane = shared_tid && out ? LANE_SWITCH_OUT : LANE_SWITCH;
	else if (entry->record->type == PERF_RECORD_ITRACE_START)
		lane = LANE_ITRACE;
	else if (entry->record->type == PERF_RECORD_LOST)
		lane = LANE_LOST;
	else if (!changes_state(entry->record->type))
		lane = LANE_OTHER;
	return task_key(entry->tid, lane) | (shared_tid ? entry->cpu << 8 : 0);
}

/* The sample_id comes last, so its tid and time replace those of the body. */
static void fill_entry(struct entry *entry, const struct layout *layout)
{
	for (unsigned int i = 0; i < layout->nr; i++) {
		enum role role = layout->fields[i].role;
		__u64 value = role == PLAIN ? 0 :
					      read_number(layout->bytes[i], layout->fields[i].size);

		if (role == TIME) {
			entry->first_time = value;
			entry->last_time = entry->last_time ?: value;
		} else if (role == ID) {
			entry->id = entry->id ?: value;
		} else if (role == STREAM_ID) {
			entry->stream_id = value;
		} else if (role == CPU) {
			entry->cpu = value;
		} else if (role == WRITER) {
			entry->tid = value;
		}
	}
	entry->key = key_of(entry);
}

int perfmirror__index_records(__u64 sample_type, const char *data, size_t size, struct span *span)
{
	size_t room = 0;

	/* Even an empty span has an array, for qsort(). */
	if (!array_reserve(span->at, 0, &room))
		return -ENOMEM;
	while (size) {
		const struct perf_event_header *record = (const void *)data;
		struct layout layout;

		if (size < sizeof(*record) || record->size > size || record->size % 8 ||
		    !perfmirror__split_record(sample_type, record, &layout))
			return -EBADMSG;
		if (!array_reserve(span->at, span->nr, &room))
			return -ENOMEM;
		span->at[span->nr] = (struct entry){ .record = record };
		fill_entry(&span->at[span->nr++], &layout);
		data += record->size;
		size -= record->size;
	}
	return 0;
}

static int by_lane(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_numbers(a->key, b->key) ?: compare_numbers(a->record, b->record);
}

void perfmirror__sort_by_lane(struct span all)
{
	qsort(all.at, all.nr, sizeof(*all.at), by_lane);
}

struct span perfmirror__find_lane(struct span all, __u64 key)
{
	const size_t start = key ? count_up_to(all.at, all.nr, sizeof(*all.at), key - 1) : 0;
	const size_t end = count_up_to(all.at, all.nr, sizeof(*all.at), key);

	return (struct span){ all.at + start, end - start };
}
