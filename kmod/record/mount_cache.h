/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module cannot tell whether a mount is being moved, so each CPU remembers what d_path()
 * has said of a few mounts. An entry holds no reference. It is used only while all that
 * the path depends on is as it was: the root, the namespace's mounts and every name.
 * After a rename, it is good again once a walk up to the root has found the same path.
 *
 * A key's pointers cannot be freed and reused unnoticed. Before the mount or one of
 * its ancestors can go, the namespace's event count or rename_lock's sequence changes.
 * A root that is not such an ancestor has no part in the path.
 */
#ifndef MIRROR_MOUNT_CACHE_H
#define MIRROR_MOUNT_CACHE_H

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/percpu.h>

#include "compat/mounts.h"
#include "record/path.h"

#define MIRROR_MOUNT_CACHE_BITS 3
#define MIRROR_MOUNT_PATH_SIZE	200

struct mirror_mount_entry {
	const struct vfsmount *mnt;
	struct path root;
	u64 mount_event;
	/* In jiffies. Long before @rename_seq can wrap around. */
	unsigned long expires;
	unsigned int rename_seq;
	/* 0 if the path cannot be used. */
	unsigned int length;
	char path[MIRROR_MOUNT_PATH_SIZE];
};

/* Used in task context with preemption off, so never by two at once. */
struct mirror_mount_cache {
	struct mirror_mount_entry entries[1 << MIRROR_MOUNT_CACHE_BITS];
};

extern struct mirror_mount_cache __percpu *mirror_mount_caches;

bool mirror_mount_cache_fill(struct vfsmount *mnt);
bool mirror_mount_cache_renew(struct vfsmount *mnt, unsigned int rename_seq);

static __always_inline struct mirror_mount_entry *mirror_mount_entry(const struct vfsmount *mnt)
{
	return &this_cpu_ptr(mirror_mount_caches)->entries[hash_ptr(mnt, MIRROR_MOUNT_CACHE_BITS)];
}

/*
 * Whether @entry is that of @mnt, if nothing was renamed. The caller must check afterwards
 * that @view has not changed.
 */
static __always_inline bool mirror_mount_entry_matches(const struct mirror_mount_entry *entry,
						       const struct mirror_path_view *view,
						       const struct vfsmount *mnt)
{
	return entry->mnt == mnt && path_equal(&entry->root, &view->root) &&
	       time_is_after_jiffies(entry->expires) &&
	       entry->mount_event == compat_mount_event(mnt);
}

/*
 * Needs RCU. What d_path() would give for a linked file, which is no folder, on the root's
 * mount or a known one. Returns NULL for any other.
 */
static __always_inline char *mirror_path_on_known_mount(const struct path *path, char *buffer,
							size_t size)
{
	const struct mirror_mount_entry *mount = NULL;
	struct mirror_path_view view;
	char *name;

	mirror_path_view_begin(&view);
	if (path->mnt != view.root.mnt) {
		mount = mirror_mount_entry(path->mnt);
		if (!mirror_mount_entry_matches(mount, &view, path->mnt) || !mount->length)
			return NULL;
		if (unlikely(mount->rename_seq != view.rename_seq) &&
		    !mirror_mount_cache_renew(path->mnt, view.rename_seq))
			return NULL;
	}
	name = mirror_path_below(&view, path, mount ? path->mnt->mnt_root : view.root.dentry,
				 buffer, size);
	if (name && mount) {
		if (mount->length > name - buffer)
			return NULL;
		name -= mount->length;
		mirror_copy_name(name, mount->path, mount->length);
	}
	return mirror_path_view_changed(&view) ? NULL : name;
}

#endif /* MIRROR_MOUNT_CACHE_H */
