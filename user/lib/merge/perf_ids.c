// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows which file was the last at each path. */
#include "base/search.h"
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
	return strcmp(*(const char *const *)a, *(const char *const *)b);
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
	const char *name;

	if (!mmap_has_file(map))
		return 0;
	name = intern_text(&ids->names, map->filename);
	path = name ? search_get(&ids->paths, &name, sizeof(name), sizeof(*path), compare_paths) :
		      NULL;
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

bool perfmirror__perf_ids_find(void *context, const struct perfmirror_mmap_record *map,
			       struct perfmirror_build_id *id)
{
	const struct perf_ids *ids = context;
	const struct mapped_path *path = search_find(&ids->paths, &map->filename, compare_paths);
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
	tdestroy(ids->names, free);
}
