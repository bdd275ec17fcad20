// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Links the processes into a tree, and finds its longest chain. Trees can be too deep to recurse. */
#include "tasks/process_tree.h"

static int by_start(const void *left, const void *right)
{
	const struct tree_node *a = *(struct tree_node *const *)left,
			       *b = *(struct tree_node *const *)right;

	if (a->run != b->run)
		return compare_numbers(a->run, b->run);
	return compare_numbers(a->start, b->start) ?: compare_numbers(a->index, b->index);
}

static int by_end_downwards(const void *left, const void *right)
{
	const struct tree_node *a = *(struct tree_node *const *)left,
			       *b = *(struct tree_node *const *)right;

	return compare_numbers(b->end, a->end) ?: compare_numbers(a->index, b->index);
}

/* A parent that no record is about is outside the recording. */
static void drop_undescribed(struct process_tree *tree)
{
	size_t kept = 0;

	for (size_t i = 0; i < tree->count; i++) {
		if (tree->all[i]->parent && !tree->all[i]->parent->described)
			tree->all[i]->parent = NULL;
	}
	for (size_t i = 0; i < tree->count; i++) {
		tree->all[i]->index = kept;
		if (tree->all[i]->described)
			tree->all[kept++] = tree->all[i];
		else
			process_free(tree->all[i]);
	}
	tree->count = kept;
}

/* With pids reused during a snapshot or a loss, a process can seem to be its own ancestor. */
static void cut_cycles(const struct process_tree *tree)
{
	for (size_t i = 1; i <= tree->count; i++) {
		struct tree_node *process = tree->all[i - 1];

		for (; process && !process->visited_from; process = process->parent) {
			process->visited_from = i;
			if (process->parent && process->parent->visited_from == i)
				process->parent = NULL;
		}
	}
}

/* Returns the first root. The others are its siblings. */
static struct tree_node *link_children(const struct process_tree *tree)
{
	struct tree_node *roots = NULL;

	qsort(tree->all, tree->count, sizeof(void *), by_start);
	for (size_t i = tree->count; i--;) {
		struct tree_node *process = tree->all[i];
		struct tree_node **first = process->parent ? &process->parent->first_child : &roots;

		process->next_sibling = *first;
		*first = process;
	}
	return roots;
}

static void number_from(const struct process_tree *tree, struct tree_node *process)
{
	for (size_t i = 0; process; i++) {
		tree->all[i] = process;
		process->index = i;
		process->depth = process->parent ? process->parent->depth + 1 : 0;
		if (process->first_child) {
			process = process->first_child;
			continue;
		}
		while (process && !process->next_sibling)
			process = process->parent;
		process = process ? process->next_sibling : NULL;
	}
}

/*
 * Marks the children that @parent has most likely waited for: the last one to end, then
 * the last one that ended before that one started, and so on.
 */
static void mark_awaited_children(const struct tree_node *parent, struct tree_node **children)
{
	__u64 deadline = parent->end;
	size_t count = 0;

	for (struct tree_node *child = parent->first_child; child; child = child->next_sibling)
		children[count++] = child;
	qsort(children, count, sizeof(void *), by_end_downwards);
	for (size_t i = 0; i < count; i++) {
		if (children[i]->end > deadline)
			continue;
		children[i]->on_longest_chain = true;
		deadline = children[i]->start;
	}
}

/* In each run, the chain starts at the longest process whose start was seen, if there is one. */
static bool outranks(const struct tree_node *a, const struct tree_node *b)
{
	return a->start_seen != b->start_seen ? a->start_seen :
						process_duration(a) > process_duration(b);
}

static int mark_longest_chains(const struct process_tree *tree)
{
	struct tree_node **children = calloc(tree->count, sizeof(void *)), *longest = tree->all[0];

	if (!children)
		return fail_no_memory();
	for (size_t i = 0; i < tree->count; i++) {
		if (tree->all[i]->run != longest->run)
			longest->on_longest_chain = true;
		if (tree->all[i]->run != longest->run || outranks(tree->all[i], longest))
			longest = tree->all[i];
	}
	longest->on_longest_chain = true;

	for (size_t i = 0; i < tree->count; i++) {
		if (tree->all[i]->on_longest_chain)
			mark_awaited_children(tree->all[i], children);
	}
	free(children);
	return 0;
}

int perfmirror__tree_order(struct process_tree *tree)
{
	drop_undescribed(tree);
	if (!tree->count)
		return 0;
	cut_cycles(tree);
	number_from(tree, link_children(tree));
	return mark_longest_chains(tree);
}
