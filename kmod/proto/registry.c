// SPDX-License-Identifier: GPL-2.0-only
/* Registers prototypes, and lists them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/nospec.h>
#include <linux/slab.h>

#include "proto/attachment.h"
#include "proto/check.h"
#include "proto/registry.h"
#include "record/callback.h"

/* Guards the slots, and the subscriptions to them. */
DEFINE_MUTEX(mirror_slots_lock);
struct mirror_prototype_slot mirror_slots[PERFMIRROR_MAX_PROTOTYPES];
/* mirror_slots_lock guards it. */
static u32 last_type_id;

static int describe(struct perfmirror_prototype *prototype, const struct perfmirror_type *type,
		    const struct perfmirror_proto_role *role)
{
	struct perfmirror_proto_type *description;
	const size_t size = struct_size(description, fields, type->nr_fields);
	unsigned int i;

	description = kzalloc(size + sizeof(*role), GFP_KERNEL);
	if (!description)
		return -ENOMEM;

	description->nr_fields = type->nr_fields;
	strscpy(description->name, type->name, sizeof(description->name));
	for (i = 0; i < type->nr_fields; i++) {
		strscpy(description->fields[i].name, type->fields[i].name, PERFMIRROR_NAME_SIZE);
		description->fields[i].kind = type->fields[i].kind;
	}
	memcpy((void *)description + size, role, sizeof(*role));

	prototype->description = description;
	prototype->description_size = size +
				      (role->kind == PERFMIRROR_PROTO_PLAIN ? 0 : sizeof(*role));
	return 0;
}

static bool is_free(struct mirror_prototype_slot *slot)
{
	return !mirror_slot_prototype(slot) && !slot->subscribers && !slot->draining;
}

struct mirror_prototype_slot *mirror_slot_named(const char *name)
{
	struct mirror_prototype_slot *slot;

	for (slot = mirror_slots; slot < mirror_slots + ARRAY_SIZE(mirror_slots); slot++) {
		if (!is_free(slot) && !strcmp(slot->name, name))
			return slot;
	}
	return NULL;
}

static void log_mistake(struct irq_work *work)
{
	const struct mirror_prototype_slot *slot = container_of(work, typeof(*slot), log_work);

	pr_err("%s: a record is refused, as %s; later ones are only counted\n", slot->name,
	       slot->mistake);
}

static struct mirror_prototype_slot *new_slot(const struct perfmirror_type *type,
					      const struct perfmirror_proto_role *role)
{
	struct mirror_prototype_slot *slot;

	for (slot = mirror_slots; slot < mirror_slots + ARRAY_SIZE(mirror_slots); slot++) {
		if (!is_free(slot))
			continue;
		strscpy(slot->name, type->name, sizeof(slot->name));
		slot->role = *role;
		slot->site = type->site;
		init_irq_work(&slot->log_work, log_mistake);
		return slot;
	}
	return NULL;
}

static int take_slot(struct perfmirror_prototype *prototype, const struct perfmirror_type *type,
		     const struct perfmirror_proto_role *role)
{
	struct mirror_prototype_slot *slot = mirror_slot_named(type->name) ?: new_slot(type, role);

	if (!slot) {
		pr_err("%s: there are %d types already\n", type->name, PERFMIRROR_MAX_PROTOTYPES);
		return -ENOSPC;
	}
	if (mirror_slot_prototype(slot) || slot->draining) {
		pr_err("%s: a type of this name is registered already\n", type->name);
		return -EEXIST;
	}
	if (slot->site != type->site || memcmp(&slot->role, role, sizeof(*role))) {
		pr_err("%s: a recording has this type with another site or raw number; end it first\n",
		       type->name);
		return -EBUSY;
	}

	slot->made_mistake = 0;
	prototype->slot = slot;
	prototype->slot_nr = slot - mirror_slots;
	prototype->description->type_id = ++last_type_id;
	rcu_assign_pointer(slot->prototype, prototype);
	return 0;
}

