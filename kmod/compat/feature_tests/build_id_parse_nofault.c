// SPDX-License-Identifier: GPL-2.0-only
#include <linux/buildid.h>

static inline int test(struct vm_area_struct *vma, unsigned char *id)
{
	return build_id_parse_nofault(vma, id, NULL);
}
