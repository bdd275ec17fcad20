// SPDX-License-Identifier: GPL-2.0-only
/* System calls on arm64, those of AArch32 tasks included. */
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "arch/syscall.h"

/* Fixed by the ABI. Not every kernel's headers have a name for it. */
#define AARCH32_NR_MREMAP 163

/*
 * Nothing marks the end of a call here, except that its result replaces the first
 * argument. The kernel forgets the call's number before it delivers a signal, so
 * growing the stack for one is never taken for mremap(). Other work on the way
 * out, after a call that succeeded, can at worst repeat what the mapping is now.
 */
bool mirror_arch_in_mremap(unsigned long args[MIRROR_SYSCALL_MAX_ARGS])
{
	struct pt_regs *regs = task_pt_regs(current);

	if (syscall_get_nr(current, regs) != (is_compat_task() ? AARCH32_NR_MREMAP : __NR_mremap) ||
	    syscall_get_error(current, regs))
		return false;

	syscall_get_arguments(current, regs, args);
	/* That gave orig_x0, but the call takes x0, which a tracer may have changed. */
	args[0] = regs->regs[0];
	return true;
}
