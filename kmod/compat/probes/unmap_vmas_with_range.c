// SPDX-License-Identifier: GPL-2.0-only
/* Whether arguments 3 to 5 are the first VMA and the range, in any of the known forms. */
#include <linux/build_bug.h>
#include <linux/mm.h>

#define DECLARED_AS(tree, ...)                                                            \
	__same_type(&unmap_vmas,                                                          \
		    void (*)(struct mmu_gather *, struct tree *, struct vm_area_struct *, \
			     unsigned long, unsigned long, ##__VA_ARGS__))

static_assert(DECLARED_AS(maple_tree) || DECLARED_AS(maple_tree, bool) ||
	      DECLARED_AS(ma_state, unsigned long, bool));
