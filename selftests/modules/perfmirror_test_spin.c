// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a CPU in this module's code for as many milliseconds as are written to "spin". */
#include <linux/jiffies.h>
#include <linux/module.h>

static noinline int spin_in_module(const char *value, const struct kernel_param *parameter)
{
	unsigned long end;
	unsigned int ms;
	int err = kstrtouint(value, 0, &ms);

	if (err)
		return err;
	end = jiffies + msecs_to_jiffies(ms);
	while (time_before(jiffies, end))
		barrier();
	return 0;
}

static const struct kernel_param_ops spin_ops = { .set = spin_in_module };
module_param_cb(spin, &spin_ops, NULL, 0200);

MODULE_DESCRIPTION("A place for samples to fall, in perfmirror's tests");
MODULE_LICENSE("GPL");
