// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for a security module that denies one kind of use of perf. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>

static unsigned int deny = UINT_MAX;
module_param(deny, uint, 0644);
MODULE_PARM_DESC(deny, "The PERF_SECURITY_* value to refuse");

static int find_export(const char *name, const struct kernel_param *param)
{
	/* The kernel's own symbols need no reference to be dropped. */
	return __symbol_get(name) ? 0 : -ENOENT;
}

static const struct kernel_param_ops exported_ops = { .set = find_export };
module_param_cb(exported, &exported_ops, NULL, 0200);
MODULE_PARM_DESC(exported, "Writing a name fails unless the kernel exports it");

/* Returns 0 to have refuse() called. Older kernels pass an attr before the type. */
static int check_type(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const unsigned long first = regs_get_kernel_argument(regs, 0);
	const unsigned int type = first < PAGE_SIZE ? first : regs_get_kernel_argument(regs, 1);

	return type != READ_ONCE(deny);
}

static int refuse(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	regs_set_return_value(regs, -EACCES);
	return 0;
}

static struct kretprobe hook = {
	.kp.symbol_name = "security_perf_event_open",
	.entry_handler = check_type,
	.handler = refuse,
};

static int __init policy_init(void)
{
	return register_kretprobe(&hook);
}
module_init(policy_init);

static void __exit policy_exit(void)
{
	unregister_kretprobe(&hook);
}
module_exit(policy_exit);

MODULE_DESCRIPTION("Test-only refusal in perf's security hook");
MODULE_LICENSE("GPL");
