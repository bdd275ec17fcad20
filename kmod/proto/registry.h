/* SPDX-License-Identifier: GPL-2.0-only */
/* Registering prototypes, attaching them, and turning them on in streams. */
#ifndef MIRROR_PROTOTYPE_H
#define MIRROR_PROTOTYPE_H

#include "core/prototype.h"

int mirror_prototype_check(const struct perfmirror_type *type);
struct perfmirror_proto_role mirror_prototype_role(const struct perfmirror_type *type);

/* A prototype's probe on a tracepoint or a function. */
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
u64 mirror_slot_missed_probes(struct mirror_prototype_slot *slot);

/* Guards the slots and the streams' subscriptions. Probes read both without it. */
extern struct mutex mirror_slots_lock;
extern struct mirror_prototype_slot mirror_slots[PERFMIRROR_MAX_PROTOTYPES];

static inline struct perfmirror_prototype *mirror_slot_prototype(struct mirror_prototype_slot *slot)
{
	return rcu_dereference_protected(slot->prototype, lockdep_is_held(&mirror_slots_lock));
}

struct mirror_prototype_slot *mirror_slot_named(const char *name);
struct perfmirror_proto_type *mirror_prototype_describe(u32 *index,
							struct perfmirror_proto_role *role);

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name, bool describe);
void mirror_prototypes_unsubscribe(struct mirror_stream *stream);
int mirror_prototype_stats(const struct mirror_stream *stream,
			   struct perfmirror_proto_stats *stats);
u64 mirror_prototypes_refused(const struct mirror_stream *stream);

#endif /* MIRROR_PROTOTYPE_H */
