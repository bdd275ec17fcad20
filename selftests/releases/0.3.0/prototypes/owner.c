// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/perfmirror_probe.h>

PERFMIRROR_RECORD(owner, UNSIGNED, uid);

PERFMIRROR_AT(owner, MMAP2)
{
	const struct file *file = subject->vma->vm_file;

	if (file)
		owner_emit(out, from_kuid(&init_user_ns, file_inode(file)->i_uid));
}
module_perfmirror_type(owner_type);

MODULE_DESCRIPTION("The file's owner in each MMAP2");
MODULE_LICENSE("GPL");
