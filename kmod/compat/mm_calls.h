/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The arguments of unmap_vmas() and move_page_tables(). Newer kernels keep their
 * declarations out of the headers, so private_calls.sh finds them.
 */
#ifndef MIRROR_COMPAT_MM_CALLS_H
#define MIRROR_COMPAT_MM_CALLS_H

#include <linux/uaccess.h>

#include "compat/compat.h"

struct compat_unmap {
	struct vm_area_struct *first;
	unsigned long start;
	unsigned long end;
};

struct compat_move {
	struct vm_area_struct *new_vma;
	unsigned long old_start;
	unsigned long new_start;
	unsigned long length;
};

/* "btf" or "table". NULL if the calls are not known, or have turned out to be others. */
extern const char *mirror_mm_calls_from;

static inline bool compat_mm_calls_known(void)
{
	return READ_ONCE(mirror_mm_calls_from);
}

#define compat_member(type, structure, offset) (*(type const *)((structure) + (offset)))

static inline struct compat_unmap compat_unmap_arguments(struct ftrace_regs *regs)
{
#ifdef COMPAT_UNMAP_DESC_FIRST
	const void *desc = compat_pointer_argument(regs, 1);

	return (struct compat_unmap){
		.first = compat_member(void *, desc, COMPAT_UNMAP_DESC_FIRST),
		.start = compat_member(unsigned long, desc, COMPAT_UNMAP_DESC_START),
		.end = compat_member(unsigned long, desc, COMPAT_UNMAP_DESC_END),
	};
#else
	return (struct compat_unmap){
		.first = compat_pointer_argument(regs, 2),
		.start = ftrace_regs_get_argument(regs, 3),
		.end = ftrace_regs_get_argument(regs, 4),
	};
#endif
}

static inline struct compat_move compat_move_arguments(struct ftrace_regs *regs)
{
#ifdef COMPAT_MOVE_CONTROL_NEW_VMA
	const void *control = compat_pointer_argument(regs, 0);

	return (struct compat_move){
		.new_vma = compat_member(void *, control, COMPAT_MOVE_CONTROL_NEW_VMA),
		.old_start = compat_member(unsigned long, control, COMPAT_MOVE_CONTROL_OLD_START),
		.new_start = compat_member(unsigned long, control, COMPAT_MOVE_CONTROL_NEW_START),
		.length = compat_member(unsigned long, control, COMPAT_MOVE_CONTROL_LENGTH),
	};
#else
	return (struct compat_move){
		.old_start = ftrace_regs_get_argument(regs, 1),
		.new_vma = compat_pointer_argument(regs, 2),
		.new_start = ftrace_regs_get_argument(regs, 3),
		.length = ftrace_regs_get_argument(regs, 4),
	};
#endif
}

/* Follow no pointer in @unmap before this: see below. */
static inline bool compat_unmap_is_of_current(const struct compat_unmap *unmap)
{
	struct mm_struct *mm;

	return unmap->first && !get_kernel_nofault(mm, &unmap->first->vm_mm) && mm == current->mm;
}

/*
 * The table of versions cannot know of a backport, so follow no pointer in @move
 * before this. The kernel moves pages only within the current task's mappings.
 */
static inline bool compat_move_is_genuine(const struct compat_move *move)
{
	if (likely(move->new_vma && move->new_vma == vma_lookup(current->mm, move->new_start)))
		return true;
	if (xchg(&mirror_mm_calls_from, NULL))
		pr_err("perfmirror: exact maps are off: move_page_tables() has other arguments than expected; build again with this kernel's BTF\n");
	return false;
}

/* Either is called with (old mm, new mm) while fork holds the old one's lock. */
#ifdef CONFIG_MODIFY_LDT_SYSCALL
#define COMPAT_DUP_MMAP_CALLEE "ldt_dup_context"
#else
#define COMPAT_DUP_MMAP_CALLEE "uprobe_dup_mmap"
#endif

#endif /* MIRROR_COMPAT_MM_CALLS_H */
