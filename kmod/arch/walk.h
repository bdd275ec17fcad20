/* SPDX-License-Identifier: GPL-2.0-only */
/* Between callchain.c and each architecture's stack walkers. */
#ifndef MIRROR_ARCH_WALK_H
#define MIRROR_ARCH_WALK_H

#include <linux/mm.h>

struct return_instance;

/* A call chain, as a sample holds it. */
struct mirror_callchain {
	u64 nr;
	u64 entries[];
};

struct mirror_walk {
	struct mirror_callchain *chain;
	unsigned int frames_left;
	/* The uretprobes that no frame has matched yet, and how many may still be looked at. */
	struct return_instance *uretprobes;
	unsigned int uretprobe_looks_left;
};

/* Each adds the frames of the current task, from @regs outwards. They can run in an NMI. */
void mirror_arch_walk_kernel(struct mirror_walk *walk, struct pt_regs *regs);
void mirror_arch_walk_user(struct mirror_walk *walk, struct pt_regs *regs);

void mirror_walk_find_uretprobes(struct mirror_walk *walk);
u64 mirror_walk_undo_uretprobe(struct mirror_walk *walk, u64 address, unsigned long min_sp,
			       unsigned long max_sp);

/* Returns false if the chain is full. */
static inline bool mirror_walk_add(struct mirror_walk *walk, u64 address)
{
	if (!walk->frames_left)
		return false;
	walk->frames_left--;
	walk->chain->entries[walk->chain->nr++] = address;
	return true;
}

/*
 * A uretprobe replaces a return address with that of a trampoline, which starts
 * a page. To find the probe, say where the stack pointer can have been on entry
 * to the function that returns to @address: from @min_sp to @max_sp.
 */
static inline bool mirror_walk_add_user(struct mirror_walk *walk, u64 address, unsigned long min_sp,
					unsigned long max_sp)
{
	if (unlikely(walk->uretprobes) && address && PAGE_ALIGNED(address))
		address = mirror_walk_undo_uretprobe(walk, address, min_sp, max_sp);
	return mirror_walk_add(walk, address);
}

#endif /* MIRROR_ARCH_WALK_H */
