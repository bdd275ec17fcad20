/* SPDX-License-Identifier: GPL-2.0-only */
/* The slots of the registered prototypes. */
#ifndef MIRROR_PROTO_REGISTRY_H
#define MIRROR_PROTO_REGISTRY_H

#include "core/prototype.h"

/* Guards the slots, the patches and the subscriptions. Probes read them without it. */
extern struct mutex mirror_slots_lock;
extern struct mirror_prototype_slot mirror_slots[PERFMIRROR_MAX_PROTOTYPES];

static inline struct perfmirror_prototype *mirror_slot_prototype(struct mirror_prototype_slot *slot)
{
	return rcu_dereference_protected(slot->prototype, lockdep_is_held(&mirror_slots_lock));
}

struct mirror_prototype_slot *mirror_slot_named(const char *name);
u64 mirror_slot_missed_probes(struct mirror_prototype_slot *slot);
struct perfmirror_proto_type *mirror_prototype_describe(struct perfmirror_proto_list *list);

struct perfmirror_prototype *mirror_type_register(struct mirror_patch *patch,
						  const struct perfmirror_type *type);
void mirror_type_unregister(struct perfmirror_prototype *prototype);

#endif /* MIRROR_PROTO_REGISTRY_H */
