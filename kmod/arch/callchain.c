// SPDX-License-Identifier: GPL-2.0-only
/* What call chains have in common on all architectures. perf's own code for it is not exported. */
#include <linux/sched/task_stack.h>

#include "arch/callchain.h"
#include "arch/user_state.h"

const struct mirror_callchain mirror_no_frames;

static void add_marker(struct mirror_walk *walk, u64 context)
{
	walk->chain->entries[walk->chain->nr++] = context;
}

/* For an overflow handler. @chain has room for mirror_callchain_size(@max_frames) bytes. */
void mirror_callchain_take(struct mirror_callchain *chain, unsigned int max_frames, bool kernel,
			   bool user, struct pt_regs *regs)
{
	struct mirror_walk walk = { .chain = chain, .frames_left = max_frames };

	chain->nr = 0;
	if (!user_mode(regs) && kernel) {
		add_marker(&walk, PERF_CONTEXT_KERNEL);
		mirror_arch_walk_kernel(&walk, regs);
	}
	if (mirror_current_has_user_state() && user) {
		add_marker(&walk, PERF_CONTEXT_USER);
		mirror_walk_find_uretprobes(&walk);
		mirror_arch_walk_user(&walk, user_mode(regs) ? regs : task_pt_regs(current));
	}
}
