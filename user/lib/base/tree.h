/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Looks up and adds the entries of a tsearch() tree. */
#ifndef LIB_TREE_H
#define LIB_TREE_H

#include <search.h>

#include "base/base.h"

/* Returns the entry that equals @key, or NULL. */
static inline void *tree_find(void *const *tree, const void *key, comparison_fn_t compare)
{
	void **found = tfind(key, tree, compare);

	return found ? *found : NULL;
}

/* If there is no such entry, adds a copy of the @size bytes at @key. NULL if out of memory. */
static inline void *tree_get(void **tree, const void *key, size_t size, comparison_fn_t compare)
{
	void *entry = tree_find(tree, key, compare);

	if (entry)
		return entry;
	entry = malloc(size);
	if (entry && tsearch(memcpy(entry, key, size), tree, compare))
		return entry;
	free(entry);
	return NULL;
}

#endif /* LIB_TREE_H */
