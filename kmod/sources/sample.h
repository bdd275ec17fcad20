/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the overflow of a counter into a SAMPLE record. */
#ifndef MIRROR_SAMPLE_H
#define MIRROR_SAMPLE_H

#include <linux/perf_event.h>

/* The overflow handler of a &struct mirror_counter's event. */
void mirror_sample_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs);

#endif /* MIRROR_SAMPLE_H */
