/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the current task's memory from a probe. */
#ifndef MIRROR_CORE_USER_COPY_H
#define MIRROR_CORE_USER_COPY_H

#include <linux/types.h>

/* Takes no page fault, and returns false where it would have to. */
bool mirror_copy_from_current(void *to, const void __user *from, size_t size);

#endif /* MIRROR_CORE_USER_COPY_H */