static int attach(struct perfmirror_prototype *prototype, const struct perfmirror_type *type)
{
	struct mirror_attachment *attachment = NULL;

	if (type->tracepoint)
		attachment = mirror_attach_to_tracepoint(prototype, type);
	else if (type->function)
		attachment = mirror_attach_to_function(prototype, type);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);

	mutex_lock(&mirror_slots_lock);
	prototype->attachment = attachment;
	mutex_unlock(&mirror_slots_lock);
	return 0;
}

static int set_up(struct perfmirror_prototype *prototype, const struct perfmirror_type *type)
{
	const struct perfmirror_proto_role role = mirror_prototype_role(type);
	int err = describe(prototype, type, &role);

	prototype->callback = type->callback;
	if (!err && type->callback)
		err = mirror_callbacks_prepare();
	if (err)
		return err;

	mutex_lock(&mirror_slots_lock);
	err = take_slot(prototype, type, &role);
	mutex_unlock(&mirror_slots_lock);
	return err ?: attach(prototype, type);
}

struct perfmirror_prototype *perfmirror_register_v2(const struct perfmirror_type *type)
{
	struct perfmirror_prototype *prototype;
	int err = mirror_prototype_check(type);

	if (err)
		return ERR_PTR(err);
	prototype = kzalloc(sizeof(*prototype), GFP_KERNEL);
	if (!prototype)
		return ERR_PTR(-ENOMEM);

	err = set_up(prototype, type);
	if (err) {
		perfmirror_unregister(prototype);
		return ERR_PTR(err);
	}
	return prototype;
}
EXPORT_SYMBOL_GPL(perfmirror_register_v2);

/* How often the kernel could not run the probes of the slot's prototypes. */
u64 mirror_slot_missed_probes(struct mirror_prototype_slot *slot)
{
	const struct perfmirror_prototype *prototype = mirror_slot_prototype(slot);
	struct mirror_attachment *attachment = prototype ? prototype->attachment : NULL;

	return slot->missed_probes +
	       (attachment && attachment->missed ? attachment->missed(attachment) : 0);
}

static void leave_slot(struct perfmirror_prototype *prototype)
{
	struct mirror_prototype_slot *slot = prototype->slot;

	mutex_lock(&mirror_slots_lock);
	slot->missed_probes = mirror_slot_missed_probes(slot);
	RCU_INIT_POINTER(slot->prototype, NULL);
	slot->draining = true;
	mutex_unlock(&mirror_slots_lock);

	if (prototype->attachment)
		prototype->attachment->detach(prototype->attachment);
	if (slot->site)
		synchronize_rcu();
	irq_work_sync(&slot->log_work);

	mutex_lock(&mirror_slots_lock);
	slot->draining = false;
	mutex_unlock(&mirror_slots_lock);
}

void perfmirror_unregister(struct perfmirror_prototype *prototype)
{
	if (IS_ERR_OR_NULL(prototype))
		return;

	if (prototype->slot)
		leave_slot(prototype);
	kfree(prototype->description);
	kfree(prototype);
}
EXPORT_SYMBOL_GPL(perfmirror_unregister);

/* A copy, for kfree(), of the first description from @index on. Moves @index past it. */
struct perfmirror_proto_type *mirror_prototype_describe(u32 *index,
							struct perfmirror_proto_role *role)
{
	struct perfmirror_proto_type *description = ERR_PTR(-ENOENT);
	const struct perfmirror_prototype *prototype = NULL;

	mutex_lock(&mirror_slots_lock);
	for (; !prototype && *index < ARRAY_SIZE(mirror_slots); (*index)++) {
		const unsigned int number = array_index_nospec(*index, ARRAY_SIZE(mirror_slots));

		prototype = mirror_slot_prototype(&mirror_slots[number]);
	}
	if (prototype) {
		*role = prototype->slot->role;
		description = kmemdup(prototype->description, prototype->description_size,
				      GFP_KERNEL);
	}
	mutex_unlock(&mirror_slots_lock);
	return description ?: ERR_PTR(-ENOMEM);
}
