// SPDX-License-Identifier: GPL-2.0-only
/* A "write" record for each write(2): to which file, with what result, and how it began. */
#include <linux/fs.h>
#include <linux/perfmirror_probe.h>

PERFMIRROR_RECORD(write, UNSIGNED, inode, SIGNED, result, STRING, start);

PERFMIRROR_RETURN(write, vfs_write, struct file *, file, const char __user *, data, size_t, size,
		  loff_t *, position)
{
	char start[17] = "";

	perfmirror_copy_string(start, min(size + 1, sizeof(start)), data);
	write_emit(out, file_inode(file)->i_ino, ret, start);
}
module_perfmirror_type(write_type);

MODULE_DESCRIPTION("A perfmirror record of each write");
MODULE_LICENSE("GPL");
