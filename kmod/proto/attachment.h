/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a prototype's probe on a tracepoint or a function. */
#ifndef MIRROR_PROTO_ATTACHMENT_H
#define MIRROR_PROTO_ATTACHMENT_H

#include "core/prototype.h"

struct mirror_attachment {
	struct perfmirror_prototype *prototype;
	/* Waits until the probe is not running, and frees this. */
	void (*detach)(struct mirror_attachment *attachment);
	/* NULL, or tells how often the kernel could not run the probe. */
	u64 (*missed)(struct mirror_attachment *attachment);
};

struct mirror_attachment *mirror_attach_to_tracepoint(struct perfmirror_prototype *prototype,
						      const struct perfmirror_type *type);
struct mirror_attachment *mirror_attach_to_function(struct perfmirror_prototype *prototype,
						    const struct perfmirror_type *type);

#endif /* MIRROR_PROTO_ATTACHMENT_H */
