// SPDX-License-Identifier: GPL-2.0-only
/* Probes a function of another module, which a test can unload and load again. */
#include <linux/perfmirror_probe.h>

int run_proto_command(void *command, u64 number);

PERFMIRROR_RECORD(followed, UNSIGNED, number, SIGNED, result);
PERFMIRROR_RETURN(followed, run_proto_command, void *, command, u64, number)
{
	followed_emit(out, number, ret);
}
module_perfmirror_type(followed_type);

MODULE_DESCRIPTION("Test-only probe on a module's function");
MODULE_LICENSE("GPL");
