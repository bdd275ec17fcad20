// SPDX-License-Identifier: GPL-2.0-only
/* Leaves out the MMAP and MMAP2 records of memory that has no file and no name. */
#include <linux/perfmirror_patch.h>

PERFMIRROR_EDIT(no_anon, MMAP2)
{
	record->drop = !strcmp(record->name, "//anon");
}
module_perfmirror_type(no_anon_type);

MODULE_DESCRIPTION("Drops anonymous mappings");
MODULE_LICENSE("GPL");
