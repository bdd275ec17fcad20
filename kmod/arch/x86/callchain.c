// SPDX-License-Identifier: GPL-2.0-only
/* Walks the interrupted task's stacks. perf's own walkers are not exported. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#include <asm/unwind.h>

#include "arch/callchain.h"
#include "compat/compat.h"

struct return_instance;

struct walk {
	struct mirror_callchain *chain;
	unsigned int frames_left;
	/* The uretprobes that no frame has matched yet, and how many may still be looked at. */
	struct return_instance *uretprobes;
	unsigned int uretprobe_looks_left;
};

static void add_marker(struct walk *walk, u64 context)
{
	walk->chain->entries[walk->chain->nr++] = context;
}

static bool add_frame(struct walk *walk, u64 address)
{
	if (!walk->frames_left)
		return false;
	walk->frames_left--;
	walk->chain->entries[walk->chain->nr++] = address;
	return true;
}

static void walk_kernel(struct walk *walk, struct pt_regs *regs)
{
	/* Software events such as context switches make up registers, and set no flags. */
	const bool real_regs = regs->flags & X86_EFLAGS_FIXED;
	struct unwind_state state;
	unsigned long address;

	add_marker(walk, PERF_CONTEXT_KERNEL);
	if (real_regs)
		add_frame(walk, regs->ip);

	unwind_start(&state, current, real_regs ? regs : NULL,
		     real_regs ? NULL : (unsigned long *)regs->sp);
	while (!unwind_done(&state)) {
		address = unwind_get_return_address(&state);
		if (!address || !add_frame(walk, address))
			break;
		unwind_next_frame(&state);
	}
}

/*
 * A uretprobe replaces the return address in the stack's @slot with that of a
 * trampoline, which starts a page. Returns what @address was before that.
 *
 * Some kernels free these structures before they unlink them, and we may have
 * interrupted that, so the walk trusts no pointer and has a limit.
 */
static u64 original_return_address(struct walk *walk, u64 address, unsigned long slot)
{
#ifdef CONFIG_UPROBES
	struct return_instance *next, instance;

	if (likely(!walk->uretprobes) || !address || !PAGE_ALIGNED(address))
		return address;

	for (next = walk->uretprobes; next && walk->uretprobe_looks_left; next = instance.next) {
		walk->uretprobe_looks_left--;
		if (get_kernel_nofault(instance, next))
			break;
		if (instance.stack == slot) {
			walk->uretprobes = instance.next;
			return instance.orig_ret_vaddr;
		}
	}
#endif
	return address;
}

static void find_uretprobes(struct walk *walk)
{
#ifdef CONFIG_UPROBES
	struct uprobe_task *utask = READ_ONCE(current->utask);

	/* Enough for an address that starts a page by chance, and then for each that is real. */
	if (utask && !get_kernel_nofault(walk->uretprobes, &utask->return_instances))
		walk->uretprobe_looks_left = 2 * MAX_URETPROBE_DEPTH;
#endif
}

/* A frame is two words: the caller's frame pointer, and the return address. */
static void walk_user(struct walk *walk, struct pt_regs *regs)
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

	add_marker(walk, PERF_CONTEXT_USER);
	find_uretprobes(walk);
	while (add_frame(walk, original_return_address(walk, address, slot))) {
		if (copy_from_user_nmi(&words, (const void __user *)frame, 2 * word_size))
			break;
		slot = frame + word_size;
		frame = wide ? words.wide[0] : words.narrow[0];
		address = wide ? words.wide[1] : words.narrow[1];
	}
}

/* For an overflow handler. @chain has room for mirror_callchain_size(@max_frames) bytes. */
void mirror_callchain_take(struct mirror_callchain *chain, unsigned int max_frames,
			   const struct perf_event_attr *attr, struct pt_regs *regs)
{
	struct walk walk = { .chain = chain, .frames_left = max_frames };

	chain->nr = 0;
	if (!user_mode(regs) && !attr->exclude_callchain_kernel)
		walk_kernel(&walk, regs);
	if (current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)) &&
	    !attr->exclude_callchain_user)
		walk_user(&walk, user_mode(regs) ? regs : task_pt_regs(current));
}
