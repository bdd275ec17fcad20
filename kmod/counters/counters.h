/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel counters behind a stream's events. A watched thread has counters of its
 * own (task_counters.h), and a scope has one on each CPU (cpu_counters.h).
 *
 * Either way, records name an event by an id for each CPU, and each id has one value
 * that never falls. perf's tools subtract one sample's value from the next one's.
 */
#ifndef MIRROR_COUNTERS_H
#define MIRROR_COUNTERS_H

#include "counters/state.h"

int mirror_counters_init(void);
void mirror_counters_exit(void);

int mirror_counters_open(struct mirror_stream *stream, const struct mirror_handlers *handlers,
			 struct perfmirror_refusal *refusal);
void mirror_counters_close(struct mirror_counters *counters);
void mirror_counters_free(struct mirror_counters *counters);

int mirror_counters_check_room(struct mirror_stream *stream);
int mirror_counters_add_targets(struct mirror_stream *stream);
void mirror_counters_begin_change(struct mirror_stream *stream);
void mirror_counters_update_early(struct mirror_stream *stream);
void mirror_counters_update(struct mirror_stream *stream);
int mirror_counters_stats(struct mirror_counters *counters, unsigned int index,
			  struct perfmirror_event_stats *stats);

#endif /* MIRROR_COUNTERS_H */
