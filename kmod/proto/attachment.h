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

typedef void mirror_entry_handler(const struct perfmirror_prototype *prototype);

struct mirror_attachment *mirror_attach_to_tracepoint(struct perfmirror_prototype *prototype,
						      const struct perfmirror_type *type);
/* Unless @instead is NULL, the function's entry calls that, and not the type's callback. */
struct mirror_attachment *mirror_attach_to_function(struct perfmirror_prototype *prototype,
						    const struct perfmirror_type *type,
						    mirror_entry_handler *instead);

#endif /* MIRROR_PROTO_ATTACHMENT_H */
