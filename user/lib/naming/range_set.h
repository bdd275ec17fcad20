/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Range trees that are used as plain sets of addresses. */
#ifndef LIB_RANGE_SET_H
#define LIB_RANGE_SET_H

#include "replay/range_tree.h"

/* What a group of sets has in common. It must outlive them. */
struct range_sets {
	struct mmap_copy *origin;
	__u64 seed;
};

static inline int range_sets_init(struct range_sets *sets)
{
	sets->seed = perfmirror__ranges_seed();
	sets->origin = perfmirror__mmap_copy(&(struct perfmirror_mmap_record){ .filename = "" },
					     false);
	return sets->origin ? 0 : fail_no_memory();
}

static inline void range_sets_free(struct range_sets *sets)
{
	perfmirror__mmap_put(sets->origin);
}

static inline int range_set_add(struct range_sets *sets, struct range **set, __u64 start, __u64 end)
{
	return perfmirror__ranges_replace(set, start, end, sets->origin, &sets->seed);
}

static inline bool range_set_overlaps(const struct range *set, __u64 start, __u64 end)
{
	const struct range *range = perfmirror__ranges_find(set, start);

	return range && range->start < end;
}

static inline void range_set_clear(struct range **set)
{
	perfmirror__ranges_put(*set);
	*set = NULL;
}

#endif /* LIB_RANGE_SET_H */
