/* SPDX-License-Identifier: GPL-2.0-only */
/* The call chain of a sample. */
#ifndef MIRROR_CALLCHAIN_H
#define MIRROR_CALLCHAIN_H

#include <linux/perf_event.h>

/* As a sample holds it. The two extra entries mark where kernel and user frames begin. */
struct mirror_callchain {
	u64 nr;
	u64 entries[PERF_MAX_STACK_DEPTH + 2];
};

int mirror_callchains_init(void);
void mirror_callchains_exit(void);
const struct mirror_callchain *mirror_callchain_take(const struct perf_event_attr *attr,
						     struct pt_regs *regs);

#endif /* MIRROR_CALLCHAIN_H */
