/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the private structures of mounts, at the offsets that private_calls.sh has found. */
#ifndef MIRROR_COMPAT_MOUNTS_H
#define MIRROR_COMPAT_MOUNTS_H

#include <linux/mount.h>
#include <linux/nsproxy.h>
#include <linux/path.h>
#include <linux/sched.h>

/*
 * The event count of the current task's mount namespace, if @mnt is in it, and else 0.
 * It changes with each mount, unmount and move there: poll() on /proc/self/mounts
 * relies on that. Each mount that is added draws a value that no namespace has had.
 * A new namespace has 0 until its first change.
 */
static __always_inline u64 compat_mount_event(const struct vfsmount *mnt)
{
#ifdef COMPAT_MOUNT_MNT
	const void *mount = (const void *)mnt - COMPAT_MOUNT_MNT;
	const void *ns = READ_ONCE(*(const void *const *)(mount + COMPAT_MOUNT_NS));

	/* Only the task's own namespace is sure to exist. */
	if (current->nsproxy && ns == current->nsproxy->mnt_ns)
		return READ_ONCE(*(const u64 *)(ns + COMPAT_MOUNT_NS_EVENT));
#endif
	return 0;
}

/*
 * Needs RCU. Where @mnt is mounted; for a mount without a parent, its own root. The lock
 * on mounts is not exported, so during a move the two halves need not belong together.
 */
static __always_inline struct path compat_mount_point(struct vfsmount *mnt)
{
#ifdef COMPAT_MOUNT_MNT
	const void *mount = (const void *)mnt - COMPAT_MOUNT_MNT;

	return (struct path){
		.mnt = READ_ONCE(*(void *const *)(mount + COMPAT_MOUNT_PARENT)) + COMPAT_MOUNT_MNT,
		.dentry = READ_ONCE(*(struct dentry *const *)(mount + COMPAT_MOUNT_POINT)),
	};
#else
	return (struct path){ .mnt = mnt, .dentry = mnt->mnt_root };
#endif
}

#endif /* MIRROR_COMPAT_MOUNTS_H */
