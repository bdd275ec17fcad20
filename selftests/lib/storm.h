/* SPDX-License-Identifier: GPL-2.0-only */
/* Load for the stress test. A storm ignores failures, as it may be short of memory on purpose. */
#ifndef SELFTESTS_STORM_H
#define SELFTESTS_STORM_H

#include <stdint.h>

enum storm_kind {
	STORM_FORK,
	STORM_EXEC,
	STORM_THREAD,
	STORM_MMAP,
	NR_STORM_KINDS
};

/* One burst of a kind. Returns how many of its steps worked. */
long storm_burst(enum storm_kind kind, uint64_t *seed);

#endif
