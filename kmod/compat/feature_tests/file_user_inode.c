// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>

static inline const struct inode *test(struct file *file)
{
	return file_user_inode(file);
}
