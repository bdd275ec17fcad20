// SPDX-License-Identifier: GPL-2.0-only
/* Registers patches, and keeps their claims apart. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "proto/check.h"
#include "proto/kernel_abi.h"
#include "proto/patch.h"
#include "proto/task_state.h"

LIST_HEAD(mirror_patches);

/* A patch goes by its own name, and by those of its types. */
const struct mirror_patch *mirror_patch_named(const char *name)
{
	struct mirror_prototype_slot *slot = mirror_slot_named(name);
	const struct perfmirror_prototype *prototype = slot ? mirror_slot_prototype(slot) : NULL;
	const struct mirror_patch *patch;

	mirror_for_each_patch(patch) {
		if (patch->complete && !strcmp(patch->name, name))
			return patch;
	}
	return prototype && prototype->patch->complete ? prototype->patch : NULL;
}

static int refuse_claim(const struct mirror_patch *patch, const struct perfmirror_claim *claim,
			const char *owner, const char *rival)
{
	static const char *const places[] = {
		[PERFMIRROR_CLAIM_FLAG] = "attr flag",
		[PERFMIRROR_CLAIM_SAMPLE] = "sample_type bit",
		[PERFMIRROR_CLAIM_FORMAT] = "read_format bit",
		[PERFMIRROR_CLAIM_FIELD] = "attr offset",
		[PERFMIRROR_CLAIM_IOCTL] = "ioctl number",
	};

	pr_err("%s: its claim %s, of %s %u, collides with %s of %s\n", patch->name, claim->name,
	       places[claim->kind],
	       claim->kind == PERFMIRROR_CLAIM_IOCTL ? _IOC_NR(claim->number) : claim->number,
	       rival, owner);
	return -EADDRINUSE;
}

/* The tool sets a claim by its name, so that must be its own too. */
static int check_against(const struct mirror_patch *patch, const struct perfmirror_claim *claim,
			 const struct mirror_patch *other)
{
	const struct perfmirror_claim *rival;

	if (patch->shares_claim && other->shares_claim)
		return 0;
	mirror_for_each_claim(rival, other) {
		if (rival != claim &&
		    (mirror_claims_overlap(rival, claim) || !strcmp(rival->name, claim->name)))
			return refuse_claim(patch, claim, other->name, rival->name);
	}
	return 0;
}

/* Needs mirror_slots_lock. @patch is on the list. */
static int check_rivals(const struct mirror_patch *patch)
{
	const struct perfmirror_claim *claim;
	const struct mirror_patch *other;
	const char *of_kernel;
	int err = 0;

	mirror_for_each_patch(other) {
		if (other != patch && !strcmp(other->name, patch->name)) {
			pr_err("%s: a type of this name is registered already\n", patch->name);
			return -EEXIST;
		}
	}
	mirror_for_each_claim(claim, patch) {
		of_kernel = patch->shares_claim ? NULL : mirror_kernel_abi_collision(claim);
		if (of_kernel)
			return refuse_claim(patch, claim, "this kernel", of_kernel);
		mirror_for_each_patch(other) {
			if (!err)
				err = check_against(patch, claim, other);
		}
	}
	return err;
}

static int add_claim(struct mirror_patch *patch, const struct perfmirror_claim *new)
{
	const struct perfmirror_claim *claim;

	mirror_for_each_claim(claim, patch) {
		if (!memcmp(claim, new, sizeof(*new)))
			return 0;
	}
	if (patch->nr_claims == PERFMIRROR_MAX_PATCH_CLAIMS) {
		pr_err("%s: a patch can have only %d claims\n", patch->name,
		       PERFMIRROR_MAX_PATCH_CLAIMS);
		return -EINVAL;
	}
	patch->claims[patch->nr_claims++] = *new;
	return 0;
}

/* A program that sets a raw type's attr_bit gets its records, as it would from the patch. */
static int add_attr_bit(struct mirror_patch *patch, const struct perfmirror_type *type)
{
	struct perfmirror_claim claim = {
		.kind = PERFMIRROR_CLAIM_FLAG,
		.number = type->raw->attr_bit,
		.flags = type->raw->number == PERF_RECORD_SAMPLE ? PERFMIRROR_CLAIM_F_SAMPLING :
								   PERFMIRROR_CLAIM_F_TRACKING,
	};

	strscpy(claim.name, type->name, sizeof(claim.name));
	return add_claim(patch, &claim);
}

