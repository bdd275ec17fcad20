/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* An event as it was typed, and a list of them. */
#ifndef CLI_LISTED_EVENT_H
#define CLI_LISTED_EVENT_H

#include <stdio.h>

#include "common/cli.h"
#include "decode/event_table.h"

struct call_graph {
	bool is_on;
	__u64 max_frames;
	/* The bytes of user stack from which perf unwinds by DWARF. */
	__u64 stack_size;
};

struct listed_event {
	struct perfmirror_event event;
	/* At first only the type, the configs and bp_type. */
	struct perf_event_attr attr;
	char name[MAX_EVENT_NAME + 1];
	/* perf adds no modifiers to it. */
	bool has_fixed_name;

	/* A bit for each modifier's letter, and how often p was among them. */
	__u64 modifiers;
	unsigned int precision;

	/* The terms that take the place of options. 0 means not given. */
	__u64 period, frequency;
	bool has_call_graph;
	struct call_graph call_graph;
};

/* All zeros is empty. */
struct event_list {
	struct listed_event *items;
	size_t count, room;
	char problem[256];
};

#define MODIFIER(letter) (1ULL << ((letter) - 'A'))

/* Notes the problem, and is false, as each parsing function is after an error. */
#define list_problem(list, ...) \
	(snprintf((list)->problem, sizeof((list)->problem), __VA_ARGS__), false)

/* Returns NULL if there is no room. The earlier items may move. */
static inline struct listed_event *event_list_add(struct event_list *list, __u32 type, __u64 config)
{
	if (list->count == PERFMIRROR_MAX_EVENTS) {
		(void)list_problem(list, "there are more than %d events", PERFMIRROR_MAX_EVENTS);
		return NULL;
	}
	if (!array_reserve(list->items, list->count, &list->room)) {
		(void)list_problem(list, "out of memory");
		return NULL;
	}
	list->items[list->count] =
		(struct listed_event){ .attr = { .type = type, .config = config } };
	return &list->items[list->count++];
}

#endif /* CLI_LISTED_EVENT_H */
