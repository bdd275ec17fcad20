/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Snapshots describe tasks and mappings that exist already. The reader takes
 * them a step at a time, so they need no room in the rings.
 *
 * Each step begins a batch first, and looks at the tasks afterwards. So what it
 * describes is no older than any live record before it in the stream, and the
 * live record of each later change comes after it.
 */
#ifndef MIRROR_SNAPSHOT_H
#define MIRROR_SNAPSHOT_H

#include "core/stream.h"

struct mirror_snapshot *mirror_snapshot_create(struct mirror_stream *stream);
void mirror_snapshot_destroy(struct mirror_snapshot *snapshot);

void mirror_snapshot_request_full(struct mirror_snapshot *snapshot);
void mirror_snapshot_abandon(struct mirror_snapshot *snapshot);
bool mirror_snapshot_stalled(const struct mirror_snapshot *snapshot);
bool mirror_snapshot_step(struct mirror_snapshot *snapshot);

#endif /* MIRROR_SNAPSHOT_H */
