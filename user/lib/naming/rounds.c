// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows snapshots and losses, to know whether a snapshot is still to come. */
#include "naming/rounds.h"

/* Without notices, nothing tells when a snapshot ends. This outlasts the pause before healing. */
#define WAIT_WITHOUT_NOTICES (5 * NSEC_PER_SEC)

void perfmirror__rounds_init(struct rounds *rounds, __u64 stream_flags)
{
	memset(rounds, 0, sizeof(*rounds));
	rounds->stream_flags = stream_flags;
	rounds->lost_since = NO_LOSS;
	rounds->healing_since = NO_LOSS;
}

void perfmirror__rounds_restart(struct rounds *rounds, __u64 time)
{
	rounds->horizon = time;
	rounds->newest_of_last_round = time;
	rounds->newest = time;
	rounds->size = 0;
}

/* The records were lost at some time after the last one from their CPU. */
static void note_loss(struct rounds *rounds, const struct perfmirror_record *record)
{
	const __u64 start = record->cpu < MAX_NR_CPUS ? rounds->last_on_cpu[record->cpu] : 0;

	if (!(rounds->stream_flags & PERFMIRROR_F_HEAL))
		return;
	rounds->lost_since = min_u64(rounds->lost_since, start);
	rounds->last_sign = record->time;
}

void perfmirror__rounds_note(struct rounds *rounds, const struct perfmirror_record *record)
{
	if (record->type == PERF_RECORD_LOST)
		note_loss(rounds, record);
	if (record->synthetic)
		rounds->last_sign = record->time;
	rounds_advance(rounds, record->synthetic ? 0 : record->raw->size, record->cpu,
		       record->time);
}

void perfmirror__rounds_note_synth(struct rounds *rounds, const struct perfmirror_synth *synth)
{
	const struct perfmirror_snapshot *snapshot = (const void *)(synth + 1);

	if (synth->cpu < MAX_NR_CPUS)
		rounds->last_on_cpu[synth->cpu] = synth->time;

	if (synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_BEGIN) {
		rounds->in_snapshot = true;
		if (snapshot->flags & PERFMIRROR_SNAPSHOT_HEALS) {
			rounds->healing_since = rounds_loss_start(rounds);
			rounds->lost_since = NO_LOSS;
		}
	} else if (synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END &&
		   !(snapshot->flags & PERFMIRROR_SNAPSHOT_CONTINUES)) {
		rounds->in_snapshot = false;
		rounds->healing_since = NO_LOSS;
	}
}

static bool expects_snapshot(struct rounds *rounds)
{
	if (rounds->stream_flags & PERFMIRROR_F_NOTICES)
		return rounds->in_snapshot || rounds->lost_since != NO_LOSS;
	if (rounds->last_sign && rounds->newest - rounds->last_sign < WAIT_WITHOUT_NOTICES)
		return true;
	rounds->lost_since = NO_LOSS;
	return false;
}

/* Until the rings are emptied, one of them may hold a loss that is yet to be reported. */
bool perfmirror__rounds_try_end(struct rounds *rounds, bool caught_up)
{
	if (rounds->size < MAX_ROUND_SIZE && (!caught_up || expects_snapshot(rounds)))
		return false;
	rounds->horizon = rounds->newest_of_last_round;
	rounds->newest_of_last_round = rounds->newest;
	rounds->size = 0;
	return true;
}
