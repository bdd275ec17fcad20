/* SPDX-License-Identifier: GPL-2.0-only */
/* The device's ioctls that turn one of perf's counters into an event. */
#ifndef MIRROR_OPEN_EVENT_H
#define MIRROR_OPEN_EVENT_H

#include <linux/compiler_types.h>

int mirror_ioctl_counter_attr(const void __user *user);
int mirror_ioctl_event_open(const void __user *user);

#endif /* MIRROR_OPEN_EVENT_H */
