// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows which file was the last at each path. */
#include <search.h>

#include "merge/perf_ids.h"
#include "replay/range_tree.h"

struct mapped_path {
	/* First, as it is the key in a search tree. */
	const char *name;
	/* From the last of perf's records that has one. */
	struct perfmirror_build_id id;
	/* From the last record of either file that has an inode. */
	__u64 time, ino, ino_generation;
	bool was_replaced;
	bool ours_has_id;
};

struct reservation {
	const struct perf_ids *ids;
	struct build_id_table *output;
	int err;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct mapped_path *)a)->name, ((const struct mapped_path *)b)->name);
}

static struct mapped_path *find_path(const struct perf_ids *ids, const char *name)
{
	struct mapped_path **found = tfind(&(const struct mapped_path){ .name = name }, &ids->paths,
					   compare_paths);

	return found ? *found : NULL;
}

static struct mapped_path *add_path(struct perf_ids *ids, const char *name)
{
	const size_t size = strlen(name) + 1;
	struct mapped_path *path = calloc(1, sizeof(*path) + size);

	if (!path)
		return NULL;
	path->name = memcpy(path + 1, name, size);
	if (tsearch(path, &ids->paths, compare_paths))
		return path;
	free(path);
	return NULL;
}

/* A 0 says nothing: /proc gives perf no generation, and a build id takes the inode's place. */
static bool differ(__u64 a, __u64 b)
{
	return a && b && a != b;
}

static bool is_other_file(const struct mapped_path *path, const struct perfmirror_mmap_record *map)
{
	return differ(path->ino, map->ino) || differ(path->ino_generation, map->ino_generation);
}

int perfmirror__perf_ids_note(struct perf_ids *ids, const struct perfmirror_record *record,
			      bool is_ours)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	struct mapped_path *path;

	if (!mmap_has_file(map))
		return 0;
	path = find_path(ids, map->filename) ?: add_path(ids, map->filename);
	if (!path)
		return fail_no_memory();

	if (is_ours)
		path->ours_has_id |= map->build_id || map->file_build_id;
	else if (map->build_id)
		path->id = build_id_from(map->build_id, map->build_id_size);
	path->was_replaced |= is_other_file(path, map);
	if (map->ino && record->time >= path->time) {
		path->time = record->time;
		path->ino = map->ino;
		path->ino_generation = map->ino_generation;
	}
	return 0;
}

static const struct perfmirror_build_id *id_of_path(const struct perf_ids *ids,
						    const struct mapped_path *path)
{
	const struct named_file *listed = perfmirror__ids_find(&ids->table, path->name);

	if (path->id.size)
		return &path->id;
	return listed && listed->id.size ? &listed->id : NULL;
}

static void reserve_path(const void *node, VISIT visit, void *context)
{
	const struct mapped_path *path = *(const struct mapped_path *const *)node;
	struct reservation *reservation = context;
	const struct perfmirror_build_id *id;

	if ((visit != postorder && visit != leaf) || !path->was_replaced || path->ours_has_id)
		return;
	id = id_of_path(reservation->ids, path);
	if (id && !perfmirror__ids_claim(reservation->output, path->name, id, false))
		reservation->err = fail_no_memory();
}

int perfmirror__perf_ids_reserve(const struct perf_ids *ids, struct build_id_table *output)
{
	struct reservation reservation = { ids, output, 0 };

	twalk_r(ids->paths, reserve_path, &reservation);
	return reservation.err;
}

bool perfmirror__perf_ids_find(void *ids, const struct perfmirror_mmap_record *map,
			       struct perfmirror_build_id *id)
{
	const struct mapped_path *path = find_path(ids, map->filename);
	const struct perfmirror_build_id *found = path ? id_of_path(ids, path) : NULL;

	if (!found || is_other_file(path, map))
		return false;
	*id = *found;
	return true;
}

void perfmirror__perf_ids_free(struct perf_ids *ids)
{
	perfmirror__ids_free(&ids->table);
	tdestroy(ids->paths, free);
}
