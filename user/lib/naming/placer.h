/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The placer follows what perf will know of each process. From that it chooses the time
 * at which perf should see each snapshot record, and counts the samples left without a name.
 */
#ifndef LIB_PLACER_H
#define LIB_PLACER_H

#include "naming/change_log.h"
#include "naming/rounds.h"
#include "naming/unnamed.h"
#include "symbols/kernel_maps.h"
#include "naming/pid_table.h"

/* The snapshot of one process. */
struct description {
	__u32 pid;
	/* From when on perf should know what it says. */
	__u64 early;
	/*
	 * When perf sees the leader's FORK, which takes away all that it knew of the
	 * process. If that is later than @early, copies of the records fill the gap.
	 */
	__u64 start;
	/* What live records have mapped since those two times. It was not there before. */
	struct range *mapped_since_early;
	struct range *mapped_since_start;
	bool renamed_since_early;
};

/* The times that perf sees for one record of the stream. */
struct placement {
	__u64 time;
	/* perf needs a copy of it too, at the description's @early time. */
	bool has_copy;
};

struct placer {
	/* The caller sets these two and the info of @unnamed, as in struct namer_opts, and zeroes the rest. */
	struct pid_table *pids;
	struct kernel_maps *kernel_maps;

	struct rounds rounds;
	struct change_log changes;
	struct unnamed unnamed;
	struct description current;
};

static inline bool is_in_user_space(const struct perf_event_header *header)
{
	return (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
}

/* The placer must be freed even if this fails. */
int perfmirror__placer_init(struct placer *placer);
/* Each record of the stream goes to one of these two, in order. */
int perfmirror__place(struct placer *placer, const struct perfmirror_record *record,
		      struct placement *placement);
int perfmirror__placer_note_synth(struct placer *placer, const struct perfmirror_synth *synth);
/* Call this when perfmirror__rounds_try_end() has ended a round. */
int perfmirror__placer_end_round(struct placer *placer);
/* As perfmirror__namer_flush(). */
int perfmirror__placer_flush(struct placer *placer, __u64 time);
void perfmirror__placer_free(struct placer *placer);

#endif /* LIB_PLACER_H */
