/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns prototypes on in a stream, and tells how they have fared there. */
#ifndef MIRROR_PROTO_SUBSCRIBE_H
#define MIRROR_PROTO_SUBSCRIBE_H

#include "core/prototype.h"

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name, bool describe);
int mirror_patch_subscribe(struct mirror_stream *stream, const struct mirror_patch *patch,
			   bool describe);
const char *mirror_subscribe_error(int err);
u64 mirror_stream_claim_value(const struct mirror_stream *stream,
			      const struct perfmirror_claim *claim);
void mirror_prototypes_unsubscribe(struct mirror_stream *stream);
int mirror_prototype_stats(const struct mirror_stream *stream,
			   struct perfmirror_proto_stats *stats);
u64 mirror_prototypes_refused(const struct mirror_stream *stream);

#endif /* MIRROR_PROTO_SUBSCRIBE_H */
