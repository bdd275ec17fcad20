/* SPDX-License-Identifier: GPL-2.0-only */
/* Instructions that do nothing, by which bench_measure tells profile_plugin.c what to count. */
#ifndef BENCH_MARK_H
#define BENCH_MARK_H

enum mark {
	MARK_START = 0x6b6d,
	MARK_END,
};

/* nopl MARK(%rax) */
#define MARK_X86(mark) (0x801f0fULL | (unsigned long long)(mark) << 24)
#define MARK_X86_SIZE  7
/* movz xzr, MARK */
#define MARK_ARM64(mark) (0xd280001fULL | (mark) << 5)
#define MARK_ARM64_SIZE	 4

#ifdef __x86_64__
#define put_mark(mark) __asm__ volatile("nopl %c0(%%rax)" : : "i"(mark))
#else
#define put_mark(mark) __asm__ volatile("movz xzr, %0" : : "i"(mark))
#endif

#endif /* BENCH_MARK_H */
