/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream is read in batches. A batch has a horizon, which is the time at
 * which it began. It holds the rings' records up to the horizon, and then the
 * records that the reader has put on the stage, whose time is the horizon.
 */
#ifndef MIRROR_BATCH_H
#define MIRROR_BATCH_H

#include "core/stream.h"

void mirror_batch_begin(struct mirror_stream *stream);

#endif /* MIRROR_BATCH_H */
