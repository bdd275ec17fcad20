/* SPDX-License-Identifier: GPL-2.0-only */
/* Pointer authentication on arm64. */
#ifndef MIRROR_COMPAT_POINTER_AUTH_H
#define MIRROR_COMPAT_POINTER_AUTH_H

#include <asm/compiler.h>
#include <asm/pointer_auth.h>

/* Older kernels have one helper for the addresses of both user space and the kernel. */
#ifndef ptrauth_strip_user_insn_pac
#define ptrauth_strip_user_insn_pac(address) ptrauth_strip_insn_pac(address)
#endif

#endif /* MIRROR_COMPAT_POINTER_AUTH_H */
