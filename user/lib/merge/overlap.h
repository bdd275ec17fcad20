/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Finds where the side-band of the two files overlaps. A record of perf's is left out only
 * if ours says the same. So perf's fills each gap in ours, whatever has caused that.
 */
#ifndef LIB_OVERLAP_H
#define LIB_OVERLAP_H

#include "merge/perf_ids.h"
#include "tasks/task_past.h"

/* What the records so far have shown of one pid or tid. */
struct task_marks {
	/* From our file. It is @known only while it is watched. */
	struct task_past past;
	/* perf's file has a record of this process. That is only for checking the inputs. */
	bool in_perfs_file : 1;
	/* It has data mappings of which only perf's file tells. */
	bool has_perfs_data : 1;
};

struct overlap {
	/* The caller sets these, and zeroes the rest. */
	struct perf_ids *ids;
	const struct perf_event_attr *our_attr;
	/* The first and last times in perf's file. */
	__u64 perf_start, perf_end;

	/* Our records that wait for perf's record of the same event. */
	void *twins;
	/* Our mappings, as they were at @perf_start. */
	struct perfmirror_replay *replay;
	struct task_marks tasks[NR_PASTS];
};

enum verdict {
	VERDICT_DROP,
	VERDICT_KEEP,
	/* It has no time, but must take effect after our earlier records, at @perf_start. */
	VERDICT_KEEP_AT_START,
};

static inline struct task_marks *marks_of(struct overlap *overlap, __u32 id)
{
	return &overlap->tasks[past_index(id)];
}

int perfmirror__overlap_open(struct overlap *overlap);
/*
 * The records of both files go to these in the order of their times, ours first. Those that
 * perf has made up count as at @perf_start. Each returns an enum verdict, or a negative errno.
 */
int perfmirror__overlap_judge_ours(struct overlap *overlap, const struct perfmirror_record *record);
/* @ours_goes_on says that our recording is known not to have ended by now. */
int perfmirror__overlap_judge_perfs(struct overlap *overlap, const struct perfmirror_record *record,
				    bool ours_goes_on);
void perfmirror__overlap_close(struct overlap *overlap);

#endif /* LIB_OVERLAP_H */
