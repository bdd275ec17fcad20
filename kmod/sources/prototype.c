// SPDX-License-Identifier: GPL-2.0-only
/* Registers prototypes, and keeps track of the streams that subscribe to them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ctype.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "sources/probes.h"
#include "sources/prototype.h"

/* Guards @slots and @last_type_id. Emitters read a slot's subscribers without it. */
static DEFINE_MUTEX(slots_lock);
static struct mirror_prototype_slot slots[PERFMIRROR_MAX_PROTOTYPES];
static u32 last_type_id;

static bool is_valid_name(const char *name)
{
	size_t i;

	if (!name || isdigit(name[0]))
		return false;
	for (i = 0; name[i]; i++) {
		if (!isascii(name[i]) || !(isalnum(name[i]) || name[i] == '_'))
			return false;
	}
	return i && i < PERFMIRROR_NAME_SIZE;
}

static const char *field_error(const struct perfmirror_type *type, unsigned int nr)
{
	const struct perfmirror_field *field = &type->fields[nr];

	if (!is_valid_name(field->name))
		return "has a bad name";
	if (field->kind < PERFMIRROR_FIELD_UNSIGNED || field->kind > PERFMIRROR_FIELD_STRINGS)
		return "is of an unknown kind";
	while (nr--) {
		if (!strcmp(type->fields[nr].name, field->name))
			return "has the name of an earlier one";
	}
	return NULL;
}

static int check_type(const struct perfmirror_type *type)
{
	const char *error;
	unsigned int i;

	if (!type || !is_valid_name(type->name)) {
		pr_err("a type's name must be an identifier of 1 to %d characters\n",
		       PERFMIRROR_NAME_SIZE - 1);
		return -EINVAL;
	}
	if (type->nr_fields > PERFMIRROR_MAX_FIELDS || (type->nr_fields && !type->fields)) {
		pr_err("%s: needs a table of at most %d fields\n", type->name,
		       PERFMIRROR_MAX_FIELDS);
		return -EINVAL;
	}
	if (!type->tracepoint != !type->probe) {
		pr_err("%s: a tracepoint and a probe go together\n", type->name);
		return -EINVAL;
	}
	for (i = 0; i < type->nr_fields; i++) {
		error = field_error(type, i);
		if (error) {
			pr_err("%s: fields[%u] %s\n", type->name, i, error);
			return -EINVAL;
		}
	}
	return 0;
}

static struct perfmirror_proto_type *describe(const struct perfmirror_type *type)
{
	struct perfmirror_proto_type *description;
	unsigned int i;

	description = kzalloc(struct_size(description, fields, type->nr_fields), GFP_KERNEL);
	if (!description)
		return NULL;

	description->nr_fields = type->nr_fields;
	strscpy(description->name, type->name, sizeof(description->name));
	for (i = 0; i < type->nr_fields; i++) {
		strscpy(description->fields[i].name, type->fields[i].name, PERFMIRROR_NAME_SIZE);
		description->fields[i].kind = type->fields[i].kind;
	}
	return description;
}

/* The slot that has @name, or else a free one, or else NULL. */
static struct mirror_prototype_slot *find_slot(const char *name)
{
	struct mirror_prototype_slot *slot, *free = NULL;

	lockdep_assert_held(&slots_lock);

	for (slot = slots; slot < slots + ARRAY_SIZE(slots); slot++) {
		if (!slot->prototype && !slot->subscribers)
			free = free ?: slot;
		else if (!strcmp(slot->name, name))
			return slot;
	}
	return free;
}

