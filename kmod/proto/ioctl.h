/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls about prototypes that streams and events both have. */
#ifndef MIRROR_PROTO_IOCTL_H
#define MIRROR_PROTO_IOCTL_H

#include "core/stream.h"

bool mirror_ioctls_need_watch(void);
long mirror_claimed_ioctl(struct mirror_stream *stream, unsigned int command, unsigned long arg);
int mirror_ioctl_proto_stats(const struct mirror_stream *stream, void __user *user);

#endif /* MIRROR_PROTO_IOCTL_H */
