/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the overflow of a counter into a SAMPLE record. */
#ifndef MIRROR_SAMPLE_H
#define MIRROR_SAMPLE_H

#include <linux/perf_event.h>

#include "core/watch.h"

/* The overflow handler of a &struct mirror_counter's event. */
void mirror_sample_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs);
void mirror_sample_report_throttles(const struct mirror_watch *watch,
				    const struct task_struct *task);

#endif /* MIRROR_SAMPLE_H */
