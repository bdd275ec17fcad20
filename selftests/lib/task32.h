/* SPDX-License-Identifier: GPL-2.0-only */
/* What tests know of the workload task32. */
#ifndef SELFTESTS_TASK32_H
#define SELFTESTS_TASK32_H

/* It works in an area that starts here, and counts in units that fit any page size. */
#define TASK32_AREA 0x40000000UL
#define TASK32_UNIT 0x10000UL

/* It faults this many times in user mode, and as often in the kernel, below so many calls. */
#define TASK32_FAULTS 4
#define TASK32_DEPTH  6

#endif
