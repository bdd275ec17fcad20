/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a stream a ring on each CPU that is online, or comes online later. */
#ifndef MIRROR_STREAM_RINGS_H
#define MIRROR_STREAM_RINGS_H

#include "core/stream.h"

int mirror_stream_rings_init(void);
void mirror_stream_rings_exit(void);

int mirror_stream_rings_alloc(struct mirror_stream *stream);
void mirror_stream_rings_free(struct mirror_stream *stream);

#endif /* MIRROR_STREAM_RINGS_H */
