/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds what is in a claim's way, in the perf of the kernel that the module is built for. */
#ifndef MIRROR_PROTO_KERNEL_ABI_H
#define MIRROR_PROTO_KERNEL_ABI_H

#include "core/claim.h"

bool mirror_claims_overlap(const struct perfmirror_claim *a, const struct perfmirror_claim *b);
const char *mirror_kernel_abi_collision(const struct perfmirror_claim *claim);

#endif /* MIRROR_PROTO_KERNEL_ABI_H */
