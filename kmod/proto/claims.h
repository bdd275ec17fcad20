/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes what the loaded prototypes own out of a program's attr. */
#ifndef MIRROR_PROTO_CLAIMS_H
#define MIRROR_PROTO_CLAIMS_H

#include "core/prototype.h"

/* An attr of a program, both ways. */
struct mirror_attr {
	struct perf_event_attr stock;
	struct mirror_asked asked;
};

/* @uses has the PERFMIRROR_CLAIM_F_* bits of the claims that this attr can have. */
int mirror_claims_get_attr(struct mirror_attr *attr, u64 address, u32 uses, u32 event,
			   struct perfmirror_refusal *refusal);
int mirror_claims_follow(struct mirror_stream *stream, struct perfmirror_refusal *refusal);
int mirror_claims_next(struct perfmirror_claim_list *list);

#endif /* MIRROR_PROTO_CLAIMS_H */
