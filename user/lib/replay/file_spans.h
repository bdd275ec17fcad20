/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Finds the parts of files that a range tree maps. */
#ifndef LIB_FILE_SPANS_H
#define LIB_FILE_SPANS_H

#include "replay/range_tree.h"

/* Offsets in a file. */
struct span {
	struct shared_file *file;
	__u64 start;
	__u64 end;
};

struct span_array {
	struct span *at;
	size_t count;
	size_t room;
};

/* Starts zeroed. */
struct span_finder {
	/* The last result. No two spans of a file overlap or touch. */
	struct span_array found;
	struct span_array scratch;
};

int perfmirror__spans_find(struct span_finder *finder, struct range *tree);
void perfmirror__span_finder_free(struct span_finder *finder);

#endif /* LIB_FILE_SPANS_H */
