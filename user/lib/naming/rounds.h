/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Decides when a FINISHED_ROUND is written. perf queues records and sorts them by time. At
 * the end of a round, it processes those up to the newest of the round before. So while a
 * snapshot is expected, no round ends, and the samples stay in perf's queue.
 */
#ifndef LIB_ROUNDS_H
#define LIB_ROUNDS_H

#include "base/base.h"

/* A round ends after this many bytes in any case. That bounds perf's memory and ours. */
#define MAX_ROUND_SIZE (32U << 20)

#define NO_LOSS (~0ULL)

struct rounds {
	__u64 stream_flags;
	/* perf has processed the records up to this time. Nothing may be backdated past it. */
	__u64 horizon;
	__u64 newest_of_last_round;
	__u64 newest;
	/* Bytes in this round, without snapshot records. */
	__u64 size;

	bool in_snapshot;
	/* The earliest time of a loss that waits for healing, and of one that is being healed. */
	__u64 lost_since;
	__u64 healing_since;
	/* The time of the last LOST or snapshot record, or 0. */
	__u64 last_sign;
	__u64 last_on_cpu[MAX_NR_CPUS];
};

void perfmirror__rounds_init(struct rounds *rounds, __u64 stream_flags);
/* perf has processed all records so far, and the next are no older than @time. */
void perfmirror__rounds_restart(struct rounds *rounds, __u64 time);
void perfmirror__rounds_note(struct rounds *rounds, const struct perfmirror_record *record);
void perfmirror__rounds_note_synth(struct rounds *rounds, const struct perfmirror_synth *synth);
/* Returns whether the round ends here. @caught_up says that the rings were emptied. */
bool perfmirror__rounds_try_end(struct rounds *rounds, bool caught_up);

/* Takes note of a record. @size is 0 for one of a snapshot. */
static inline void rounds_advance(struct rounds *rounds, size_t size, __u32 cpu, __u64 time)
{
	rounds->size += size;
	if (cpu < MAX_NR_CPUS)
		rounds->last_on_cpu[cpu] = time;
	rounds->newest = max_u64(rounds->newest, time);
}

/* No record that is still missing is older than this. NO_LOSS if none is. */
static inline __u64 rounds_loss_start(const struct rounds *rounds)
{
	return min_u64(rounds->lost_since, rounds->healing_since);
}

#endif /* LIB_ROUNDS_H */
