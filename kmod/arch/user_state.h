/* SPDX-License-Identifier: GPL-2.0-only */
/* The user registers and the user stack of a sample. All this can run in an NMI. */
#ifndef MIRROR_USER_STATE_H
#define MIRROR_USER_STATE_H

#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include "compat/compat.h"

/* The bits that sample_regs_user and sample_regs_intr may have. */
extern const u64 mirror_arch_user_regs_mask;

/* Whether task_pt_regs() is complete, for a sample that has interrupted the kernel at @regs. */
bool mirror_arch_user_regs_saved(const struct pt_regs *regs);
/* The current task's PERF_SAMPLE_REGS_ABI_*, which perf gives for the kernel's registers too. */
u64 mirror_arch_regs_abi(void);
/*
 * Writes the registers in @mask, and returns their end. @saved_on_entry says that @regs
 * is task_pt_regs(), for a sample that has interrupted the kernel.
 */
u64 *mirror_arch_put_regs(u64 *field, struct pt_regs *regs, u64 mask, bool saved_on_entry);
/* The thread pointer of the current task, from the CPU. */
unsigned long mirror_arch_tls_base(void);
/* Takes no fault and no lock. Returns how many bytes it could not copy. */
size_t mirror_arch_copy_from_user(void *to, const void __user *from, size_t size);

static inline bool mirror_current_has_user_state(void)
{
	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER));
}

/* For a sample at @regs. Returns NULL if there are none. */
static inline struct pt_regs *mirror_user_regs(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	return mirror_current_has_user_state() && mirror_arch_user_regs_saved(regs) ?
		       task_pt_regs(current) :
		       NULL;
}

#endif /* MIRROR_USER_STATE_H */
