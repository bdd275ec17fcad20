/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts rings against kernel.perf_event_mlock_kb and RLIMIT_MEMLOCK, together with perf's. */
#ifndef MIRROR_MEMLOCK_H
#define MIRROR_MEMLOCK_H

struct mirror_memlock;

struct mirror_memlock *mirror_memlock_create(void);
void mirror_memlock_destroy(struct mirror_memlock *memlock);

int mirror_memlock_charge(struct mirror_memlock *memlock, unsigned long ring_size,
			  unsigned int nr_cpus);
void mirror_memlock_uncharge(struct mirror_memlock *memlock, unsigned long ring_size);

long mirror_memlock_largest_ring(unsigned long at_most);

#endif /* MIRROR_MEMLOCK_H */
