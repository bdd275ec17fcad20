/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The gaps in a stream, where it lost records, and which of them snapshots have healed. */
#ifndef LIB_REPLAY_GAPS_H
#define LIB_REPLAY_GAPS_H

#include "base/base.h"

/*
 * A position is the number of records fed so far. A gap may have begun as early as
 * @opened, and its LOST record came at @reported.
 */
struct gap {
	__u64 opened;
	__u64 reported;
};

struct gaps {
	__u64 position;
	__u64 run_start;
	/* For each CPU, the position of its last record. */
	__u64 last_on_cpu[MAX_NR_CPUS];
	struct gap *list;
	size_t count;
	size_t room;
	/* How many gaps are healed, and how many will be once the current snapshot ends. */
	size_t healed;
	size_t healing;
};

int perfmirror__gaps_note(struct gaps *gaps, const struct perfmirror_record *record);
void perfmirror__gaps_begin_run(struct gaps *gaps);
bool perfmirror__gaps_open_since(const struct gaps *gaps, __u64 position);
bool perfmirror__gaps_unreported_at(const struct gaps *gaps, __u64 position);

#endif /* LIB_REPLAY_GAPS_H */
