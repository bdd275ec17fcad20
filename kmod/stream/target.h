/* SPDX-License-Identifier: GPL-2.0-only */
/* Starts and ends watches for the targets that user space names. */
#ifndef MIRROR_TARGET_H
#define MIRROR_TARGET_H

#include "core/stream.h"

static inline bool mirror_target_is_scope(const struct perfmirror_target *target)
{
	return target->kind == PERFMIRROR_TARGET_ALL || target->kind == PERFMIRROR_TARGET_CGROUP;
}

int mirror_target_add(struct mirror_stream *stream, const struct perfmirror_target *target);
int mirror_target_remove(struct mirror_stream *stream, const struct perfmirror_target *target);
void mirror_target_remove_all(struct mirror_stream *stream);

#endif /* MIRROR_TARGET_H */
