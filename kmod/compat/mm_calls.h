/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The arguments of unmap_vmas() and move_page_tables(). Newer kernels keep
 * their declarations out of the headers, so no feature test can check them. Exact
 * maps are therefore offered only on versions whose source has been read.
 */
#ifndef MIRROR_COMPAT_MM_CALLS_H
#define MIRROR_COMPAT_MM_CALLS_H

#include "compat/compat.h"

struct compat_unmap {
	struct vm_area_struct *first;
	unsigned long start;
	unsigned long end;
};

struct compat_move {
	struct vm_area_struct *old_vma;
	struct vm_area_struct *new_vma;
	unsigned long old_start;
	unsigned long new_start;
	unsigned long length;
};

#if COMPAT_SERIES == 703

#define COMPAT_MM_CALLS_KNOWN true

static inline struct compat_unmap compat_unmap_arguments(struct ftrace_regs *regs)
{
	/* The start of struct unmap_desc in mm/vma.h. */
	const struct {
		void *tree_state;
		struct vm_area_struct *first;
		unsigned long page_table_range[2];
		unsigned long start;
		unsigned long end;
	} *unmap = compat_pointer_argument(regs, 1);

	return (struct compat_unmap){ unmap->first, unmap->start, unmap->end };
}

static inline struct compat_move compat_move_arguments(struct ftrace_regs *regs)
{
	/* The start of struct pagetable_move_control in mm/internal.h. */
	const struct {
		struct vm_area_struct *old_vma;
		struct vm_area_struct *new_vma;
		unsigned long old_start;
		unsigned long old_end;
		unsigned long new_start;
		unsigned long length;
	} *move = compat_pointer_argument(regs, 0);

	return (struct compat_move){ move->old_vma, move->new_vma, move->old_start, move->new_start,
				     move->length };
}

#else

#if defined(HAVE_UNMAP_VMAS_WITH_RANGE) && COMPAT_SERIES <= 612
#define COMPAT_MM_CALLS_KNOWN true
#else
#define COMPAT_MM_CALLS_KNOWN false
#endif

static inline struct compat_unmap compat_unmap_arguments(struct ftrace_regs *regs)
{
	return (struct compat_unmap){
		.first = compat_pointer_argument(regs, 2),
		.start = ftrace_regs_get_argument(regs, 3),
		.end = ftrace_regs_get_argument(regs, 4),
	};
}

static inline struct compat_move compat_move_arguments(struct ftrace_regs *regs)
{
	return (struct compat_move){
		.old_vma = compat_pointer_argument(regs, 0),
		.old_start = ftrace_regs_get_argument(regs, 1),
		.new_vma = compat_pointer_argument(regs, 2),
		.new_start = ftrace_regs_get_argument(regs, 3),
		.length = ftrace_regs_get_argument(regs, 4),
	};
}

#endif

/* Either is called with (old mm, new mm) while fork holds the old one's lock. */
#ifdef CONFIG_MODIFY_LDT_SYSCALL
#define COMPAT_DUP_MMAP_CALLEE "ldt_dup_context"
#else
#define COMPAT_DUP_MMAP_CALLEE "uprobe_dup_mmap"
#endif

#endif /* MIRROR_COMPAT_MM_CALLS_H */
