/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The size of each CPU's ring when the user names none. */
#ifndef CLI_RING_SIZE_H
#define CLI_RING_SIZE_H

#include <linux/types.h>
#include <stdbool.h>

__u64 default_ring_size(bool holds_stacks);
void share_rings_with_perf(__u64 *ours, __u64 *theirs);

#endif
