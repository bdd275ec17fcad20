/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells which system call the current task is in. */
#ifndef MIRROR_ARCH_SYSCALL_H
#define MIRROR_ARCH_SYSCALL_H

#include <linux/types.h>

#define MIRROR_SYSCALL_MAX_ARGS 6

/* If the current task is inside mremap(), gives true and the call's arguments. */
bool mirror_arch_in_mremap(unsigned long args[MIRROR_SYSCALL_MAX_ARGS]);

#endif /* MIRROR_ARCH_SYSCALL_H */
