// SPDX-License-Identifier: GPL-2.0-only
/* The user registers on x86-64, as perf numbers them. */
#include <linux/uaccess.h>
#include <asm/desc.h>
#include <asm/fsgsbase.h>
#include <asm/perf_regs.h>

#include "arch/user_state.h"

#define REG(name) BIT_ULL(PERF_REG_X86_##name)

/* In an NMI, perf does not trust the entry code to have saved these, and writes all ones. */
#define UNSURE_IN_NMI (REG(BX) | REG(R12) | REG(R13) | REG(R14) | REG(R15))

const u64 mirror_arch_user_regs_mask = (BIT_ULL(PERF_REG_X86_64_MAX) - 1) &
				       ~(REG(DS) | REG(ES) | REG(FS) | REG(GS));

static const u8 offsets[PERF_REG_X86_64_MAX] = {
	[PERF_REG_X86_AX] = offsetof(struct pt_regs, ax),
	[PERF_REG_X86_BX] = offsetof(struct pt_regs, bx),
	[PERF_REG_X86_CX] = offsetof(struct pt_regs, cx),
	[PERF_REG_X86_DX] = offsetof(struct pt_regs, dx),
	[PERF_REG_X86_SI] = offsetof(struct pt_regs, si),
	[PERF_REG_X86_DI] = offsetof(struct pt_regs, di),
	[PERF_REG_X86_BP] = offsetof(struct pt_regs, bp),
	[PERF_REG_X86_SP] = offsetof(struct pt_regs, sp),
	[PERF_REG_X86_IP] = offsetof(struct pt_regs, ip),
	[PERF_REG_X86_FLAGS] = offsetof(struct pt_regs, flags),
	[PERF_REG_X86_CS] = offsetof(struct pt_regs, cs),
	[PERF_REG_X86_SS] = offsetof(struct pt_regs, ss),
	[PERF_REG_X86_R8] = offsetof(struct pt_regs, r8),
	[PERF_REG_X86_R9] = offsetof(struct pt_regs, r9),
	[PERF_REG_X86_R10] = offsetof(struct pt_regs, r10),
	[PERF_REG_X86_R11] = offsetof(struct pt_regs, r11),
	[PERF_REG_X86_R12] = offsetof(struct pt_regs, r12),
	[PERF_REG_X86_R13] = offsetof(struct pt_regs, r13),
	[PERF_REG_X86_R14] = offsetof(struct pt_regs, r14),
	[PERF_REG_X86_R15] = offsetof(struct pt_regs, r15),
};

/* Only an NMI can come while the entry code is still pushing them. */
bool mirror_arch_user_regs_saved(const struct pt_regs *regs)
{
	const struct pt_regs *user = task_pt_regs(current);

	return !in_nmi() || regs->sp <= (unsigned long)&user->r11 ||
	       regs->sp > (unsigned long)(user + 1);
}

u64 mirror_arch_regs_abi(void)
{
	return user_64bit_mode(task_pt_regs(current)) ? PERF_SAMPLE_REGS_ABI_64 :
							PERF_SAMPLE_REGS_ABI_32;
}

u64 *mirror_arch_put_regs(u64 *field, struct pt_regs *regs, u64 mask, bool saved_on_entry)
{
	for (u64 left = mask; left; left &= left - 1)
		*field++ = *(const u64 *)((const void *)regs + offsets[__ffs(left)]);
	if (likely(!saved_on_entry || !in_nmi()))
		return field;
	/* Each is as far from the end as there are registers from it on. */
	for (u64 left = mask & UNSURE_IN_NMI; left; left &= left - 1)
		*(field - hweight64(mask >> __ffs(left))) = U64_MAX;
	return field;
}

size_t mirror_arch_copy_from_user(void *to, const void __user *from, size_t size)
{
	return copy_from_user_nmi(to, from, size);
}

/* A 32-bit task has it in GS, which selects one of its descriptors. */
unsigned long mirror_arch_tls_base(void)
{
	unsigned int entry;

	if (user_64bit_mode(task_pt_regs(current)))
		return x86_fsbase_read_cpu();
	savesegment(gs, entry);
	entry >>= 3;
	if (entry < GDT_ENTRY_TLS_MIN || entry > GDT_ENTRY_TLS_MAX)
		return 0;
	return get_desc_base(&current->thread.tls_array[entry - GDT_ENTRY_TLS_MIN]);
}
