/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Compares what real perf and the mirror wrote for one attr and one workload.
 *
 * Every byte must be equal, except in times and ids. A record's time must lie between
 * those of its neighbours on the other side. Ids must map one to one.
 *
 * Only the order of each task's own records is certain, so records are compared task
 * by task. The mirror writes a moment before perf does, and the task can be switched
 * out in between. A difference that this causes is counted as raced, but only if
 * perf's own switch records confirm it. So for a workload that is not pinned to a CPU,
 * ask for context_switch with TID, TIME and CPU.
 */
#ifndef PERFMIRROR_COMPARE_H
#define PERFMIRROR_COMPARE_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdio.h>

enum compare_kind {
	COMPARE_FIELD, /* both have the record, and a field differs */
	COMPARE_MISSING, /* only perf has the record */
	COMPARE_EXTRA, /* only the mirror has the record */
	COMPARE_INCONSISTENT, /* a time or an id contradicts other records */
};

struct compare_value {
	const struct perf_event_header *record; /* NULL on the side that lacks it */
	const void *bytes; /* of the field */
	size_t size;
};

struct compare_difference {
	enum compare_kind kind;
	const char *field; /* NULL for MISSING and EXTRA */
	__u32 tid; /* the task that wrote the record, or 0 if unknown */
	struct compare_value perf, mirror;
};

struct compare_input {
	const struct perf_event_attr *attr;
	/* Whole records, aligned to 8 bytes. perf's come from one event per CPU. */
	const void *perf, *mirror;
	size_t perf_size, mirror_size;
	void (*report)(const struct compare_difference *difference, void *context);
	void *context;
};

struct compare_totals {
	size_t pairs; /* records that both sides have */
	size_t differences; /* calls of report() */
	size_t raced;
};

/* Returns 0, whatever the differences, or -EBADMSG or -ENOMEM. */
int perfmirror__compare_records(const struct compare_input *input, struct compare_totals *totals);

/* A report() that prints one line to the FILE @out. */
void perfmirror__compare_print(const struct compare_difference *difference, void *out);

#endif
