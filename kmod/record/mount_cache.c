// SPDX-License-Identifier: GPL-2.0-only
/* Asks d_path() where a mount is. */
#include "compat/locking.h"
#include "record/mount_cache.h"

#define LIFETIME HZ
/* A walk through more mounts is left to d_path(). */
#define MAX_CROSSINGS 16

struct mirror_mount_cache __percpu *mirror_mount_caches;

/* Returns 0 unless d_path() would start the path of each file on the mount with @name. */
static size_t usable_length(const char *name)
{
	static const char deleted[] = " (deleted)";
	size_t length;

	/* A lone slash is also all that it says of a file that has left its bind mount. */
	if (IS_ERR(name) || name[0] != '/' || !name[1])
		return 0;
	length = strlen(name);
	if (length >= strlen(deleted) && !strcmp(name + length - strlen(deleted), deleted))
		return 0;
	return length;
}

/* Returns whether it has added a path. Call it only where compat_locking_begin() may be called. */
bool mirror_mount_cache_fill(struct vfsmount *mnt)
{
	const struct path top = { .mnt = mnt, .dentry = mnt->mnt_root };
	const u64 mount_event = compat_mount_event(mnt);
	char buffer[MIRROR_MOUNT_PATH_SIZE];
	struct mirror_mount_entry *entry = mirror_mount_entry(mnt);
	struct mirror_path_view view;
	const char *name;

	/* The path is no older than the event. Pairs with the barrier in mount_lock. */
	smp_rmb();
	mirror_path_view_begin(&view);
	if (!mount_event || mnt == view.root.mnt ||
	    (mirror_mount_entry_matches(entry, &view, mnt) && entry->rename_seq == view.rename_seq))
		return false;

	if (!compat_locking_begin())
		return false;
	name = d_path(&top, buffer, sizeof(buffer));
	compat_locking_end();
	if (mirror_path_view_changed(&view))
		return false;

	/* On PREEMPT_RT this can be another CPU by now. */
	entry = mirror_mount_entry(mnt);
	entry->mnt = mnt;
	entry->root = view.root;
	entry->mount_event = mount_event;
	entry->expires = jiffies + LIFETIME;
	entry->rename_seq = view.rename_seq;
	entry->length = usable_length(name);
	if (entry->length)
		memcpy(entry->path, name, entry->length);
	return entry->length;
}

/* Needs RCU. Takes the name of @dentry off the first @length bytes of @path, if they end in it. */
static bool ends_in_name(const char *path, unsigned int *length, const struct dentry *dentry,
			 unsigned int rename_seq)
{
	const unsigned char *name = READ_ONCE(dentry->d_name.name);
	const unsigned int name_length = READ_ONCE(dentry->d_name.len);

	if (read_seqcount_retry(&rename_lock.seqcount.seqcount, rename_seq) ||
	    name_length >= *length)
		return false;
	*length -= name_length + 1;
	return path[*length] == '/' && !memcmp(path + *length + 1, name, name_length);
}

/*
 * Needs RCU. For an entry that matches, but is from before @rename_seq. A walk that meets a
 * mount in mid-move can go astray, but cannot make the entry say anything new.
 */
bool mirror_mount_cache_renew(struct vfsmount *mnt, unsigned int rename_seq)
{
	struct mirror_mount_entry *entry = mirror_mount_entry(mnt);
	struct path at = { .mnt = mnt, .dentry = mnt->mnt_root };
	unsigned int length = entry->length, crossings = 0;

	while (!path_equal(&at, &entry->root)) {
		struct dentry *parent = READ_ONCE(at.dentry->d_parent);

		if (at.dentry == at.mnt->mnt_root) {
			if (++crossings > MAX_CROSSINGS)
				return false;
			at = compat_mount_point(at.mnt);
		} else if (at.dentry != parent &&
			   ends_in_name(entry->path, &length, at.dentry, rename_seq)) {
			at.dentry = parent;
		} else {
			return false;
		}
	}
	if (length || read_seqcount_retry(&rename_lock.seqcount.seqcount, rename_seq))
		return false;
	entry->rename_seq = rename_seq;
	return true;
}
