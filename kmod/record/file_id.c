// SPDX-License-Identifier: GPL-2.0-only
/* Finds the true identity of a mapped file, without sleeping and without a lock. */
#include <linux/exportfs.h>

#include "record/file_id.h"

/* As <linux/exportfs.h> describes FILEID_BTRFS_WITHOUT_PARENT. NFS clients rely on it. */
struct btrfs_handle {
	u64 inode;
	u64 subvolume;
	u32 generation;
};

/*
 * getattr() would tell too, but may sleep. btrfs makes a file handle by copying
 * three fields. Other file systems take locks for one, so they are not asked.
 */
static u64 subvolume_of(struct inode *inode)
{
	const struct super_block *sb = inode->i_sb;
	struct btrfs_handle handle;
	int words = sizeof(handle) / sizeof(u32);

	if (sb->s_magic != BTRFS_SUPER_MAGIC)
		return 0;
	if (WARN_ON_ONCE(sb->s_export_op->encode_fh(inode, (u32 *)&handle, &words, NULL) !=
			 FILEID_BTRFS_WITHOUT_PARENT))
		return 0;
	return handle.subvolume;
}

/* @file is a VMA's. The caller's mmap lock keeps it, and so its inode and file system. */
void mirror_file_id_read(const struct file *file, struct perfmirror_file_id *id)
{
	struct inode *inode = file_inode(file);

	*id = (struct perfmirror_file_id){
		.maj = MAJOR(inode->i_sb->s_dev),
		.min = MINOR(inode->i_sb->s_dev),
		.ino = inode->i_ino,
		.ino_generation = inode->i_generation,
		.subvolume = subvolume_of(inode),
	};
}
