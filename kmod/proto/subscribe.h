/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns prototypes on in a stream, and tells how they have fared there. */
#ifndef MIRROR_PROTO_SUBSCRIBE_H
#define MIRROR_PROTO_SUBSCRIBE_H

#include "core/stream.h"

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name, bool describe);
void mirror_prototypes_describe_again(struct mirror_stream *stream);
void mirror_prototypes_unsubscribe(struct mirror_stream *stream);
int mirror_prototype_stats(const struct mirror_stream *stream,
			   struct perfmirror_proto_stats *stats);
u64 mirror_prototypes_refused(const struct mirror_stream *stream);

#endif /* MIRROR_PROTO_SUBSCRIBE_H */
