// SPDX-License-Identifier: GPL-2.0-only
/* Has a function with the name of one in perfmirror_test_proto, but with other arguments. */
#include <linux/module.h>

static __used noinline int run_proto_command(void)
{
	return pr_info("a namesake ran\n");
}

MODULE_DESCRIPTION("Test-only namesake of a probed function");
MODULE_LICENSE("GPL");
