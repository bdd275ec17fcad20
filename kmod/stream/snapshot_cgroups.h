/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a snapshot that lists the machine's cgroups. */
#ifndef MIRROR_SNAPSHOT_CGROUPS_H
#define MIRROR_SNAPSHOT_CGROUPS_H

#include "core/stream.h"

struct mirror_cgroup_walk {
	bool active;
	/* Holds a reference. NULL before the first step. */
	struct cgroup *next;
};

#ifdef CONFIG_CGROUP_PERF
void mirror_cgroup_walk_begin(struct mirror_cgroup_walk *walk);
int mirror_cgroup_walk_step(struct mirror_cgroup_walk *walk, struct mirror_stream *stream);
void mirror_cgroup_walk_end(struct mirror_cgroup_walk *walk);
#else
static inline void mirror_cgroup_walk_begin(struct mirror_cgroup_walk *walk)
{
}

static inline int mirror_cgroup_walk_step(struct mirror_cgroup_walk *walk,
					  struct mirror_stream *stream)
{
	return 0;
}

static inline void mirror_cgroup_walk_end(struct mirror_cgroup_walk *walk)
{
}
#endif

#endif /* MIRROR_SNAPSHOT_CGROUPS_H */
