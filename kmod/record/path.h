/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the path of a file without d_path(). */
#ifndef MIRROR_PATH_H
#define MIRROR_PATH_H

#include <linux/dcache.h>
#include <linux/mount.h>
#include <linux/path.h>

#include "compat/compat.h"

/* Whether the file system makes up the name, as for a memfd. */
static inline bool mirror_path_is_dynamic(const struct path *path)
{
	return path->dentry->d_op && path->dentry->d_op->d_dname;
}

/*
 * Needs RCU. A faster d_path() for the usual file: one that is linked, on the
 * mount of the task's root, and not being renamed. Returns NULL for any other.
 * d_path() costs over twice as much: it must allow for a fault in each copy, as
 * it checks for a concurrent rename only at the end.
 *
 * This takes no lock and waits for no writer, which may have been preempted.
 */
static __always_inline char *mirror_path_on_root_mount(const struct path *path, char *buffer,
						       size_t size)
{
	seqcount_t *renames = &rename_lock.seqcount.seqcount;
	struct fs_struct *fs = current->fs;
	const unsigned int root_seq = raw_seqcount_begin(compat_fs_seqcount(fs));
	const struct dentry *root = READ_ONCE(fs->root.dentry), *dentry = path->dentry;
	char *start = buffer + size - 1;
	unsigned int rename_seq;

	if (mirror_path_is_dynamic(path) || path->mnt != READ_ONCE(fs->root.mnt))
		return NULL;
	rename_seq = raw_seqcount_begin(renames);
	if (d_unhashed(dentry))
		return NULL;

	*start = '\0';
	do {
		const struct dentry *parent = READ_ONCE(dentry->d_parent);
		const unsigned char *name = READ_ONCE(dentry->d_name.name);
		const unsigned int length = READ_ONCE(dentry->d_name.len);

		/* The file is outside the root. */
		if (dentry == path->mnt->mnt_root || dentry == parent)
			return NULL;
		if (read_seqcount_retry(renames, rename_seq) || length >= start - buffer)
			return NULL;
		start -= length + 1;
		*start = '/';
		memcpy(start + 1, name, length);
		dentry = parent;
	} while (dentry != root);

	if (read_seqcount_retry(renames, rename_seq) ||
	    read_seqcount_retry(compat_fs_seqcount(fs), root_seq))
		return NULL;
	return start;
}

#endif /* MIRROR_PATH_H */
