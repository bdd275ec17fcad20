/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes perf's settings for one test program. */
#ifndef SELFTESTS_SYSCTL_H
#define SELFTESTS_SYSCTL_H

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define MLOCK_KB "/proc/sys/kernel/perf_event_mlock_kb"

void sysctl_set(const char *path, long value);
/* For main(): the value that it has now comes back when the calling process exits. */
void sysctl_restore_at_exit(const char *path);
/* For main(): on Debian's kernels, CAP_PERFMON is not enough by default. */
void let_cap_perfmon_suffice(void);

#endif
