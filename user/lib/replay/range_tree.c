// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * The range tree is a treap, whose copies share nodes until one of them changes. The
 * priorities are random, so that a crafted file cannot make the tree deep.
 */
#include <sys/random.h>

#include "replay/range_tree.h"

struct mmap_copy *perfmirror__mmap_copy(const struct perfmirror_mmap_record *map, bool is_mmap2)
{
	const size_t name_size = strlen(map->filename) + 1;
	struct mmap_copy *copy = malloc(sizeof(*copy) + name_size + map->build_id_size);

	if (!copy)
		return NULL;
	copy->refs = 1;
	copy->is_mmap2 = is_mmap2;
	copy->file = NULL;
	copy->map = *map;
	copy->map.filename = memcpy(copy->bytes, map->filename, name_size);
	if (map->file_id)
		copy->map.file_id = memcpy(&copy->file_id, map->file_id, sizeof(*map->file_id));
	if (map->file_build_id)
		copy->map.file_build_id = memcpy(&copy->file_build_id, map->file_build_id,
						 sizeof(*map->file_build_id));
	if (map->root)
		copy->map.root = memcpy(&copy->root, map->root, sizeof(*map->root));
	if (map->build_id)
		copy->map.build_id = memcpy(copy->bytes + name_size, map->build_id,
					    map->build_id_size);
	return copy;
}

void perfmirror__mmap_put(struct mmap_copy *copy)
{
	if (copy && !--copy->refs)
		free(copy);
}

void perfmirror__ranges_put(struct range *tree)
{
	while (tree && !--tree->refs) {
		struct range *right = tree->right;

		perfmirror__ranges_put(tree->left);
		perfmirror__mmap_put(tree->origin);
		free(tree->spans);
		free(tree);
		tree = right;
	}
}

/* Returns the first range that ends above @address, or NULL. */
const struct range *perfmirror__ranges_find(const struct range *tree, __u64 address)
{
	const struct range *first = NULL;

	while (tree) {
		if (tree->end > address)
			first = tree;
		tree = tree->end > address ? tree->left : tree->right;
	}
	return first;
}

/* Takes time only for the nodes that have changed since a copy of the tree was counted. */
size_t perfmirror__ranges_count(struct range *tree)
{
	if (!tree)
		return 0;
	if (!tree->count)
		tree->count = 1 + perfmirror__ranges_count(tree->left) +
			      perfmirror__ranges_count(tree->right);
	return tree->count;
}

static __u64 random_priority(void)
{
	static __thread __u64 seed;

	if (!seed && getrandom(&seed, sizeof(seed), GRND_NONBLOCK) != sizeof(seed))
		seed = (size_t)&seed;
	/* xorshift64 */
	seed ^= seed << 13;
	seed ^= seed >> 7;
	seed ^= seed << 17;
	return seed;
}

static struct range *new_range(__u64 start, __u64 end, struct mmap_copy *origin)
{
	struct range *range = malloc(sizeof(*range));

	if (!range)
		return NULL;
	*range = (struct range){
		.refs = 1,
		.priority = random_priority(),
		.start = start,
		.end = end,
		.origin = origin,
	};
	if (origin)
		origin->refs++;
	return range;
}

/* Readies the nodes on the path to @address for a change, by copying those that are shared. */
static bool unshare_path(struct range **link, __u64 address)
{
	for (; *link; link = (*link)->start < address ? &(*link)->right : &(*link)->left) {
		struct range *range = *link;

		if (range->refs == 1) {
			free(range->spans);
			range->spans = NULL;
			range->count = 0;
			continue;
		}
		range = new_range(range->start, range->end, range->origin);
		if (!range)
			return false;
		range->priority = (*link)->priority;
		range->left = ranges_copy((*link)->left);
		range->right = ranges_copy((*link)->right);
		(*link)->refs--;
		*link = range;
	}
	return true;
}

/* Ranges that start below @address go to @low, and the last of them is cut off there. */
static void split(struct range *tree, __u64 address, struct range **low, struct range **high)
{
	while (tree) {
		if (tree->start < address) {
			if (tree->end > address)
				tree->end = address;
			*low = tree;
			low = &tree->right;
			tree = tree->right;
		} else {
			*high = tree;
			high = &tree->left;
			tree = tree->left;
		}
	}
	*low = NULL;
	*high = NULL;
}

static struct range *join(struct range *low, struct range *high)
{
	struct range *tree, **link = &tree;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = low;
			link = &low->right;
			low = low->right;
		} else {
			*link = high;
			link = &high->left;
			high = high->left;
		}
	}
	*link = low ? low : high;
	return tree;
}

/* Puts @added, which may be NULL, in the place of all from @start to @end. */
static int replace(struct range **tree, __u64 start, __u64 end, struct range *added)
{
	struct range *tail = NULL, *low, *covered, *high;
	const struct range *cut;

	/* The splits and joins write only to nodes on these two paths. */
	if (!unshare_path(tree, start) || !unshare_path(tree, end))
		goto no_memory;
	cut = perfmirror__ranges_find(*tree, end);
	if (cut && cut->start < end) {
		tail = new_range(end, cut->end, cut->origin);
		if (!tail)
			goto no_memory;
	}

	split(*tree, start, &low, &high);
	split(high, end, &covered, &high);
	perfmirror__ranges_put(covered);
	*tree = join(join(low, added), join(tail, high));
	return 0;
no_memory:
	perfmirror__ranges_put(added);
	return fail_no_memory();
}

int perfmirror__ranges_add(struct range **tree, __u64 start, __u64 end, struct mmap_copy *origin)
{
	struct range *added;

	if (start >= end)
		return 0;
	added = new_range(start, end, origin);
	return added ? replace(tree, start, end, added) : fail_no_memory();
}

int perfmirror__ranges_remove(struct range **tree, __u64 start, __u64 end)
{
	return start < end ? replace(tree, start, end, NULL) : 0;
}
