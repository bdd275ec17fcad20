/* SPDX-License-Identifier: GPL-2.0-only */
/* The true identity of a mapped file, where MMAP2's device and inode do not give it. */
#ifndef MIRROR_FILE_ID_H
#define MIRROR_FILE_ID_H

#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/perfmirror.h>

/*
 * @shown is the inode that MMAP2 gives for a VMA's @file. A stacking file system
 * puts the file of the layer below in the VMA, but may show an inode of its own.
 * On btrfs, each subvolume numbers its own inodes, and all have the same device.
 */
static inline bool mirror_file_id_needed(const struct file *file, const struct inode *shown)
{
	return shown != file_inode(file) || shown->i_sb->s_magic == BTRFS_SUPER_MAGIC;
}

void mirror_file_id_read(const struct file *file, struct perfmirror_file_id *id);

#endif /* MIRROR_FILE_ID_H */
