/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The events that -e names, in perf's syntax. */
#ifndef CLI_EVENT_LIST_H
#define CLI_EVENT_LIST_H

#include "events/listed_event.h"

/* Adds to @list. Returns NULL, or what is wrong with @text. */
const char *event_list_parse(struct event_list *list, const char *text);

#endif /* CLI_EVENT_LIST_H */
