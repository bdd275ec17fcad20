/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What a recording lacks, by the account of its own records or of the module. */
#ifndef LIB_SHORTFALLS_H
#define LIB_SHORTFALLS_H

#include "base/base.h"

struct shortfalls {
	__u64 lost;
	/* perf tells of a full ring twice: in LOST records, and in totals when it ends. */
	__u64 lost_by_records;
	__u64 lost_by_totals;
	__u64 missed_tasks;
	__u64 unwatched[PERFMIRROR_STATS_REASONS];
	__u64 throttles;
	__u64 missing_rings;
	bool abandoned;
};

void perfmirror__shortfalls_add(struct shortfalls *shortfalls,
				const struct perfmirror_record *record);
/* Takes the module's counts for a stream. */
void perfmirror__shortfalls_add_stats(struct shortfalls *shortfalls,
				      const struct perfmirror_stats *stats);
void perfmirror__shortfalls_add_event(struct shortfalls *shortfalls,
				      const struct perfmirror_event_stats *stats);

#endif /* LIB_SHORTFALLS_H */
