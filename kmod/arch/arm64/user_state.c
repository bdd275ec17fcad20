// SPDX-License-Identifier: GPL-2.0-only
/* The user registers on arm64, as perf numbers them. */
#include <linux/compat.h>
#include <linux/uaccess.h>
#include <asm/perf_regs.h>

#include "arch/arm64/user_access.h"
#include "arch/user_state.h"

/* Where a reader of AArch32 samples expects the program counter. */
#define AARCH32_PC 15

const u64 mirror_arch_user_regs_mask = BIT_ULL(PERF_REG_ARM64_MAX) - 1;

/* The entry code saves them with all interrupts masked. */
bool mirror_arch_user_regs_saved(const struct pt_regs *regs)
{
	return true;
}

static u64 user_reg(struct pt_regs *user, unsigned int number)
{
	const bool narrow = compat_user_mode(user);

	if (number == PERF_REG_ARM64_PC || (narrow && number == AARCH32_PC))
		return user->pc;
	if (number == PERF_REG_ARM64_SP)
		return user_stack_pointer(user);
	return narrow && number == PERF_REG_ARM64_LR ? user->compat_lr : user->regs[number];
}

u64 mirror_arch_regs_abi(void)
{
	return is_compat_task() ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;
}

u64 *mirror_arch_put_regs(u64 *field, struct pt_regs *regs, u64 mask, bool saved_on_entry)
{
	for (; mask; mask &= mask - 1)
		*field++ = user_reg(regs, __ffs(mask));
	return field;
}

/* The hardened copy would take a lock to look up the ring's memory. */
size_t mirror_arch_copy_from_user(void *to, const void __user *from, size_t size)
{
	size_t left;

	if (!mirror_arm64_user_is_mapped() || !access_ok(from, size))
		return size;
	pagefault_disable();
	left = raw_copy_from_user(to, from, size);
	pagefault_enable();
	return left;
}

unsigned long mirror_arch_tls_base(void)
{
	return is_compat_task() ? current->thread.uw.tp_value : read_sysreg(tpidr_el0);
}
