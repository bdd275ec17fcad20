/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The events of a stream or a file, found by id. */
#ifndef LIB_EVENT_TABLE_H
#define LIB_EVENT_TABLE_H

#include "decode/tracing_data.h"

/* Longer names are cut. */
#define MAX_EVENT_NAME 255

struct event_entry {
	struct perfmirror_event event;
	/* Never smaller than the struct, so that fields beyond attr->size read as zero. */
	struct perf_event_attr *attr;
	__u64 *ids;
	struct event_id *keys;
	struct event_entry *older;
	char name[MAX_EVENT_NAME + 1];
};

struct event_table {
	struct event_entry **entries;
	size_t count, room;
	/* The list that owns the entries, the forgotten ones too. */
	struct event_entry *newest;
	/* The same for their formats. */
	struct tracing_data *tracing_data;
	/* Those before this have been given theirs. */
	size_t nr_with_formats;
	/* A search tree over the ids of all entries. */
	void *by_id;
	/* The events differ in their records' layout, so a record needs its id to be decoded. */
	bool layouts_differ;
};

int perfmirror__events_add(struct event_table *table, const void *attr, size_t attr_size,
			   const void *ids, size_t nr_ids);
int perfmirror__events_add_formats(struct event_table *table, const void *bytes, size_t size);
void perfmirror__event_set_name(struct perfmirror_event *event, const char *name,
				size_t max_length);
struct perfmirror_event *perfmirror__events_find(const struct event_table *table, __u64 id);
void perfmirror__events_forget(struct event_table *table);
void perfmirror__events_free(struct event_table *table);

static inline struct perfmirror_event *perfmirror__events_at(const struct event_table *table,
							     size_t index)
{
	return index < table->count ? &table->entries[index]->event : NULL;
}

#endif /* LIB_EVENT_TABLE_H */
