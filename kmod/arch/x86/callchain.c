// SPDX-License-Identifier: GPL-2.0-only
/* Walks the interrupted task's stacks on x86-64. */
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "arch/walk.h"

void mirror_arch_walk_kernel(struct mirror_walk *walk, struct pt_regs *regs)
{
	/* Software events such as context switches make up registers, and set no flags. */
	const bool real_regs = regs->flags & X86_EFLAGS_FIXED;
	struct unwind_state state;
	unsigned long address;

	if (real_regs)
		mirror_walk_add(walk, regs->ip);

	unwind_start(&state, current, real_regs ? regs : NULL,
		     real_regs ? NULL : (unsigned long *)regs->sp);
	while (!unwind_done(&state)) {
		address = unwind_get_return_address(&state);
		if (!address || !mirror_walk_add(walk, address))
			break;
		unwind_next_frame(&state);
	}
}

/* A frame is two words: the caller's frame pointer, and the return address. */
void mirror_arch_walk_user(struct mirror_walk *walk, struct pt_regs *regs)
{
	const bool wide = user_64bit_mode(regs);
	const size_t word_size = wide ? sizeof(u64) : sizeof(u32);
	unsigned long frame = wide ? regs->bp : (u32)regs->bp;
	/* A task that has just returned to the trampoline has popped its address from here. */
	unsigned long slot = regs->sp - word_size;
	u64 address = regs->ip;
	union {
		u64 wide[2];
		u32 narrow[2];
	} words;

	while (mirror_walk_add_user(walk, address, slot, slot)) {
		if (copy_from_user_nmi(&words, (const void __user *)frame, 2 * word_size))
			break;
		slot = frame + word_size;
		frame = wide ? words.wide[0] : words.narrow[0];
		address = wide ? words.wide[1] : words.narrow[1];
	}
}
