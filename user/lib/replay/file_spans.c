// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Each child of a process inherits much the same tree, and most of its ranges may be
 * anonymous, or of the same part of a file. So a subtree keeps its spans if they are far
 * fewer than the steps that it takes to find them, and the next child skips those steps.
 *
 * One case stays slow: a parent that maps many scattered pieces of a file and also a range
 * that covers them, and changes its mappings between forks. Each child then takes a step
 * for each piece.
 */
#include <stdint.h>

#include "replay/file_spans.h"

/* Fewer steps are not worth an allocation. */
#define MIN_SAVED_STEPS 16

struct span_list {
	size_t count;
	struct span at[];
};

static bool append(struct span_array *array, const struct span *spans, size_t count)
{
	if (!array_reserve(array->at, array->count + count, &array->room))
		return false;
	memcpy(array->at + array->count, spans, count * sizeof(*spans));
	array->count += count;
	return true;
}

static bool is_before(const struct span *a, const struct span *b)
{
	return a->file != b->file ? (uintptr_t)a->file < (uintptr_t)b->file : a->start < b->start;
}

/* Makes one sorted list of the last two, which start at @first and at @second. */
static bool merge(struct span_finder *finder, size_t first, size_t second)
{
	struct span_array *found = &finder->found, *left = &finder->scratch;
	size_t length = first, taken = 0;

	if (first == second || second == found->count)
		return true;
	left->count = 0;
	if (!append(left, found->at + first, second - first))
		return false;

	while (taken < left->count || second < found->count) {
		const bool from_left = second == found->count ||
				       (taken < left->count &&
					is_before(&left->at[taken], &found->at[second]));
		const struct span next = from_left ? left->at[taken++] : found->at[second++];
		struct span *last = length > first ? &found->at[length - 1] : NULL;

		if (!last || last->file != next.file || last->end < next.start)
			found->at[length++] = next;
		else if (last->end < next.end)
			last->end = next.end;
	}
	found->count = length;
	return true;
}

static bool append_own(struct span_array *array, const struct range *range)
{
	const struct span span = {
		.file = range->origin->file,
		.start = range_offset(range),
		.end = range_end(range_offset(range), range->end - range->start),
	};

	return !span.file || append(array, &span, 1);
}

static bool keep(struct range *tree, const struct span_array *found, size_t first)
{
	const size_t count = found->count - first;

	tree->spans = malloc(sizeof(*tree->spans) + count * sizeof(*found->at));
	if (!tree->spans)
		return false;
	tree->spans->count = count;
	if (count)
		memcpy(tree->spans->at, found->at + first, count * sizeof(*found->at));
	return true;
}

/* Appends the spans of @tree, and adds to @steps how many it would take to do so again. */
static bool collect(struct span_finder *finder, struct range *tree, size_t *steps)
{
	struct span_array *found = &finder->found;
	const size_t first = found->count;
	size_t own_steps = 1, second;

	if (!tree)
		return true;
	if (tree->spans) {
		*steps += 1 + tree->spans->count;
		return append(found, tree->spans->at, tree->spans->count);
	}

	if (!collect(finder, tree->left, &own_steps))
		return false;
	second = found->count;
	if (!append_own(found, tree) || !merge(finder, first, second))
		return false;
	second = found->count;
	if (!collect(finder, tree->right, &own_steps) || !merge(finder, first, second))
		return false;

	if (own_steps < 2 * (found->count - first) + MIN_SAVED_STEPS) {
		*steps += own_steps;
		return true;
	}
	*steps += 1 + found->count - first;
	return keep(tree, found, first);
}

int perfmirror__spans_find(struct span_finder *finder, struct range *tree)
{
	size_t steps = 0;

	finder->found.count = 0;
	return collect(finder, tree, &steps) ? 0 : fail_no_memory();
}

void perfmirror__span_finder_free(struct span_finder *finder)
{
	free(finder->found.at);
	free(finder->scratch.at);
}
