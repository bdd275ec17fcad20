/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For clang-tidy, which would spend seconds on the kernel's own main() in each test.
 * It cannot get from there to the cases, and analyses each of those by itself.
 */
#include_next <kselftest_harness.h>

#undef TEST_HARNESS_MAIN
#define TEST_HARNESS_MAIN
