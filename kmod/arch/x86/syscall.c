// SPDX-License-Identifier: GPL-2.0-only
/* System calls on x86-64, those of i386 and x32 tasks included. */
#include <linux/compat.h>
#include <linux/errno.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "arch/syscall.h"

bool mirror_arch_in_mremap(unsigned long args[MIRROR_SYSCALL_MAX_ARGS])
{
	struct pt_regs *regs = task_pt_regs(current);
	const int nr = syscall_get_nr(current, regs) & ~__X32_SYSCALL_BIT;

	if (nr != (in_ia32_syscall() ? __NR_ia32_mremap : __NR_mremap))
		return false;
	/*
	 * The entry code presets the result to -ENOSYS. With any other result
	 * the call is over, and the task is growing its stack for a signal, say.
	 */
	if ((int)regs->ax != -ENOSYS)
		return false;

	syscall_get_arguments(current, regs, args);
	return true;
}
