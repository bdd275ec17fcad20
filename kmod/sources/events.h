/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes do for events alone. */
#ifndef MIRROR_SOURCES_EVENTS_H
#define MIRROR_SOURCES_EVENTS_H

#include <linux/perf_event.h>

void mirror_events_sample(struct perf_event *copy, struct perf_sample_data *data);
void mirror_events_switch(struct task_struct *prev, struct task_struct *next);
void mirror_events_exit(void);
void mirror_events_exec(void);

#endif /* MIRROR_SOURCES_EVENTS_H */
