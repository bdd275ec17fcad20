/* SPDX-License-Identifier: GPL-2.0-only */
/* Creates and destroys an event. */
#ifndef MIRROR_EVENT_LIFETIME_H
#define MIRROR_EVENT_LIFETIME_H

#include "core/event.h"

/* Frees events and their rings, so that no close() or munmap() waits for a grace period. */
extern struct workqueue_struct *mirror_free_queue;

int mirror_events_init(void);
void mirror_events_free_all(void);

struct mirror_event *mirror_event_create(const struct mirror_settings *settings,
					 struct file *counter_file,
					 struct perfmirror_refusal *refusal);
int mirror_event_add_watch(struct mirror_event *event);
void mirror_event_destroy(struct mirror_event *event);

#endif /* MIRROR_EVENT_LIFETIME_H */
