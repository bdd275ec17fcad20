/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The mirror writes a record a moment before perf does, and the task can be
 * switched out in between. These functions recognise the differences that this
 * causes. @all_perf and @all_mirror are all of a side's records, sorted by lane.
 */
#ifndef LIB_RACES_H
#define LIB_RACES_H

#include "verify/lanes.h"

bool perfmirror__raced_with_migration(struct span all_perf, const struct entry *mirror);
bool perfmirror__raced_with_exit(struct span all_perf, struct span all_mirror,
				 const struct entry *perf);
bool perfmirror__raced_with_exec(const struct perf_event_attr *attr, struct span all_perf,
				 struct span mirror, size_t j);

#endif /* LIB_RACES_H */
