/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's counters on each CPU. All these functions need &mirror_counters.events_lock. */
#ifndef MIRROR_CPU_COUNTERS_H
#define MIRROR_CPU_COUNTERS_H

#include "counters/state.h"

int mirror_cpu_counters_run(struct mirror_counters *counters, bool run,
			    struct perfmirror_refusal *refusal);
void mirror_cpu_counters_yield_breakpoints(struct mirror_counters *counters);
void mirror_cpu_counters_close(struct mirror_counters *counters);
struct mirror_counter_times mirror_cpu_counter_times(const struct mirror_counter *counter);
bool mirror_cpus_are_alike(const struct mirror_counters *counters, unsigned int index);

#endif /* MIRROR_CPU_COUNTERS_H */
