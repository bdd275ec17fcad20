// SPDX-License-Identifier: GPL-2.0-only
/* Reads the current task's memory from a probe. It can be an NMI. */
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "core/user_copy.h"

/* Through the stack: early in Linux 6.1, the hardened copy takes a lock for per-CPU memory. */
bool mirror_copy_from_current(void *to, const void __user *from, size_t size)
{
	size_t done, part;
	char bounce[128];

	/* Without an address space, the task runs on the page tables of some other process. */
	if (!current->mm)
		return false;
	for (done = 0; done < size; done += part) {
		part = min(size - done, sizeof(bounce));
		if (copy_from_user_nofault(bounce, untagged_addr(from) + done, part))
			return false;
		memcpy(to + done, bounce, part);
	}
	return true;
}
