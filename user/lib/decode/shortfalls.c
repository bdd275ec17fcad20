// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Counts lost records, missed tasks and watches that ended early. */
#include "decode/shortfalls.h"

/* In a LOST_SAMPLES: perf's --filter has dropped them, as it was asked to. */
#define MISC_FILTERED (1U << 15)

/* Either account can be short: a LOST needs a later record, and the totals an orderly end. */
static __u64 lost_in_rings(const struct shortfalls *shortfalls)
{
	return max_u64(shortfalls->lost_by_records, shortfalls->lost_by_totals);
}

static void add_loss(struct shortfalls *shortfalls, const struct perfmirror_record *record)
{
	const __u64 before = lost_in_rings(shortfalls), count = record->lost->lost;

	/*
	 * The totals are the LOST_SAMPLES without a time. They cover neither those of a
	 * PMU, nor the LOST records that a merge has added, which name no event.
	 */
	if (record->type == PERF_RECORD_LOST && record->lost->id)
		shortfalls->lost_by_records += count;
	else if (record->type == PERF_RECORD_LOST_SAMPLES && !record->time)
		shortfalls->lost_by_totals += record->misc & MISC_FILTERED ? 0 : count;
	else
		shortfalls->lost += count;
	shortfalls->lost += lost_in_rings(shortfalls) - before;
}

void perfmirror__shortfalls_add(struct shortfalls *shortfalls,
				const struct perfmirror_record *record)
{
	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
		add_loss(shortfalls, record);
	if (record->type == PERF_RECORD_THROTTLE)
		shortfalls->throttles++;

	switch (record->subtype) {
	case PERFMIRROR_SYNTH_MISSED_TASK:
		shortfalls->missed_tasks++;
		break;
	case PERFMIRROR_SYNTH_UNWATCHED:
		if (record->unwatched->reason < ARRAY_SIZE(shortfalls->unwatched))
			shortfalls->unwatched[record->unwatched->reason]++;
		break;
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		shortfalls->abandoned |= !!(record->snapshot->flags &
					    PERFMIRROR_SNAPSHOT_ABANDONED);
		break;
	default:
		break;
	}
}

void perfmirror__shortfalls_add_stats(struct shortfalls *shortfalls,
				      const struct perfmirror_stats *stats)
{
	for (size_t type = 0; type < ARRAY_SIZE(stats->lost); type++)
		shortfalls->lost += stats->lost[type];
	for (size_t reason = 0; reason < ARRAY_SIZE(stats->unwatched); reason++)
		shortfalls->unwatched[reason] += stats->unwatched[reason];
	shortfalls->missed_tasks += stats->missed_tasks;
	shortfalls->missing_rings += stats->missing_rings;
}

void perfmirror__shortfalls_add_event(struct shortfalls *shortfalls,
				      const struct perfmirror_event_stats *stats)
{
	shortfalls->throttles += stats->throttles;
}
