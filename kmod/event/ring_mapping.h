/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives an event its ring, by mmap() or by SET_OUTPUT. A ring lasts as long as it is mapped. */
#ifndef MIRROR_RING_MAPPING_H
#define MIRROR_RING_MAPPING_H

#include <linux/mm_types.h>

#include "core/event.h"

int mirror_event_mmap(struct mirror_event *event, struct vm_area_struct *vma);
int mirror_event_set_output(struct mirror_event *event, struct mirror_event *output);
int mirror_event_pause_output(struct mirror_event *event, bool paused);

#endif /* MIRROR_RING_MAPPING_H */
