// SPDX-License-Identifier: GPL-2.0-only
/* Whether arguments 3 to 5 are the first VMA and the range, in any of the known forms. */
#include <linux/build_bug.h>
#include <linux/mm.h>

static void (*with_tree)(struct mmu_gather *tlb, struct maple_tree *tree,
			 struct vm_area_struct *first, unsigned long start, unsigned long end);
static void (*with_lock)(struct mmu_gather *tlb, struct maple_tree *tree,
			 struct vm_area_struct *first, unsigned long start, unsigned long end,
			 bool locked);
static void (*with_state)(struct mmu_gather *tlb, struct ma_state *state,
			  struct vm_area_struct *first, unsigned long start, unsigned long end,
			  unsigned long n, bool locked);

static_assert(__same_type(&unmap_vmas, with_tree) || __same_type(&unmap_vmas, with_lock) ||
	      __same_type(&unmap_vmas, with_state));
