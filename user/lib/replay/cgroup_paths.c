// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the cgroups' paths in a search tree. */
#include "base/search.h"
#include "replay/cgroup_paths.h"

struct cgroup_path {
	/* First, as it is the key. */
	__u64 id;
	const char *text;
};

const char *perfmirror__cgroup_path(const struct cgroup_paths *paths, __u64 id)
{
	const struct cgroup_path *path = search_find(&paths->by_id, &id, compare_u64);

	return path ? path->text : NULL;
}

int perfmirror__cgroup_paths_add(struct cgroup_paths *paths,
				 const struct perfmirror_cgroup_record *cgroup)
{
	const char *text = intern_text(&paths->texts, cgroup->path);
	struct cgroup_path *path = search_get(&paths->by_id, &cgroup->id, sizeof(path->id),
					      sizeof(*path), compare_u64);

	if (!text || !path)
		return fail_no_memory();
	path->text = text;
	return 0;
}

void perfmirror__cgroup_paths_begin_run(struct cgroup_paths *paths)
{
	tdestroy(paths->by_id, free);
	paths->by_id = NULL;
}

void perfmirror__cgroup_paths_free(struct cgroup_paths *paths)
{
	tdestroy(paths->by_id, free);
	tdestroy(paths->texts, free);
}
