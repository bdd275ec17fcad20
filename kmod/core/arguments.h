/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the arguments of ioctls. Each structure starts with its size, so that it can grow. */
#ifndef MIRROR_ARGUMENTS_H
#define MIRROR_ARGUMENTS_H

#include "core/claim.h"
#include "core/refusal.h"

int mirror_get_struct(void *to, size_t known_size, const void __user *user, size_t min_size);
int mirror_put_struct(void __user *user, void *from, size_t known_size, size_t min_size);
int mirror_get_attr(struct mirror_asked *asked, u64 address, u32 event,
		    struct perfmirror_refusal *refusal);
int mirror_refuse_long_attr(u32 event, struct perfmirror_refusal *refusal);
int mirror_put_refusal(u64 address, struct perfmirror_refusal *refusal, int err);

#endif /* MIRROR_ARGUMENTS_H */