static int gather_claims(struct mirror_patch *patch, const struct perfmirror_patch *declared)
{
	const struct perfmirror_claim *const *claim;
	const struct perfmirror_type *const *type;
	int err = 0;

	for (claim = declared->claims; claim && *claim && !err; claim++)
		err = add_claim(patch, *claim);
	for (type = declared->types; *type && !err; type++) {
		if (mirror_type_when(*type))
			err = add_claim(patch, mirror_type_when(*type));
		else if ((*type)->raw && (*type)->raw->attr_bit >= MIRROR_NR_OLD_ATTR_FLAGS)
			err = add_attr_bit(patch, *type);
		patch->defers |= (*type)->site == PERFMIRROR_SITE_USER_RETURN;
	}
	return err;
}

static int set_up(struct mirror_patch *patch, const struct perfmirror_patch *declared)
{
	const struct perfmirror_type *const *type;
	struct perfmirror_prototype *prototype;
	int err = gather_claims(patch, declared);

	if (err)
		return err;
	if (patch->defers || declared->task_state_size) {
		err = mirror_task_states_create(declared->task_state_size, &patch->task_states);
		if (err)
			return err;
	}

	mutex_lock(&mirror_slots_lock);
	list_add_tail(&patch->node, &mirror_patches);
	err = check_rivals(patch);
	mutex_unlock(&mirror_slots_lock);
	if (err)
		return err;

	for (type = declared->types; *type; type++) {
		prototype = mirror_type_register(patch, *type);
		if (IS_ERR(prototype))
			return PTR_ERR(prototype);
		mutex_lock(&mirror_slots_lock);
		patch->types[patch->nr_types++] = prototype;
		patch->needs_watch |= mirror_slot_has_own_moment(prototype->slot);
		WRITE_ONCE(patch->slots, patch->slots | BIT(prototype->slot->nr));
		mutex_unlock(&mirror_slots_lock);
	}
	return 0;
}

static void set_complete(struct mirror_patch *patch, bool complete)
{
	mutex_lock(&mirror_slots_lock);
	patch->complete = complete;
	mutex_unlock(&mirror_slots_lock);
}

static void remove_patch(struct mirror_patch *patch)
{
	set_complete(patch, false);
	while (patch->nr_types)
		mirror_type_unregister(patch->types[--patch->nr_types]);
	mirror_task_states_destroy(patch->task_states);

	mutex_lock(&mirror_slots_lock);
	list_del(&patch->node);
	mutex_unlock(&mirror_slots_lock);
	kfree(patch);
}

static struct perfmirror_prototype *add_patch(const struct perfmirror_patch *declared, bool alone)
{
	struct mirror_patch *patch;
	int err = mirror_patch_check(declared);

	if (err)
		return ERR_PTR(err);
	patch = kzalloc(sizeof(*patch), GFP_KERNEL);
	if (!patch)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&patch->node);
	strscpy(patch->name, declared->name, sizeof(patch->name));
	patch->shares_claim = alone && !mirror_type_when(declared->types[0]);

	err = set_up(patch, declared);
	if (err) {
		remove_patch(patch);
		return ERR_PTR(err);
	}
	set_complete(patch, true);
	return patch->types[0];
}

struct perfmirror_prototype *perfmirror_register_patch(const struct perfmirror_patch *patch)
{
	return add_patch(patch, false);
}
EXPORT_SYMBOL_GPL(perfmirror_register_patch);

struct perfmirror_prototype *perfmirror_register_v3(const struct perfmirror_type *type)
{
	const struct perfmirror_type *const types[] = { type, NULL };
	const struct perfmirror_patch patch = { .name = type ? type->name : NULL, .types = types };

	return add_patch(&patch, true);
}
EXPORT_SYMBOL_GPL(perfmirror_register_v3);

void perfmirror_unregister(struct perfmirror_prototype *prototype)
{
	if (!IS_ERR_OR_NULL(prototype))
		remove_patch(prototype->patch);
}
EXPORT_SYMBOL_GPL(perfmirror_unregister);
