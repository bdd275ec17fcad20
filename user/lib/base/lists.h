/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Lists of ids, names and times, which own their memory. */
#ifndef LIB_LISTS_H
#define LIB_LISTS_H

#include <linux/types.h>
#include <stdlib.h>
#include <sys/types.h>

struct id_list {
	pid_t *ids;
	size_t count;
};

/* @names ends in NULL, and is itself NULL while the list is empty. */
struct name_list {
	char **names;
	size_t count;
};

/* Both ends are in each range. */
struct time_ranges {
	struct time_range {
		__u64 start, end;
	} * ranges;
	size_t count;
};

static inline void name_list_free(struct name_list *list)
{
	while (list->count)
		free(list->names[--list->count]);
	free(list->names);
	list->names = NULL;
}

#endif /* LIB_LISTS_H */
