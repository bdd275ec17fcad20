/* SPDX-License-Identifier: GPL-2.0-only */
/* Each probe is attached only while a stream needs it. */
#ifndef MIRROR_PROBE_ATTACH_H
#define MIRROR_PROBE_ATTACH_H

#include "core/stream.h"
#include "sources/probes.h"

int mirror_probes_init(void);
void mirror_probes_exit(void);

struct tracepoint *mirror_find_tracepoint(const char *name);

/* @wanted has a bit for each probe. */
bool mirror_probes_exist(unsigned long wanted);
int mirror_probes_get_for_stream(struct mirror_stream *stream, unsigned long wanted);
int mirror_probes_get_or_refuse(struct mirror_stream *stream, unsigned long wanted,
				struct perfmirror_refusal *refusal);
void mirror_probes_put(unsigned long wanted);

#endif /* MIRROR_PROBE_ATTACH_H */
