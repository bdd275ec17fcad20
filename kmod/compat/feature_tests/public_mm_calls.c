// SPDX-License-Identifier: GPL-2.0-only
/* Whether the other functions that exact maps probe are declared as the probes expect. */
#include <linux/build_bug.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/uprobes.h>

static_assert(__same_type(vm_stat_account, void(struct mm_struct *, vm_flags_t, long)));
#ifdef CONFIG_MODIFY_LDT_SYSCALL
static_assert(__same_type(ldt_dup_context, int(struct mm_struct *, struct mm_struct *)));
#else
static_assert(__same_type(uprobe_dup_mmap, void(struct mm_struct *, struct mm_struct *)));
#endif
