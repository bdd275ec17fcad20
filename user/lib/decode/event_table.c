// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Stores copies of events, and finds them by index or by id. */
#include "base/search.h"
#include "decode/event_table.h"

struct event_id {
	__u64 id;
	struct perfmirror_event *event;
};

static bool same_layout(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->sample_type == b->sample_type && a->sample_id_all == b->sample_id_all &&
	       a->read_format == b->read_format;
}

/* Copies @attr and @ids, which need no alignment. */
int perfmirror__events_add(struct event_table *table, const void *attr, size_t attr_size,
			   const void *ids, size_t nr_ids)
{
	struct event_entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return fail_no_memory();
	entry->older = table->newest;
	table->newest = entry;
	entry->attr = calloc(1, attr_size + sizeof(*entry->attr));
	entry->ids = calloc(nr_ids + 1, sizeof(*entry->ids));
	entry->keys = calloc(nr_ids + 1, sizeof(*entry->keys));
	if (!entry->attr || !entry->ids || !entry->keys ||
	    !array_reserve(table->entries, table->count, &table->room))
		return fail_no_memory();

	memcpy(entry->attr, attr, attr_size);
	entry->attr->size = attr_size;
	entry->event = (struct perfmirror_event){
		.size = sizeof(entry->event),
		.attr = entry->attr,
		.ids = entry->ids,
		.nr_ids = nr_ids,
	};
	table->entries[table->count++] = entry;
	table->layouts_differ |= !same_layout(entry->attr, table->entries[0]->attr);

	for (size_t i = 0; i < nr_ids; i++) {
		memcpy(&entry->ids[i], (const char *)ids + i * sizeof(__u64), sizeof(__u64));
		entry->keys[i] = (struct event_id){ entry->ids[i], &entry->event };
		if (!tsearch(&entry->keys[i], &table->by_id, compare_u64))
			return fail_no_memory();
	}
	return 0;
}

/* Copies the feature TRACING_DATA, for the events that were added since the last one. */
int perfmirror__events_add_formats(struct event_table *table, const void *bytes, size_t size)
{
	struct tracing_data *data;

	if (table->nr_with_formats == table->count)
		return 0;
	data = perfmirror__tracing_data_parse(bytes, size);
	if (!data)
		return fail_no_memory();
	data->older = table->tracing_data;
	table->tracing_data = data;
	while (table->nr_with_formats < table->count) {
		struct perfmirror_event *event = &table->entries[table->nr_with_formats++]->event;

		if (event->attr->type == PERF_TYPE_TRACEPOINT)
			event->tracepoint = search_find(&data->tracepoints, &event->attr->config,
							compare_u64);
	}
	return 0;
}

/* @event is in a table. @name need not end in a NUL. */
void perfmirror__event_set_name(struct perfmirror_event *event, const char *name, size_t max_length)
{
	char *copy = ((struct event_entry *)event)->name;
	const size_t length = strnlen(name, min_size(max_length, MAX_EVENT_NAME));

	event->name = memcpy(copy, name, length);
	copy[length] = '\0';
}

/* The perf tool gives id 0 to the records that it generates. They belong to the first event. */
struct perfmirror_event *perfmirror__events_find(const struct event_table *table, __u64 id)
{
	const struct event_id *found;

	if (table->count == 1 || !id)
		return perfmirror__events_at(table, 0);
	found = search_find(&table->by_id, &id, compare_u64);
	return found ? found->event : NULL;
}

/* Empties the table. Its events stay valid until it is freed, as a caller may still use them. */
void perfmirror__events_forget(struct event_table *table)
{
	tdestroy(table->by_id, keep_entry);
	free(table->entries);
	*table = (struct event_table){ .newest = table->newest,
				       .tracing_data = table->tracing_data };
}

void perfmirror__events_free(struct event_table *table)
{
	perfmirror__events_forget(table);
	perfmirror__tracing_data_free(table->tracing_data);
	table->tracing_data = NULL;
	while (table->newest) {
		struct event_entry *entry = table->newest;

		table->newest = entry->older;
		free(entry->attr);
		free(entry->ids);
		free(entry->keys);
		free(entry);
	}
}
