/* SPDX-License-Identifier: GPL-2.0-only */
/* Each probe is attached only while a stream needs it. */
#ifndef MIRROR_PROBE_ATTACH_H
#define MIRROR_PROBE_ATTACH_H

#include "sources/probes.h"

struct mirror_stream;

int mirror_probes_init(void);
void mirror_probes_exit(void);

struct tracepoint *mirror_find_tracepoint(const char *name);

/* @wanted has a bit for each probe. */
bool mirror_probes_exist(unsigned long wanted);
int mirror_probes_get_for_stream(struct mirror_stream *stream, unsigned long wanted);
void mirror_probes_put(unsigned long wanted);

#endif /* MIRROR_PROBE_ATTACH_H */
