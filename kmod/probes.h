/* SPDX-License-Identifier: GPL-2.0-only */
/* The places where the kernel calls us. Each is live only while a stream needs it. */
#ifndef MIRROR_PROBES_H
#define MIRROR_PROBES_H

#include <linux/types.h>

enum mirror_probe {
	MIRROR_PROBE_EXIT,
	MIRROR_PROBE_FORK,
	MIRROR_PROBE_COMM,
	MIRROR_PROBE_MMAP,
	MIRROR_PROBE_SWITCH,
	MIRROR_PROBE_CGROUP,
	MIRROR_PROBE_CLOCK,
	MIRROR_NR_PROBES
};

int mirror_probes_init(void);
void mirror_probes_exit(void);

/* @wanted has a bit for each probe. */
bool mirror_probes_exist(unsigned long wanted);
int mirror_probes_get(unsigned long wanted);
void mirror_probes_put(unsigned long wanted);

#endif /* MIRROR_PROBES_H */
