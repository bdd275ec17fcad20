/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The events that are the same on each machine, and the running kernel's tracepoints. */
#ifndef CLI_EVENT_NAMES_H
#define CLI_EVENT_NAMES_H

#include "events/listed_event.h"

/* For a software, hardware, cache or raw event. Returns false if @name is none of these. */
bool find_generic_event(const char *name, __u32 *type, __u64 *config);
/* Notes that @name is not known, with the nearest ones that are. Returns false. */
bool unknown_event(struct event_list *list, const char *name);
/* Both names can have wildcards. */
bool add_tracepoints(struct event_list *list, const char *system, const char *name);

#endif /* CLI_EVENT_NAMES_H */
