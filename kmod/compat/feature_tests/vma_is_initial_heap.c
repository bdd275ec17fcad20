// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static inline bool test(struct vm_area_struct *vma)
{
	return vma_is_initial_heap(vma);
}
