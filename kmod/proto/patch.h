/* SPDX-License-Identifier: GPL-2.0-only */
/* The registered patches. All this needs mirror_slots_lock. */
#ifndef MIRROR_PROTO_PATCH_H
#define MIRROR_PROTO_PATCH_H

#include "proto/registry.h"

extern struct list_head mirror_patches;

#define mirror_for_each_patch(patch) list_for_each_entry(patch, &mirror_patches, node)
#define mirror_for_each_claim(claim, patch) \
	for (unsigned int __i = 0; ((claim) = mirror_patch_claim(patch, __i)); __i++)

static inline const struct perfmirror_claim *mirror_patch_claim(const struct mirror_patch *patch,
								unsigned int i)
{
	return i < patch->nr_claims ? &patch->claims[i] : NULL;
}

const struct mirror_patch *mirror_patch_named(const char *name);

#endif /* MIRROR_PROTO_PATCH_H */
