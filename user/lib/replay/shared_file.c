// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Collects the uses of one file, and finds the ranges that more than one process mapped. */
#include "base/search.h"
#include "replay/shared_file.h"

/* Processes, in the order of their pids. */
struct user_list {
	const struct file_user **at;
	size_t count;
};

/* An offset in the file at which one process's use starts or ends. */
struct edge {
	__u64 offset;
	const struct file_user *user;
	bool starts;
};

enum perfmirror_file_identity perfmirror__file_identity(const struct perfmirror_mmap_record *map)
{
	if (map->build_id)
		return PERFMIRROR_IDENTITY_BUILD_ID;
	return mmap_has_inode(map) ? PERFMIRROR_IDENTITY_INODE : PERFMIRROR_IDENTITY_NAME;
}

int perfmirror__file_add_name(struct shared_file *file, const char *name)
{
	file->nr_names += !search_find(&file->names, name, compare_texts);
	return intern_text(&file->names, name) ? 0 : fail_no_memory();
}

static int compare_uses(const void *a, const void *b)
{
	const struct file_use *left = a, *right = b;

	if (left->serial != right->serial)
		return compare_numbers(left->serial, right->serial);
	return compare_numbers(left->start, right->start);
}

/* Afterwards no two uses by one process overlap or touch. */
static void merge_uses(struct shared_file *file)
{
	struct file_use *last = file->uses;

	if (!file->nr_uses)
		return;
	qsort(file->uses, file->nr_uses, sizeof(*file->uses), compare_uses);
	for (size_t i = 1; i < file->nr_uses; i++) {
		const struct file_use *use = &file->uses[i];

		if (use->serial != last->serial || use->start > last->end)
			*++last = *use;
		else if (use->end > last->end)
			last->end = use->end;
	}
	file->nr_uses = last - file->uses + 1;
}

int perfmirror__file_add_use(struct shared_file *file, __u64 serial, __u64 start, __u64 end)
{
	if (start >= end)
		return 0;
	if (file->nr_uses == file->room) {
		merge_uses(file);
		/* Leave half of the array free, so that merges are rare. */
		if (!array_reserve(file->uses, 2 * file->nr_uses, &file->room))
			return fail_no_memory();
	}
	file->uses[file->nr_uses++] = (struct file_use){ serial, start, end };
	return 0;
}

static int compare_users(const struct file_user *a, const struct file_user *b)
{
	return compare_numbers(a->pid, b->pid) ?: compare_numbers(a, b);
}

static int compare_edges(const void *a, const void *b)
{
	const struct edge *left = a, *right = b;

	if (left->offset != right->offset)
		return compare_numbers(left->offset, right->offset);
	return compare_users(left->user, right->user);
}

static void collect_name(const void *node, VISIT when, void *context)
{
	const char ***next = context;

	if (when == postorder || when == leaf)
		*(*next)++ = *(const char *const *)node;
}

/*
 * Applies the edges at one offset, which are sorted by process, to the sorted list @in, and
 * writes the result to @out. One pass for all of them takes no longer than listing the result.
 */
static void cross_edges(const struct user_list *in, const struct edge *edge, const struct edge *end,
			struct user_list *out)
{
	size_t taken = 0;

	for (out->count = 0; edge < end; edge++) {
		while (taken < in->count && compare_users(in->at[taken], edge->user) < 0)
			out->at[out->count++] = in->at[taken++];
		if (edge->starts)
			out->at[out->count++] = edge->user;
		else
			taken++;
	}
	while (taken < in->count)
		out->at[out->count++] = in->at[taken++];
}

/* Visits each range between two of the sorted @edges that has more than one process. */
static int sweep(const struct edge *edges, size_t nr_uses, struct perfmirror_shared_range *range,
		 range_visitor visit, void *context)
{
	struct user_list now = { calloc(nr_uses, sizeof(void *)), 0 };
	struct user_list spare = { calloc(nr_uses, sizeof(void *)), 0 };
	const struct edge *const end = edges + 2 * nr_uses;
	__u32 *pids = calloc(nr_uses, sizeof(*pids));
	int ret = now.at && spare.at && pids ? 0 : fail_no_memory();

	for (const struct edge *next = edges; !ret; edges = next) {
		const struct user_list before = now;

		while (next < end && next->offset == edges->offset)
			next++;
		if (next == end)
			break;
		now = spare;
		spare = before;
		cross_edges(&before, edges, next, &now);
		if (now.count < 2)
			continue;
		for (size_t i = 0; i < now.count; i++)
			pids[i] = now.at[i]->pid;
		range->pids = pids;
		range->containers = (const void *)now.at;
		range->nr_pids = now.count;
		range->start = edges->offset;
		range->end = next->offset;
		ret = visit(context, range);
		range->first = false;
	}
	free(now.at);
	free(spare.at);
	free(pids);
	return ret;
}

int perfmirror__file_visit(struct shared_file *file, const struct file_user *users,
			   range_visitor visit, void *context)
{
	struct perfmirror_mmap_record identity = file->identity;
	struct perfmirror_shared_range range = {
		.identity = perfmirror__file_identity(&file->identity),
		.first = true,
		.file = &identity,
		.nr_names = file->nr_names,
		.subvolume = subvolume_of(&file->identity),
		.uncertain = file->uncertain,
	};
	const char **names, **next_name;
	struct edge *edges;
	int ret;

	identity.ino_generation = generation_of(file);
	merge_uses(file);
	if (file->nr_uses < 2)
		return 0;
	edges = calloc(file->nr_uses, 2 * sizeof(*edges));
	names = calloc(file->nr_names, sizeof(*names));
	if (!edges || !names) {
		ret = fail_no_memory();
		goto out;
	}
	next_name = names;
	twalk_r(file->names, collect_name, &next_name);
	range.names = names;

	for (size_t i = 0; i < file->nr_uses; i++) {
		const struct file_use *use = &file->uses[i];

		edges[2 * i] = (struct edge){ use->start, &users[use->serial], true };
		edges[2 * i + 1] = (struct edge){ use->end, &users[use->serial], false };
	}
	qsort(edges, 2 * file->nr_uses, sizeof(*edges), compare_edges);
	ret = sweep(edges, file->nr_uses, &range, visit, context);
	file->listed = !range.first;
out:
	free(names);
	free(edges);
	return ret;
}

void perfmirror__file_free(void *file)
{
	struct shared_file *self = file;

	tdestroy(self->names, free);
	perfmirror__mmap_put(self->first);
	free(self->uses);
	free(self);
}
