// SPDX-License-Identifier: GPL-2.0-only
/* MMAP2 as the patch that once added it: MMAP, and the inode. It equals the real record. */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/perfmirror_probe.h>

struct mmap2_event {
	u32 pid, tid;
	u64 addr, len, pgoff;
	u32 maj, min;
	u64 ino, ino_generation;
	u32 prot, flags;
	char filename[];
};

PERFMIRROR_RAW(mmap2, .number = PERF_RECORD_MMAP2, .attr_bit = 23, .replace = true);

PERFMIRROR_AT(mmap2, MMAP)
{
	const size_t size = sizeof(struct mmap2_event) + strlen(subject->name) + 1;
	struct mmap2_event *event = perfmirror_scratch(out, size);
	const struct vm_area_struct *vma = subject->vma;
	const struct inode *inode = subject->inode;

	if (!event)
		return;
	event->pid = perfmirror_pid(out, subject->task);
	event->tid = perfmirror_tid(out, subject->task);
	event->addr = vma->vm_start;
	event->len = subject->end - vma->vm_start;
	event->pgoff = (u64)vma->vm_pgoff << PAGE_SHIFT;
	memcpy(event->filename, subject->name, size - sizeof(*event));

	if (inode) {
		event->maj = MAJOR(inode->i_sb->s_dev);
		event->min = MINOR(inode->i_sb->s_dev);
		event->ino = inode->i_ino;
		event->ino_generation = inode->i_generation;
	}
	event->prot = (vma->vm_flags & VM_READ ? PROT_READ : 0) |
		      (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0) |
		      (vma->vm_flags & VM_EXEC ? PROT_EXEC : 0);
	event->flags = (vma->vm_flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE) |
		       (vma->vm_flags & VM_LOCKED ? MAP_LOCKED : 0) |
		       (vma->vm_flags & VM_HUGETLB ? MAP_HUGETLB : 0);

	perfmirror_write_raw(out, subject->misc & ~PERF_RECORD_MISC_MMAP_BUILD_ID, event, size);
}
module_perfmirror_type(mmap2_type);

MODULE_DESCRIPTION("PERF_RECORD_MMAP2 as a raw prototype");
MODULE_LICENSE("GPL");
