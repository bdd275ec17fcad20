/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module must know of the CPU's raw events. */
#ifndef MIRROR_ARCH_PMU_H
#define MIRROR_ARCH_PMU_H

#include <linux/types.h>

/* Intel's event and unit mask for retired branches. */
#define MIRROR_X86_RAW_BRANCHES 0x00c4

/* Whether this event, with a period of 1, selects the branch trace store. */
static inline bool mirror_arch_is_raw_branch_trace(u64 config)
{
	return IS_ENABLED(CONFIG_X86) && (u16)config == MIRROR_X86_RAW_BRANCHES;
}

#endif /* MIRROR_ARCH_PMU_H */
