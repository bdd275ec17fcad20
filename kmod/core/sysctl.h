/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads perf's settings, kernel.perf_event_*. */
#ifndef MIRROR_SYSCTL_H
#define MIRROR_SYSCTL_H

enum mirror_sysctl {
	MIRROR_SYSCTL_PARANOID,
	MIRROR_SYSCTL_MLOCK_KB,
	MIRROR_SYSCTL_MAX_STACK,
	MIRROR_NR_SYSCTLS
};

int mirror_sysctls_init(void);
void mirror_sysctls_exit(void);

int mirror_sysctl_read(enum mirror_sysctl sysctl, int *value);

#endif /* MIRROR_SYSCTL_H */
