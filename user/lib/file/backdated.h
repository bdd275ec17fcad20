/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A backdated record is a snapshot record whose sample_id has an earlier time than it had
 * in the stream, for the sake of stock perf. A note before the sample_id has the true one.
 */
#ifndef LIB_BACKDATED_H
#define LIB_BACKDATED_H

#include "file/perf_data.h"

enum backdated_kind {
	NOT_BACKDATED,
	/* It stands for the stream's record. */
	BACKDATED_ORIGINAL,
	/* The stream's record follows as well. */
	BACKDATED_COPY,
};

/* The end of a name cannot pass for this: only zeros follow the first zero byte there. */
struct backdated_note {
	__u32 magic;
	__u32 kind;
	__u64 true_time;
};

/* Writes @record to @out with a note and with @time. Returns the size, with the note. */
size_t perfmirror__backdate(void *out, const struct perf_event_header *record,
			    const struct perf_event_attr *attr, enum backdated_kind kind,
			    __u64 time);
/* Makes a backdated record what it was in the stream. Leaves any other record alone. */
enum backdated_kind perfmirror__restore_backdated(struct perf_event_header *record,
						  const struct perf_event_attr *attr);

static inline bool can_backdate(const struct perf_event_attr *attr)
{
	return attr->sample_id_all && attr->sample_type & PERF_SAMPLE_TID &&
	       attr->sample_type & PERF_SAMPLE_TIME;
}

#endif /* LIB_BACKDATED_H */
