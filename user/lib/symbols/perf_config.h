/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Reads perf's configuration files; see perf-config(1). */
#ifndef LIB_PERF_CONFIG_H
#define LIB_PERF_CONFIG_H

#include <unistd.h>

#include "base/base.h"

/* perf takes no longer value. */
#define PERF_CONFIG_VALUE_SIZE 1024

/* @name is as in "buildid.dir". @value is empty if that is not set. */
void perfmirror__perf_config(const char *name, char value[PERF_CONFIG_VALUE_SIZE]);

/*
 * Such a program must not follow the environment. Not by AT_SECURE, which is also set for
 * one that has only CAP_PERFMON.
 */
static inline bool is_setuid(void)
{
	return getuid() != geteuid() || getgid() != getegid();
}

#endif /* LIB_PERF_CONFIG_H */
