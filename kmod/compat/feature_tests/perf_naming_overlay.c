// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether perf names an overlayfs file by the overlay, not by the layer below.
 * The change touched no header, so only the version can tell. This is the
 * default of the parameter overlay_names.
 */
#include <linux/build_bug.h>
#include <linux/version.h>

#define SERIES (LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL)

static_assert(SERIES >= 618 || (SERIES == 617 && LINUX_VERSION_SUBLEVEL >= 5) ||
	      (SERIES == 612 && LINUX_VERSION_SUBLEVEL >= 55));
