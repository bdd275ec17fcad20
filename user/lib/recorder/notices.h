/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The few SYNTH records that a recorder, or its caller, must act on. */
#ifndef LIB_NOTICES_H
#define LIB_NOTICES_H

#include "file/perf_data.h"

/* The steps that perfmirror_recorder_run() has yet to return. */
struct notices {
	bool snapshot_ended;
	bool cgroup_removed;
};

static inline bool tells_of_removed_cgroup(const struct perfmirror_synth *synth)
{
	const struct perfmirror_unwatched *unwatched = (const void *)(synth + 1);

	return synth->subtype == PERFMIRROR_SYNTH_UNWATCHED &&
	       unwatched->reason == PERFMIRROR_UNWATCHED_CGROUP_REMOVED;
}

static inline bool is_notice(const struct perfmirror_synth *synth)
{
	return synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_BEGIN ||
	       synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END ||
	       synth->subtype == PERFMIRROR_SYNTH_PROTO_TYPE ||
	       synth->subtype == PERFMIRROR_SYNTH_WALL_CLOCK || tells_of_removed_cgroup(synth);
}

static inline void take_notice(struct notices *notices, struct perfmirror_recorder_info *info,
			       const struct perfmirror_synth *synth)
{
	notices->cgroup_removed |= tells_of_removed_cgroup(synth);
	if (synth->subtype != PERFMIRROR_SYNTH_SNAPSHOT_END)
		return;
	notices->snapshot_ended = true;
	if (snapshot_of(&synth->header)->flags & PERFMIRROR_SNAPSHOT_ABANDONED)
		info->abandoned = true;
}

#endif /* LIB_NOTICES_H */
