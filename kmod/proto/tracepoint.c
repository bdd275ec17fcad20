// SPDX-License-Identifier: GPL-2.0-only
/* Attaches a prototype to a tracepoint of the kernel or of a module. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "proto/attachment.h"
#include "sources/probe_attach.h"

struct tracepoint_attachment {
	struct mirror_attachment base;
	struct tracepoint *tracepoint;
	void *probe;
	/* The module that has the tracepoint, and to which we hold a reference; or NULL. */
	struct module *owner;
};

struct search {
	struct notifier_block notifier;
	const char *name;
	struct tracepoint_attachment *attachment;
};

/* Is called for each module that has tracepoints, under the lock that keeps it listed. */
static int search_module(struct notifier_block *notifier, unsigned long action, void *data)
{
	const struct search *search = container_of(notifier, typeof(*search), notifier);
	struct tracepoint_attachment *attachment = search->attachment;
	struct module *module = ((struct tp_module *)data)->mod;
	struct tracepoint *tracepoint;
	unsigned int i;

	if (action != MODULE_STATE_COMING || attachment->tracepoint)
		return NOTIFY_DONE;
	for (i = 0; i < module->num_tracepoints; i++) {
		tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);
		if (strcmp(tracepoint->name, search->name))
			continue;
		/* A reference to the prototype's own module would keep that loaded for ever. */
		if (within_module((unsigned long)attachment->probe, module)) {
			attachment->tracepoint = tracepoint;
		} else if (module->state == MODULE_STATE_LIVE && try_module_get(module)) {
			/* A module whose init fails is freed, whatever its references. */
			attachment->tracepoint = tracepoint;
			attachment->owner = module;
		}
	}
	return NOTIFY_DONE;
}

static void find_tracepoint(struct tracepoint_attachment *attachment, const char *name)
{
	struct search search = { { .notifier_call = search_module }, name, attachment };

	attachment->tracepoint = mirror_find_tracepoint(name);
	/* A new notifier is told of the modules that are loaded already. */
	if (!attachment->tracepoint && !register_tracepoint_module_notifier(&search.notifier))
		unregister_tracepoint_module_notifier(&search.notifier);
}

static void detach(struct mirror_attachment *base)
{
	struct tracepoint_attachment *attachment = container_of(base, typeof(*attachment), base);

	tracepoint_probe_unregister(attachment->tracepoint, attachment->probe, base->prototype);
	tracepoint_synchronize_unregister();
	module_put(attachment->owner);
	kfree(attachment);
}

struct mirror_attachment *mirror_attach_to_tracepoint(struct perfmirror_prototype *prototype,
						      const struct perfmirror_type *type)
{
	struct tracepoint_attachment *attachment = kzalloc(sizeof(*attachment), GFP_KERNEL);
	int err = -ENOENT;

	if (!attachment)
		return ERR_PTR(-ENOMEM);
	attachment->base = (struct mirror_attachment){ .prototype = prototype, .detach = detach };
	attachment->probe = type->probe;

	find_tracepoint(attachment, type->tracepoint);
	if (attachment->tracepoint)
		err = tracepoint_probe_register(attachment->tracepoint, type->probe, prototype);
	else
		pr_err("%s: the kernel and its loaded modules have no tracepoint named %s\n",
		       type->name, type->tracepoint);
	if (!err)
		return &attachment->base;

	module_put(attachment->owner);
	kfree(attachment);
	return ERR_PTR(err);
}
