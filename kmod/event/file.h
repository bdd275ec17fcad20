/* SPDX-License-Identifier: GPL-2.0-only */
/* The descriptor of an event. */
#ifndef MIRROR_EVENT_FILE_H
#define MIRROR_EVENT_FILE_H

#include "core/event.h"

int mirror_event_install(struct mirror_event *event);
int mirror_event_install_counter(int event_fd);

#endif /* MIRROR_EVENT_FILE_H */
