// SPDX-License-Identifier: GPL-2.0-only
/* Adds to each MMAP2 of a file the id of its mount, as /proc/PID/mountinfo has it. */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/perfmirror_private.h>

/* struct mount is private to fs/. With only the kernel's headers, BTF has its layout. */
#ifdef PERFMIRROR_HAS_SOURCE
#include <../fs/mount.h>

static int mount_id(struct vfsmount *mnt)
{
	return real_mount(mnt)->mnt_id;
}
#else
PERFMIRROR_PRIVATE_MEMBER(mount, mnt);
PERFMIRROR_PRIVATE_MEMBER(mount, mnt_id);

static int mount_id(struct vfsmount *mnt)
{
	if (mount_mnt_offset < 0 || mount_mnt_id_offset < 0)
		return -ENOENT;
	return *(int *)((void *)mnt - mount_mnt_offset + mount_mnt_id_offset);
}
#endif

PERFMIRROR_RECORD(mnt_id, UNSIGNED, id);

PERFMIRROR_AT(mnt_id, MMAP2)
{
	const struct file *file = subject->vma->vm_file;
	const int id = file ? mount_id(file->f_path.mnt) : -ENOENT;

	if (id >= 0)
		mnt_id_emit(out, id);
}
module_perfmirror_type(mnt_id_type);

MODULE_DESCRIPTION("The mount's id in each MMAP2");
MODULE_LICENSE("GPL");
