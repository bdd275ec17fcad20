/* SPDX-License-Identifier: GPL-2.0-only */
/* Which part of a program's attr is for perf's counter, and what the module cannot offer. */
#ifndef MIRROR_COUNTER_ATTR_H
#define MIRROR_COUNTER_ATTR_H

#include <linux/perf_event.h>

#include "core/refusal.h"

void mirror_attr_clear_side_band(struct perf_event_attr *attr);
bool mirror_attr_has_side_band(const struct perf_event_attr *attr);
bool mirror_attr_has_same_records(const struct perf_event_attr *a, const struct perf_event_attr *b);
bool mirror_attr_traces_branches(const struct perf_event_attr *attr);
void mirror_attr_for_counter(struct perf_event_attr *attr);
int mirror_counter_check(struct perf_event *counter, const struct perf_event_attr *attr,
			 struct perfmirror_refusal *refusal);

#endif /* MIRROR_COUNTER_ATTR_H */
