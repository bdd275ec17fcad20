/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the overflow of a counter into a SAMPLE record. */
#ifndef MIRROR_SAMPLE_H
#define MIRROR_SAMPLE_H

#include "counters/state.h"

extern const struct mirror_handlers mirror_sample_handlers;

void mirror_sample_breakpoint(struct perf_event *event, struct perf_sample_data *data);

#endif /* MIRROR_SAMPLE_H */
