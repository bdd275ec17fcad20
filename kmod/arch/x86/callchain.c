// SPDX-License-Identifier: GPL-2.0-only
/* Walks the interrupted task's stacks. perf's own walkers are not exported. */
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "arch/callchain.h"
#include "compat/compat.h"

/* perf runs one overflow handler at a time in each of task, softirq, hardirq and NMI. */
struct callchain_buffers {
	struct mirror_callchain by_context[PERF_NR_CONTEXTS];
};

static struct callchain_buffers __percpu *buffers;

struct walk {
	struct mirror_callchain *chain;
	unsigned int frames_left;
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

/* A frame is two words: the caller's frame pointer, and the return address. */
static void walk_user(struct walk *walk, struct pt_regs *regs)
{
	const bool wide = user_64bit_mode(regs);
	unsigned long frame = wide ? regs->bp : (u32)regs->bp;
	u64 address = regs->ip;
	union {
		u64 wide[2];
		u32 narrow[2];
	} words;

	add_marker(walk, PERF_CONTEXT_USER);
	while (add_frame(walk, address)) {
		if (copy_from_user_nmi(&words, (const void __user *)frame,
				       wide ? sizeof(words.wide) : sizeof(words.narrow)))
			break;
		frame = wide ? words.wide[0] : words.narrow[0];
		address = wide ? words.wide[1] : words.narrow[1];
	}
}

/* For an overflow handler, until whose end the result is valid. */
const struct mirror_callchain *mirror_callchain_take(const struct perf_event_attr *attr,
						     struct pt_regs *regs)
{
	struct walk walk = {
		.chain = &this_cpu_ptr(buffers)->by_context[interrupt_context_level()],
		.frames_left = attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH,
	};

	walk.chain->nr = 0;
	if (!user_mode(regs) && !attr->exclude_callchain_kernel)
		walk_kernel(&walk, regs);
	if (current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)) &&
	    !attr->exclude_callchain_user)
		walk_user(&walk, user_mode(regs) ? regs : task_pt_regs(current));
	return walk.chain;
}

int __init mirror_callchains_init(void)
{
	buffers = alloc_percpu(struct callchain_buffers);
	return buffers ? 0 : -ENOMEM;
}

void mirror_callchains_exit(void)
{
	free_percpu(buffers);
}
