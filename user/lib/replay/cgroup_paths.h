/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The path of each cgroup, from CGROUP records. */
#ifndef LIB_CGROUP_PATHS_H
#define LIB_CGROUP_PATHS_H

#include "base/base.h"

/* All zeros is an empty table. A path that was handed out stays until the table is freed. */
struct cgroup_paths {
	void *by_id;
	void *texts;
};

int perfmirror__cgroup_paths_add(struct cgroup_paths *paths,
				 const struct perfmirror_cgroup_record *cgroup);
/* Returns NULL if no record of this run has named it. */
const char *perfmirror__cgroup_path(const struct cgroup_paths *paths, __u64 id);
/* After a reboot, the same ids stand for other cgroups. */
void perfmirror__cgroup_paths_begin_run(struct cgroup_paths *paths);
void perfmirror__cgroup_paths_free(struct cgroup_paths *paths);

#endif /* LIB_CGROUP_PATHS_H */
