// SPDX-License-Identifier: GPL-2.0-only
/* The module parameters that show, or correct, what the build took the kernel to be. */
#include <linux/module.h>

#include "compat/mm_calls.h"

#ifdef HAVE_PERF_NAMING_OVERLAY
bool mirror_overlay_names __read_mostly = true;
#else
bool mirror_overlay_names __read_mostly;
#endif
module_param_named(overlay_names, mirror_overlay_names, bool, 0644);
MODULE_PARM_DESC(overlay_names, "This kernel's perf names the overlay's file, not the layer's");

#ifdef COMPAT_MM_CALLS_FROM
const char *mirror_mm_calls_from = COMPAT_MM_CALLS_FROM;
#else
const char *mirror_mm_calls_from;
#endif

static int get_mm_calls(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", READ_ONCE(mirror_mm_calls_from) ?: "unknown");
}

static int refuse_to_set(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

static const struct kernel_param_ops mm_calls_ops = { .get = get_mm_calls, .set = refuse_to_set };
module_param_cb(mm_calls, &mm_calls_ops, NULL, 0444);
MODULE_PARM_DESC(mm_calls, "How exact maps know the kernel's calls: btf, table or unknown");
