/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Trees of tsearch() that own their entries, each of which starts with its key. */
#ifndef LIB_SEARCH_H
#define LIB_SEARCH_H

#include <search.h>

#include "base/base.h"

static inline void *search_find(void *const *tree, const void *key, comparison_fn_t compare)
{
	void **found = tfind(key, tree, compare);

	return found ? *found : NULL;
}

/* Finds the entry, or adds one of @size bytes: @key and then zeros. NULL if out of memory. */
static inline void *search_get(void **tree, const void *key, size_t key_size, size_t size,
			       comparison_fn_t compare)
{
	void *entry = search_find(tree, key, compare);

	if (entry)
		return entry;
	entry = calloc(1, size);
	if (entry && tsearch(memcpy(entry, key, key_size), tree, compare))
		return entry;
	free(entry);
	return NULL;
}

/* The same, where a new entry is a copy of all of *@model. */
#define search_put(tree, model, compare) \
	search_get(tree, model, sizeof(*(model)), sizeof(*(model)), compare)

static inline void search_delete(void **tree, void *entry, comparison_fn_t compare)
{
	tdelete(entry, tree, compare);
	free(entry);
}

/* For a key that is a __u32. */
#define id_find(tree, id)      search_find(tree, &(__u32){ id }, compare_u32)
#define id_get(tree, id, size) search_get(tree, &(__u32){ id }, sizeof(__u32), size, compare_u32)
#define id_delete(tree, entry) search_delete(tree, entry, compare_u32)

static inline int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Returns the one copy of @text in a tree of strings, or NULL if out of memory. */
static inline const char *intern_text(void **tree, const char *text)
{
	return search_get(tree, text, strlen(text), strlen(text) + 1, compare_texts);
}

#endif /* LIB_SEARCH_H */
