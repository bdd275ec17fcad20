/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A tree of disjoint address ranges. An empty tree is NULL, and copying one takes O(1) time. */
#ifndef LIB_RANGE_TREE_H
#define LIB_RANGE_TREE_H

#include "base/base.h"

struct shared_file;
struct span_list;

/* A reference-counted copy of a mapping record. @bytes holds its name and build id. */
struct mmap_copy {
	size_t refs;
	bool is_mmap2;
	/* Set by a perfmirror_sharing, if the record is of a file that it can identify. */
	struct shared_file *file;
	struct perfmirror_mmap_record map;
	struct perfmirror_file_id file_id;
	struct perfmirror_build_id file_build_id;
	struct perfmirror_root root;
	char bytes[];
};

struct range {
	struct range *left;
	struct range *right;
	size_t refs;
	__u64 priority;
	__u64 start;
	__u64 end;
	/* NULL in a tree that is a plain set of addresses. */
	struct mmap_copy *origin;
	/*
	 * What has been worked out about this subtree, so that its copies need not do it
	 * again: how many ranges it has, and which parts of files. 0 and NULL if not known.
	 */
	size_t count;
	struct span_list *spans;
};

/* Returns NULL if out of memory. */
struct mmap_copy *perfmirror__mmap_copy(const struct perfmirror_mmap_record *map, bool is_mmap2);
void perfmirror__mmap_put(struct mmap_copy *copy);

static inline struct range *ranges_copy(struct range *tree)
{
	if (tree)
		tree->refs++;
	return tree;
}

void perfmirror__ranges_put(struct range *tree);
/* Both take away what was there. A failure changes nothing. */
int perfmirror__ranges_add(struct range **tree, __u64 start, __u64 end, struct mmap_copy *origin);
int perfmirror__ranges_remove(struct range **tree, __u64 start, __u64 end);
const struct range *perfmirror__ranges_find(const struct range *tree, __u64 address);
size_t perfmirror__ranges_count(struct range *tree);

static inline void ranges_clear(struct range **tree)
{
	perfmirror__ranges_put(*tree);
	*tree = NULL;
}

static inline bool ranges_overlap(const struct range *tree, __u64 start, __u64 end)
{
	const struct range *range = perfmirror__ranges_find(tree, start);

	return range && range->start < end;
}

/* Where the range starts in its file. */
static inline __u64 range_offset(const struct range *range)
{
	return range->origin->map.pgoff + (range->start - range->origin->map.addr);
}

/* In a damaged record, start + length can overflow. */
static inline __u64 range_end(__u64 start, __u64 length)
{
	return start + length < start ? ~0ULL : start + length;
}

static inline bool mmap_has_inode(const struct perfmirror_mmap_record *map)
{
	return map->maj || map->min || map->ino;
}

/* The names of mappings without a file are "//anon", "[heap]" and the like. */
static inline bool mmap_has_file(const struct perfmirror_mmap_record *map)
{
	return mmap_has_inode(map) || map->build_id ||
	       (map->filename[0] == '/' && strcmp(map->filename, "//anon"));
}

/* perf inject knows a jitdump by its name, which is "jit-PID.dump". */
static inline bool is_jitdump(const char *path)
{
	const char *name = strrchr(path, '/');
	size_t digits;

	if (!name || strncmp(name, "/jit-", strlen("/jit-")))
		return false;
	name += strlen("/jit-");
	digits = strspn(name, "0123456789");
	return digits && !strcmp(name + digits, ".dump");
}

#endif /* LIB_RANGE_TREE_H */
