// SPDX-License-Identifier: GPL-2.0-only
/* Gives each type of a patch its slot and its probe, and lists the types. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/nospec.h>
#include <linux/slab.h>

#include "proto/attachment.h"
#include "proto/check.h"
#include "proto/pack.h"
#include "proto/registry.h"
#include "proto/task_state.h"
#include "proto/user_return.h"
#include "record/callback.h"
#include "record/sample.h"

/* Guards the slots, and the subscriptions to them. */
DEFINE_MUTEX(mirror_slots_lock);
struct mirror_prototype_slot mirror_slots[PERFMIRROR_MAX_PROTOTYPES];
/* mirror_slots_lock guards it. */
static u32 last_type_id;

/* What follows the fields in a description. A slot keeps it. */
struct binding {
	struct perfmirror_proto_role role;
	struct perfmirror_proto_place place;
};

static struct binding binding_of(const struct perfmirror_type *type)
{
	struct binding binding = {
		.role = mirror_prototype_role(type),
		.place.position = type->before ?: type->offset,
	};

	if (mirror_type_when(type))
		binding.place.when = *mirror_type_when(type);
	return binding;
}

static int describe(struct perfmirror_prototype *prototype, const struct perfmirror_type *type,
		    const struct binding *binding)
{
	struct perfmirror_proto_type *description;
	const size_t size = struct_size(description, fields, type->nr_fields);
	unsigned int i;

	description = kzalloc(size + sizeof(*binding), GFP_KERNEL);
	if (!description)
		return -ENOMEM;

	description->nr_fields = type->nr_fields;
	strscpy(description->name, type->name, sizeof(description->name));
	for (i = 0; i < type->nr_fields; i++) {
		strscpy(description->fields[i].name, type->fields[i].name, PERFMIRROR_NAME_SIZE);
		description->fields[i].kind = type->fields[i].kind;
		description->fields[i].packed_size = type->fields[i].packed_size;
	}
	memcpy((void *)description + size, binding, sizeof(*binding));

	prototype->description = description;
	prototype->description_size = size;
	if (binding->role.kind != PERFMIRROR_PROTO_PLAIN)
		prototype->description_size += sizeof(binding->role);
	if (binding->place.when.kind)
		prototype->description_size += sizeof(binding->place);
	prototype->empty_size = mirror_pack(NULL, description, NULL);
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

static u16 position_of(const struct perfmirror_type *type)
{
	if (type->offset)
		return type->offset - sizeof(struct perf_event_header);
	return mirror_sample_position(type->before);
}

static struct mirror_prototype_slot *new_slot(const struct perfmirror_type *type,
					      const struct binding *binding)
{
	struct mirror_prototype_slot *slot;

	for (slot = mirror_slots; slot < mirror_slots + ARRAY_SIZE(mirror_slots); slot++) {
		if (!is_free(slot))
			continue;
		strscpy(slot->name, type->name, sizeof(slot->name));
		slot->nr = slot - mirror_slots;
		slot->role = binding->role;
		slot->place = binding->place;
		slot->position = position_of(type);
		slot->site = type->site;
		init_irq_work(&slot->log_work, log_mistake);
		return slot;
	}
	return NULL;
}

static int take_slot(struct perfmirror_prototype *prototype, const struct perfmirror_type *type,
		     const struct binding *binding)
{
	struct mirror_prototype_slot *slot = mirror_slot_named(type->name);

	if (!slot)
		slot = new_slot(type, binding);
	if (!slot) {
		pr_err("%s: there are %d types already\n", type->name, PERFMIRROR_MAX_PROTOTYPES);
		return -ENOSPC;
	}
	if (mirror_slot_prototype(slot) || slot->draining) {
		pr_err("%s: a type of this name is registered already\n", type->name);
		return -EEXIST;
	}
	if (slot->site != type->site || memcmp(&slot->role, &binding->role, sizeof(slot->role)) ||
	    memcmp(&slot->place, &binding->place, sizeof(slot->place))) {
		pr_err("%s: a recording has this type with another site, claim or raw number; end it first\n",
		       type->name);
		return -EBUSY;
	}

	slot->made_mistake = 0;
	prototype->slot = slot;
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
		attachment = mirror_attach_to_function(prototype, type, NULL);
	else if (type->site == PERFMIRROR_SITE_USER_RETURN)
		attachment = mirror_attach_to_user_return(prototype);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);

	mutex_lock(&mirror_slots_lock);
	prototype->attachment = attachment;
	mutex_unlock(&mirror_slots_lock);
	return 0;
}

static int set_up(struct perfmirror_prototype *prototype, const struct perfmirror_type *type)
{
	const struct binding binding = binding_of(type);
	int err = describe(prototype, type, &binding);

	prototype->callback = type->callback;
	if (!err && type->callback)
		err = mirror_callbacks_prepare();
	if (err)
		return err;

	mutex_lock(&mirror_slots_lock);
	err = take_slot(prototype, type, &binding);
	mutex_unlock(&mirror_slots_lock);
	return err ?: attach(prototype, type);
}

/* @type has passed the check. */
struct perfmirror_prototype *mirror_type_register(struct mirror_patch *patch,
						  const struct perfmirror_type *type)
{
	struct perfmirror_prototype *prototype = kzalloc(sizeof(*prototype), GFP_KERNEL);
	int err;

	if (!prototype)
		return ERR_PTR(-ENOMEM);
	prototype->patch = patch;
	prototype->owner = type->owner;
	err = set_up(prototype, type);
	if (err) {
		mirror_type_unregister(prototype);
		return ERR_PTR(err);
	}
	return prototype;
}

/* How often the kernel could not run the probes of the slot's prototypes. */
u64 mirror_slot_missed_probes(struct mirror_prototype_slot *slot)
{
	const struct perfmirror_prototype *prototype = mirror_slot_prototype(slot);
	struct mirror_attachment *attachment = prototype ? prototype->attachment : NULL;
	u64 missed = slot->missed_probes;

	if (attachment && attachment->missed)
		missed += attachment->missed(attachment);
	/* They are the whole patch's, so only one of its types has them. */
	if (prototype && prototype == prototype->patch->types[0])
		missed += mirror_task_states_failures(prototype->patch->task_states);
	return missed;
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

void mirror_type_unregister(struct perfmirror_prototype *prototype)
{
	if (prototype->slot)
		leave_slot(prototype);
	kfree(prototype->description);
	kfree(prototype);
}

/* A copy, for kfree(), of the first description from @list->index on. Fills in the rest of that. */
struct perfmirror_proto_type *mirror_prototype_describe(struct perfmirror_proto_list *list)
{
	u32 *index = &list->index;
	struct perfmirror_proto_type *description = ERR_PTR(-ENOENT);
	const struct perfmirror_prototype *prototype = NULL;

	mutex_lock(&mirror_slots_lock);
	for (; !prototype && *index < ARRAY_SIZE(mirror_slots); (*index)++) {
		const unsigned int number = array_index_nospec(*index, ARRAY_SIZE(mirror_slots));

		prototype = mirror_slot_prototype(&mirror_slots[number]);
	}
	if (prototype) {
		list->role = prototype->slot->role;
		list->place = prototype->slot->place;
		memcpy(list->prototype, prototype->patch->name, sizeof(list->prototype));
		description = kmemdup(prototype->description, prototype->description_size,
				      GFP_KERNEL);
	}
	mutex_unlock(&mirror_slots_lock);
	return description ?: ERR_PTR(-ENOMEM);
}
