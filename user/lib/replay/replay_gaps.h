/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Where a stream has lost records, and which losses it has healed. */
#ifndef LIB_REPLAY_GAPS_H
#define LIB_REPLAY_GAPS_H

#include "base/base.h"

/* A position is the number of records that have been fed. */
struct gap {
	__u64 opened;
	__u64 reported;
};

struct gaps {
	__u64 position;
	__u64 run_start;
	/* For each CPU, the position of its last record. */
	__u64 *last_on_cpu;
	struct gap *list;
	size_t count;
	size_t room;
	/* How many of the list are healed, and how many will be when the snapshot ends. */
	size_t healed;
	size_t healing;
};

int perfmirror__gaps_note(struct gaps *gaps, const struct perfmirror_record *record);
void perfmirror__gaps_begin_run(struct gaps *gaps);
bool perfmirror__gaps_open_since(const struct gaps *gaps, __u64 position);
bool perfmirror__gaps_unreported_at(const struct gaps *gaps, __u64 position);
void perfmirror__gaps_free(struct gaps *gaps);

/* Returns @array, maybe moved, with room for one more than @count; or NULL. */
static inline void *grow_array(void *array, size_t count, size_t *room, size_t element_size)
{
	if (count < *room)
		return array;
	array = reallocarray(array, 2 * count + 1, element_size);
	if (array)
		*room = 2 * count + 1;
	return array;
}

#endif /* LIB_REPLAY_GAPS_H */
