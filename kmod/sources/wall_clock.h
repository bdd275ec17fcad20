/* SPDX-License-Identifier: GPL-2.0-only */
/* WALL_CLOCK records, which pair a stream's clock with the time of day. */
#ifndef MIRROR_WALL_CLOCK_H
#define MIRROR_WALL_CLOCK_H

#include "core/stream.h"

void mirror_wall_clock_begin(struct mirror_stream *stream);
void mirror_wall_clock_end(struct mirror_stream *stream);
void mirror_wall_clock_was_set(void);
bool mirror_wall_clock_restage(struct mirror_stream *stream);

#endif /* MIRROR_WALL_CLOCK_H */
