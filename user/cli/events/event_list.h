/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The events that -e names, in perf's syntax. */
#ifndef CLI_EVENT_LIST_H
#define CLI_EVENT_LIST_H

#include "common/cli.h"

struct listed_event {
	struct perfmirror_event event;
	struct perf_event_attr attr;
	char name[48];
	/* The modifiers u, k and S. */
	bool user;
	bool kernel;
	bool read;
};

struct event_list {
	struct listed_event items[PERFMIRROR_MAX_EVENTS];
	const struct perfmirror_event *events[PERFMIRROR_MAX_EVENTS];
	size_t count;
	char problem[256];
};

/* 0 means not given. */
struct sampling {
	__u64 frequency;
	__u64 period;
	bool wants_highest_frequency;
	bool callchains;
	__u64 max_frames;
	/* The bytes of user stack from which perf unwinds by DWARF. */
	__u64 stack_size;
	bool addresses;
	/* What has served each access, such as a cache. */
	bool data_sources;
};

/* Returns NULL, or what is wrong with @text. */
const char *parse_call_graph(const char *text, struct sampling *sampling);
/* Adds to @list. Returns NULL, or what is wrong with @text. */
const char *event_list_parse(struct event_list *list, const char *text);
void event_list_finish(struct event_list *list, const struct sampling *sampling,
		       const struct perf_event_attr *stream);

#endif /* CLI_EVENT_LIST_H */
