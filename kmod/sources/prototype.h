/* SPDX-License-Identifier: GPL-2.0-only */
/* The record types that other modules register, and the streams that want them. */
#ifndef MIRROR_PROTOTYPE_H
#define MIRROR_PROTOTYPE_H

#include <linux/perfmirror_prototype.h>

#include "core/stream.h"

/* Streams subscribe to a name, so a subscription survives a reload of the type's module. */
struct mirror_prototype_slot {
	char name[PERFMIRROR_NAME_SIZE];
	struct perfmirror_prototype *prototype;
	unsigned int subscribers;
};

struct perfmirror_prototype {
	struct mirror_prototype_slot *slot;
	unsigned int slot_nr;
	struct tracepoint *tracepoint;
	void *probe;
	/* The payload of its PROTO_TYPE record. */
	struct perfmirror_proto_type *description;
};

static inline size_t mirror_description_size(const struct perfmirror_proto_type *description)
{
	return struct_size(description, fields, description->nr_fields);
}

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name);
void mirror_prototypes_unsubscribe(struct mirror_stream *stream);
struct perfmirror_proto_type *mirror_prototype_describe(u32 *index);

#endif /* MIRROR_PROTOTYPE_H */
