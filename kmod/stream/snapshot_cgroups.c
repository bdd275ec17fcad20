// SPDX-License-Identifier: GPL-2.0-only
/* Writes a CGROUP record for each cgroup in the perf_event hierarchy, parents first. */
#include <linux/cgroup.h>
#include <linux/sched/task.h>

#include "core/batch.h"
#include "record/container.h"
#include "stream/snapshot_cgroups.h"

void mirror_cgroup_walk_begin(struct mirror_cgroup_walk *walk)
{
	walk->active = true;
}

void mirror_cgroup_walk_end(struct mirror_cgroup_walk *walk)
{
	if (walk->next)
		css_put(&walk->next->self);
	*walk = (struct mirror_cgroup_walk){};
}

/* The idle task never leaves the root. That of a v1 hierarchy can be on its way out. */
static struct cgroup *get_root(void)
{
	struct cgroup *root;

	rcu_read_lock();
	root = task_css(&init_task, perf_event_cgrp_id)->cgroup;
	if (!css_tryget_online(&root->self))
		root = NULL;
	rcu_read_unlock();
	return root;
}

/* A cgroup holds its ancestors, so the root is still there. */
static void advance(struct mirror_cgroup_walk *walk)
{
	struct cgroup_subsys_state *css = &walk->next->self;

	rcu_read_lock();
	do
		css = css_next_descendant_pre(css, &walk->next->root->cgrp.self);
	while (css && !css_tryget_online(css));
	rcu_read_unlock();
	css_put(&walk->next->self);
	walk->next = css ? css->cgroup : NULL;
}

/* Needs an empty stage. After -ENOMEM, the step can be tried again later. */
int mirror_cgroup_walk_step(struct mirror_cgroup_walk *walk, struct mirror_stream *stream)
{
	char *path = kmalloc(PATH_MAX, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	struct mirror_writer writer;

	if (!path)
		return -ENOMEM;
	mirror_batch_begin(stream);
	mirror_writer_open_staged(&writer, stream, MIRROR_NO_TASK);
	if (!walk->next)
		walk->next = get_root();
	for (; walk->next && mirror_stage_has_room(stream); advance(walk)) {
		mirror_cgroup_path(walk->next, path);
		mirror_write_cgroup(&writer, cgroup_id(walk->next), path);
		cond_resched();
	}
	walk->active = walk->next;
	kfree(path);
	return 0;
}