static int take_slot(struct perfmirror_prototype *prototype)
{
	const char *name = prototype->description->name;
	struct mirror_prototype_slot *slot;
	int err = 0;

	mutex_lock(&slots_lock);
	slot = find_slot(name);
	if (!slot) {
		pr_err("%s: there are %d types already\n", name, PERFMIRROR_MAX_PROTOTYPES);
		err = -ENOSPC;
	} else if (slot->prototype) {
		pr_err("%s: a type of this name is registered already\n", name);
		err = -EEXIST;
	} else {
		strscpy(slot->name, name, sizeof(slot->name));
		slot->prototype = prototype;
		prototype->slot = slot;
		prototype->slot_nr = slot - slots;
		prototype->description->type_id = ++last_type_id;
	}
	mutex_unlock(&slots_lock);
	return err;
}

static int attach_probe(struct perfmirror_prototype *prototype, const struct perfmirror_type *type)
{
	struct tracepoint *tracepoint = mirror_find_tracepoint(type->tracepoint);
	int err;

	if (!tracepoint) {
		pr_err("%s: the kernel has no tracepoint named %s\n", type->name, type->tracepoint);
		return -ENOENT;
	}
	err = tracepoint_probe_register(tracepoint, type->probe, prototype);
	if (!err) {
		prototype->tracepoint = tracepoint;
		prototype->probe = type->probe;
	}
	return err;
}

struct perfmirror_prototype *perfmirror_register(const struct perfmirror_type *type)
{
	struct perfmirror_prototype *prototype;
	int err = check_type(type);

	if (err)
		return ERR_PTR(err);
	prototype = kzalloc(sizeof(*prototype), GFP_KERNEL);
	if (!prototype)
		return ERR_PTR(-ENOMEM);

	prototype->description = describe(type);
	err = prototype->description ? take_slot(prototype) : -ENOMEM;
	if (!err && type->tracepoint)
		err = attach_probe(prototype, type);
	if (err) {
		perfmirror_unregister(prototype);
		return ERR_PTR(err);
	}
	return prototype;
}
EXPORT_SYMBOL_GPL(perfmirror_register);

void perfmirror_unregister(struct perfmirror_prototype *prototype)
{
	if (IS_ERR_OR_NULL(prototype))
		return;

	if (prototype->tracepoint) {
		tracepoint_probe_unregister(prototype->tracepoint, prototype->probe, prototype);
		tracepoint_synchronize_unregister();
	}
	if (prototype->slot) {
		mutex_lock(&slots_lock);
		prototype->slot->prototype = NULL;
		mutex_unlock(&slots_lock);
	}
	kfree(prototype->description);
	kfree(prototype);
}
EXPORT_SYMBOL_GPL(perfmirror_unregister);

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name)
{
	struct mirror_prototype_slot *slot;
	int err = 0;

	mutex_lock(&slots_lock);
	slot = find_slot(name);
	if (!slot || !slot->prototype)
		err = -ENOENT;
	else if (!test_and_set_bit(slot - slots, stream->prototypes))
		WRITE_ONCE(slot->subscribers, slot->subscribers + 1);
	mutex_unlock(&slots_lock);
	return err;
}

void mirror_prototypes_unsubscribe(struct mirror_stream *stream)
{
	unsigned int nr;

	mutex_lock(&slots_lock);
	for_each_set_bit(nr, stream->prototypes, PERFMIRROR_MAX_PROTOTYPES)
		WRITE_ONCE(slots[nr].subscribers, slots[nr].subscribers - 1);
	mutex_unlock(&slots_lock);
}

/* A copy, for kfree(), of the first description from @index on. Moves @index past it. */
struct perfmirror_proto_type *mirror_prototype_describe(u32 *index)
{
	struct perfmirror_proto_type *description = ERR_PTR(-ENOENT);

	mutex_lock(&slots_lock);
	while (*index < ARRAY_SIZE(slots) && !slots[*index].prototype)
		(*index)++;
	if (*index < ARRAY_SIZE(slots)) {
		description =
			slots[array_index_nospec(*index, ARRAY_SIZE(slots))].prototype->description;
		(*index)++;
		description = kmemdup(description, mirror_description_size(description),
				      GFP_KERNEL);
	}
	mutex_unlock(&slots_lock);
	return description ?: ERR_PTR(-ENOMEM);
}
