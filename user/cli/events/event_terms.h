/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The terms between an event's slashes, and the PMUs that give them their meaning. */
#ifndef CLI_EVENT_TERMS_H
#define CLI_EVENT_TERMS_H

#include "events/listed_event.h"

/* Returns NULL, or what is wrong with @text. */
const char *parse_call_graph(const char *text, struct call_graph *call_graph);

/* @pmu is NULL for an event that has a name of its own. */
bool apply_terms(struct event_list *list, struct listed_event *item, const char *pmu,
		 const char *terms);
bool is_pmu(const char *name);
bool add_pmu_event(struct event_list *list, const char *pmu, const char *terms);
/* Adds the event @name of each of the CPU's PMUs that has one; maybe none. */
bool add_named_pmu_events(struct event_list *list, const char *name);

#endif /* CLI_EVENT_TERMS_H */
