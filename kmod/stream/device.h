/* SPDX-License-Identifier: GPL-2.0-only */
/* The character device, /dev/perfmirror. */
#ifndef MIRROR_DEVICE_H
#define MIRROR_DEVICE_H

#include <linux/miscdevice.h>

extern struct miscdevice mirror_device;

#endif /* MIRROR_DEVICE_H */
