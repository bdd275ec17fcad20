// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static inline void test(struct vm_area_struct *vma)
{
	vm_flags_set(vma, VM_PFNMAP);
}
