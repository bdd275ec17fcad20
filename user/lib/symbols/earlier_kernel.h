/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * perf knows of one kernel in a file, and reads its symbols once. So what earlier runs have
 * said of the kernel's code must not be applied to an appended run, where it no longer holds.
 */
#ifndef LIB_EARLIER_KERNEL_H
#define LIB_EARLIER_KERNEL_H

#include "symbols/build_id_table.h"
#include "symbols/kernel_maps.h"

/*
 * Call this before the new run's first record. @image has no start if addresses are hidden.
 * @ids is the file's table, and @time that of the earlier runs' last record.
 */
int perfmirror__retire_earlier_kernel(const struct kernel_maps *maps,
				      const struct kernel_map *image, struct build_id_table *ids,
				      __u64 time);

#endif /* LIB_EARLIER_KERNEL_H */
