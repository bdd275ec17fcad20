/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Sees to it that perf takes each mapping's symbols from the file that was mapped, or from
 * none. It is the namer's helper. See "Build ids" in docs/file-format.md.
 */
#ifndef LIB_SYMBOLS_H
#define LIB_SYMBOLS_H

#include "decode/decoder.h"
#include "symbols/build_id_table.h"
#include "symbols/file_store.h"

struct symbols_opts {
	/* The dummy event's attr. */
	const struct perf_event_attr *attr;
	const struct decoder *decoder;
	/* NULL to do without build ids. */
	struct build_id_table *ids;
	struct file_store *store;
	/* PERFMIRROR_RECORDER_* bits. */
	__u64 flags;
};

/* When perf sees a mapping, and what is known of its process. */
struct mapping_moment {
	/* Just after these times, a second record takes the mapping's place. */
	__u64 times[3];
	size_t nr_times;
	/* At this many of them, the first, perf lacks the mapping: a prototype's is not backdated. */
	size_t nr_missing;
	bool sampled;
};

struct symbols;

int perfmirror__symbols_open(const struct symbols_opts *opts, struct symbols **symbols);
/* For a FORK, a COMM or an EXIT. */
int perfmirror__symbols_note_task(struct symbols *symbols, const struct perfmirror_record *record);
void perfmirror__symbols_note_remap(struct symbols *symbols, const struct perfmirror_synth *synth);
/* @record is a task's mapping, with its companion. */
int perfmirror__symbols_note_mapping(struct symbols *symbols,
				     const struct perfmirror_record *record,
				     const struct mapping_moment *moment);
/* For a process's first sample since its fork or exec. */
void perfmirror__symbols_note_sample(struct symbols *symbols, __u32 pid);
/* Call this before the table of ids is written. */
void perfmirror__symbols_review(const struct symbols *symbols);
/* The records that must go to the file before the current batch. Valid until the next note. */
struct batch perfmirror__symbols_take_records(struct symbols *symbols);
void perfmirror__symbols_close(struct symbols *symbols);

#endif /* LIB_SYMBOLS_H */
