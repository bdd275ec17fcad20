/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the events of perf record have that depends on the architecture. */
#ifndef CLI_EVENTS_ARCH_H
#define CLI_EVENTS_ARCH_H

/*
 * REGISTER_NAMES is in the order of the registers' bits, with "-" for one that no 64-bit kernel
 * gives. FRAME_REGISTERS are those that a walk by frame pointers needs, and MINIMAL_REGISTERS
 * the instruction and stack pointers. INSTRUCTION_LENGTH is that of a breakpoint on code.
 */
#ifdef __aarch64__
#define REGISTER_NAMES                                                                   \
	"x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 " \
	"x22 x23 x24 x25 x26 x27 x28 x29 lr sp pc"
#define ALL_REGISTERS 0x1ffffffffULL
/* A leaf function has no frame, so only the link register leads to its caller. */
#define FRAME_REGISTERS	   (1ULL << 30)
#define MINIMAL_REGISTERS  (3ULL << 31)
#define INSTRUCTION_LENGTH 4
#else
#define REGISTER_NAMES \
	"ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15"
#define ALL_REGISTERS	   0xff0fffULL
#define FRAME_REGISTERS	   0
#define MINIMAL_REGISTERS  (3ULL << 7)
#define INSTRUCTION_LENGTH sizeof(long)
#endif

#endif /* CLI_EVENTS_ARCH_H */
