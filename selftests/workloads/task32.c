// SPDX-License-Identifier: GPL-2.0-only
/*
 * A 32-bit program for i386 and AArch32, which needs no C library. It takes page
 * faults at the bottom of a recursion, and then grows, shrinks and moves a mapping.
 */
#include "task32.h"

#define AT(unit)     (TASK32_AREA + (unit)*TASK32_UNIT)
#define UNITS(count) ((count)*TASK32_UNIT)

/* The two architectures agree on all of these. */
#define NR_EXIT		1
#define NR_UNAME	122
#define NR_MREMAP	163
#define NR_MMAP2	192
#define READ_WRITE	0x3
#define FIXED_ANONYMOUS 0x32
#define MOVE_TO_FIXED	0x3

/* A sixth argument would be mmap2()'s offset, which means nothing without a file. */
static long call(long number, long a, long b, long c, long d, long e)
{
#ifndef __arm__
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
			 : "memory");
	return number;
#else
	register long r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;
	register long r3 __asm__("r3") = d, r4 __asm__("r4") = e;
	register long r7 __asm__("r7") = number;

	__asm__ volatile("svc 0"
			 : "+r"(r0)
			 : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r7)
			 : "memory");
	return r0;
#endif
}

static void expect(unsigned long expected, unsigned long result)
{
	if (result != expected)
		call(NR_EXIT, 1, 0, 0, 0, 0);
}

/* NOLINTNEXTLINE(misc-no-recursion): it makes the frames. */
static void fault_below(int depth)
{
	if (depth) {
		fault_below(depth - 1);
		return;
	}
	for (int i = 0; i < TASK32_FAULTS; i++) {
		*(volatile char *)AT(2 * i) = 1;
		expect(0, call(NR_UNAME, AT(2 * i + 1), 0, 0, 0, 0));
	}
}

void start(void)
{
	expect(AT(0), call(NR_MMAP2, AT(0), UNITS(8), READ_WRITE, FIXED_ANONYMOUS, -1));
	fault_below(TASK32_DEPTH);
	expect(AT(0), call(NR_MREMAP, AT(0), UNITS(8), UNITS(9), 0, 0));
	expect(AT(0), call(NR_MREMAP, AT(0), UNITS(9), UNITS(2), 0, 0));
	expect(AT(20), call(NR_MREMAP, AT(0), UNITS(2), UNITS(3), MOVE_TO_FIXED, AT(20)));
	call(NR_EXIT, 0, 0, 0, 0, 0);
}
