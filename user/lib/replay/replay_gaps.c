// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows LOST records and healing snapshots, to tell when records were missing. */
#include "replay/replay_gaps.h"

/* The records were lost at some time after the last record from their CPU. */
static int add_gap(struct gaps *gaps, __u32 cpu)
{
	const __u64 last = cpu < MAX_NR_CPUS ? gaps->last_on_cpu[cpu] : 0;

	if (!array_reserve(gaps->list, gaps->count, &gaps->room))
		return fail_no_memory();
	gaps->list[gaps->count++] = (struct gap){ max_u64(last, gaps->run_start), gaps->position };
	return 0;
}

int perfmirror__gaps_note(struct gaps *gaps, const struct perfmirror_record *record)
{
	const __u32 unfinished = PERFMIRROR_SNAPSHOT_ABANDONED | PERFMIRROR_SNAPSHOT_CONTINUES;
	int err = 0;

	gaps->position++;
	if (record->type == PERF_RECORD_LOST)
		err = add_gap(gaps, record->cpu);
	else if (record->subtype == PERFMIRROR_SYNTH_SNAPSHOT_BEGIN &&
		 record->snapshot->flags & PERFMIRROR_SNAPSHOT_HEALS)
		gaps->healing = gaps->count;
	else if (record->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END &&
		 !(record->snapshot->flags & unfinished))
		gaps->healed = gaps->healing;
	if (record->cpu < MAX_NR_CPUS)
		gaps->last_on_cpu[record->cpu] = gaps->position;
	return err;
}

void perfmirror__gaps_begin_run(struct gaps *gaps)
{
	gaps->run_start = ++gaps->position;
	gaps->healed = gaps->count;
	gaps->healing = gaps->count;
}

/* Whether a loss that was reported after @position is not healed yet. */
bool perfmirror__gaps_open_since(const struct gaps *gaps, __u64 position)
{
	return gaps->count > gaps->healed && gaps->list[gaps->count - 1].reported > position;
}

/* Whether records may have been missing at @position, before their LOST record came. */
bool perfmirror__gaps_unreported_at(const struct gaps *gaps, __u64 position)
{
	for (size_t i = gaps->count; i-- && gaps->list[i].reported > position;) {
		if (gaps->list[i].opened <= position)
			return true;
	}
	return false;
}
