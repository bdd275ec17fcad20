// SPDX-License-Identifier: GPL-2.0-only
/* Gives a walk the return addresses that uretprobes have replaced. */
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#include "arch/walk.h"
#include "compat/compat.h"

/*
 * Returns what @address was before a uretprobe replaced it, or else @address.
 *
 * Some kernels free these structures before they unlink them, and we may have
 * interrupted that, so the walk trusts no pointer and has a limit.
 */
u64 mirror_walk_undo_uretprobe(struct mirror_walk *walk, u64 address, unsigned long min_sp,
			       unsigned long max_sp)
{
#ifdef CONFIG_UPROBES
	struct return_instance *next, instance;

	for (next = walk->uretprobes; next && walk->uretprobe_looks_left; next = instance.next) {
		walk->uretprobe_looks_left--;
		if (get_kernel_nofault(instance, next))
			break;
		/* Freed memory can hold anything. This at least keeps kernel pointers out. */
		if (instance.stack >= TASK_SIZE_MAX || instance.orig_ret_vaddr >= TASK_SIZE_MAX)
			continue;
		if (instance.stack >= min_sp && instance.stack <= max_sp) {
			walk->uretprobes = instance.next;
			return instance.orig_ret_vaddr;
		}
	}
#endif
	return address;
}

void mirror_walk_find_uretprobes(struct mirror_walk *walk)
{
#ifdef CONFIG_UPROBES
	struct uprobe_task *utask = READ_ONCE(current->utask);

	/* Enough for an address that starts a page by chance, and then for each that is real. */
	if (utask && !get_kernel_nofault(walk->uretprobes, &utask->return_instances))
		walk->uretprobe_looks_left = 2 * MAX_URETPROBE_DEPTH;
#endif
}
