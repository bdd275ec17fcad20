/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Compares the samples of a prototype with those of a patched kernel. Both sides sample each
 * page fault in user mode, so a thread's samples must be equal in all but their times.
 */
#ifndef PERFMIRROR_VERIFY_SAMPLES_H
#define PERFMIRROR_VERIFY_SAMPLES_H

#include "verify/compare.h"

/* The event, with a field of each kind of size, so that a misplaced one shows. */
void perfmirror__sample_attr_init(struct perf_event_attr *attr, size_t size);
/* As perfmirror__compare_records(). It adds to @totals. */
int perfmirror__compare_samples(const struct compare_input *input, struct compare_totals *totals);

#endif
