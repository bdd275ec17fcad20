/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from an instruction's first 8 bytes whether it orders memory. */
#ifndef BENCH_BARRIER_KIND_H
#define BENCH_BARRIER_KIND_H

#include <stdint.h>

enum barrier_kind {
	KIND_BARRIER,
	KIND_ATOMIC,
	KIND_PLAIN,
};

/* "lock addl $0, -4(%rsp)", which is the kernel's smp_mb(), and mfence. */
#define X86_SMP_MB 0x00fc244483f0
#define X86_MFENCE 0xf0ae0f
#define X86_LOCK   0xf0

static inline enum barrier_kind x86_kind(uint64_t code)
{
	if (code == X86_SMP_MB || code == X86_MFENCE)
		return KIND_BARRIER;
	/* Past the prefixes for a segment, the operand's size, and REX. */
	while ((code & 0xfc) == 0x64 || (code & 0xf0) == 0x40)
		code >>= 8;
	/* An exchange with memory needs no prefix to be locked. */
	if ((code & 0xff) == X86_LOCK || ((code & 0xfe) == 0x86 && (code & 0xc000) != 0xc000))
		return KIND_ATOMIC;
	return KIND_PLAIN;
}

static inline enum barrier_kind arm64_kind(uint32_t code)
{
	/* DMB and DSB; LDAR and STLR. */
	if ((code & 0xfffff0df) == 0xd503309f || (code & 0x3fa00000) == 0x08800000)
		return KIND_BARRIER;
	/* LDADD, SWP and their kin; CAS; and the store of an exclusive pair. */
	if ((code & 0x3f200c00) == 0x38200000 || (code & 0x3fa07c00) == 0x08a07c00 ||
	    (code & 0x3fe00000) == 0x08000000)
		return KIND_ATOMIC;
	return KIND_PLAIN;
}

#endif /* BENCH_BARRIER_KIND_H */
