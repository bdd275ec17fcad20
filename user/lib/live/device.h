/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The device, before it is a stream. */
#ifndef LIB_DEVICE_H
#define LIB_DEVICE_H

#include "base/base.h"

/* Returns a descriptor. */
int perfmirror__device_open(struct perfmirror_info *info);
/* The same, given the result of opening the device. It closes @fd after a failure. */
int perfmirror__device_check(int fd, struct perfmirror_info *info);
/* Sets the message for an open() that has failed with @err, and returns -@err. */
int perfmirror__explain_open(int err);
/* Returns -1 if it cannot be read. */
long perfmirror__read_sysctl(const char *path);

#endif /* LIB_DEVICE_H */
