/* SPDX-License-Identifier: GPL-2.0-only */
/* The call chain of a sample. */
#ifndef MIRROR_CALLCHAIN_H
#define MIRROR_CALLCHAIN_H

#include <linux/perf_event.h>

#include "arch/walk.h"

/* The two extra entries mark where kernel and user frames begin. */
static inline size_t mirror_callchain_size(unsigned int max_frames)
{
	return sizeof(struct mirror_callchain) + (max_frames + 2) * sizeof(u64);
}

extern const struct mirror_callchain mirror_no_frames;

void mirror_callchain_take(struct mirror_callchain *chain, unsigned int max_frames, bool kernel,
			   bool user, struct pt_regs *regs);

#endif /* MIRROR_CALLCHAIN_H */
