// SPDX-License-Identifier: GPL-2.0-only
/* Attaches a prototype to the entry or the return of a function, with a kprobe. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "proto/attachment.h"
#include "sources/function_lookup.h"

#ifdef CONFIG_KRETPROBES

/* How many watched tasks can be in a function at once. The returns of more are missed. */
#define MAX_PENDING_RETURNS 4096

/* What the callback gets. */
struct call {
	unsigned long result;
	unsigned long arguments[PERFMIRROR_MAX_ARGUMENTS];
};

struct function_attachment {
	struct mirror_attachment base;
	char name[KSYM_NAME_LEN];
	/* As "%ps" prints the function: with its module, if it has one. */
	char symbol[KSYM_SYMBOL_LEN];
	bool on_return;
	mirror_entry_handler *instead;
	/* Guards the two below, against the notifier. */
	struct mutex lock;
	bool registered;
	/* For an entry, only its kprobe is used. */
	struct kretprobe probe;
	/* What its earlier registrations have missed. */
	u64 missed_before;
	struct notifier_block module_notifier;
};

static bool take_arguments(struct call *call, const struct perfmirror_prototype *prototype,
			   struct pt_regs *regs)
{
	unsigned int i;

	if (!prototype || !perfmirror_watched(prototype))
		return false;
	call->result = 0;
	for (i = 0; i < PERFMIRROR_MAX_ARGUMENTS; i++)
		call->arguments[i] = regs_get_kernel_argument(regs, i);
	return true;
}

static int on_entry(struct kprobe *probe, struct pt_regs *regs)
{
	const struct function_attachment *attachment = container_of(probe, typeof(*attachment),
								    probe.kp);
	struct call call;

	if (attachment->instead)
		attachment->instead(attachment->base.prototype);
	else if (take_arguments(&call, attachment->base.prototype, regs))
		perfmirror_call(attachment->base.prototype, &call);
	return 0;
}

/* NULL while the probe is being removed. */
static const struct perfmirror_prototype *prototype_of(struct kretprobe_instance *instance)
{
	const struct kretprobe *probe = get_kretprobe(instance);

	return probe ? container_of(probe, struct function_attachment, probe)->base.prototype :
		       NULL;
}

/* Returns 0 to have the return probed. */
static int save_arguments(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return !take_arguments((void *)instance->data, prototype_of(instance), regs);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct perfmirror_prototype *prototype = prototype_of(instance);
	struct call *call = (void *)instance->data;

	call->result = regs_return_value(regs);
	if (prototype)
		perfmirror_call(prototype, call);
	return 0;
}

/* The kernel counts these for all tasks, watched or not. */
static u64 missed_lately(const struct function_attachment *attachment)
{
	if (!attachment->registered)
		return 0;
	return (unsigned int)READ_ONCE(attachment->probe.nmissed) +
	       READ_ONCE(attachment->probe.kp.nmissed);
}

static void unregister_probe(struct function_attachment *attachment)
{
	if (!attachment->registered)
		return;
	if (attachment->on_return)
		unregister_kretprobe(&attachment->probe);
	else
		unregister_kprobe(&attachment->probe.kp);
	attachment->missed_before += missed_lately(attachment);
	attachment->registered = false;
}

/* Another function of the same name would have other arguments. @module may be NULL for any. */
static int register_probe(struct function_attachment *attachment, const struct module *module)
{
	struct kretprobe *probe = &attachment->probe;
	unsigned long ip;
	int err = mirror_function_lookup(attachment->name, true, &ip);

	*probe = (struct kretprobe){
		.kp.symbol_name = attachment->name,
		.kp.flags = KPROBE_FLAG_DISABLED,
		.kp.pre_handler = attachment->on_return ? NULL : on_entry,
		.entry_handler = save_arguments,
		.handler = on_return,
		.data_size = sizeof(struct call),
		.maxactive = MAX_PENDING_RETURNS,
	};
	if (!err && module && !within_module(ip, module))
		err = -ENOENT;
	if (!err)
		err = attachment->on_return ? register_kretprobe(probe) :
					      register_kprobe(&probe->kp);
	attachment->registered = !err;
	if (err)
		return err;

	/* A kprobe takes the first symbol of its name, which may not be the one found above. */
	err = ip - (unsigned long)probe->kp.addr < MIRROR_ENTRY_SIZE ? enable_kprobe(&probe->kp) :
								       -ENOTUNIQ;
	if (err)
		unregister_probe(attachment);
	else
		snprintf(attachment->symbol, sizeof(attachment->symbol), "%ps", probe->kp.addr);
	return err;
}

static bool is_in_module(const char *symbol, const struct module *module)
{
	char suffix[sizeof(module->name) + sizeof(" []")];

	snprintf(suffix, sizeof(suffix), " [%s]", module->name);
	return strstr(symbol, suffix);
}

/* The kernel kills a kprobe when its function's module goes, and that module can come back. */
static int revive_probe(struct notifier_block *notifier, unsigned long action, void *data)
{
	struct function_attachment *attachment = container_of(notifier, typeof(*attachment),
							      module_notifier);
	const struct module *module = data;
	int err = 0;

	mutex_lock(&attachment->lock);
	if (action == MODULE_STATE_COMING && is_in_module(attachment->symbol, module) &&
	    (!attachment->registered || kprobe_gone(&attachment->probe.kp))) {
		unregister_probe(attachment);
		err = register_probe(attachment, module);
	}
	mutex_unlock(&attachment->lock);
	if (err)
		pr_err("cannot probe %s() in %s again: error %d\n", attachment->name, module->name,
		       err);
	return NOTIFY_DONE;
}

static u64 missed(struct mirror_attachment *base)
{
	struct function_attachment *attachment = container_of(base, typeof(*attachment), base);
	u64 count;

	mutex_lock(&attachment->lock);
	count = attachment->missed_before + missed_lately(attachment);
	mutex_unlock(&attachment->lock);
	return count;
}

static void detach(struct mirror_attachment *base)
{
	struct function_attachment *attachment = container_of(base, typeof(*attachment), base);

	unregister_module_notifier(&attachment->module_notifier);
	unregister_probe(attachment);
	kfree(attachment);
}

static void explain(const struct perfmirror_type *type, int err)
{
	if (err == -ENOENT)
		pr_err("%s: there is no function %s() to probe; if it is not in tracefs's available_filter_functions, it may be inlined\n",
		       type->name, type->function);
	else if (err == -ENOTUNIQ)
		pr_err("%s: the kernel has several functions named %s(); probe a caller or a callee\n",
		       type->name, type->function);
	else
		pr_err("%s: cannot probe %s(): error %d\n", type->name, type->function, err);
}

struct mirror_attachment *mirror_attach_to_function(struct perfmirror_prototype *prototype,
						    const struct perfmirror_type *type,
						    mirror_entry_handler *instead)
{
	struct function_attachment *attachment = kzalloc(sizeof(*attachment), GFP_KERNEL);
	int err;

	if (!attachment)
		return ERR_PTR(-ENOMEM);
	attachment->base = (struct mirror_attachment){ prototype, detach, missed };
	strscpy(attachment->name, type->function, sizeof(attachment->name));
	attachment->on_return = type->on_return;
	attachment->instead = instead;
	mutex_init(&attachment->lock);
	attachment->module_notifier.notifier_call = revive_probe;

	err = register_probe(attachment, NULL);
	if (!err)
		err = register_module_notifier(&attachment->module_notifier);
	if (!err)
		return &attachment->base;

	explain(type, err);
	detach(&attachment->base);
	return ERR_PTR(err);
}

#else

struct mirror_attachment *mirror_attach_to_function(struct perfmirror_prototype *prototype,
						    const struct perfmirror_type *type,
						    mirror_entry_handler *instead)
{
	pr_err("%s: a probe on a function needs CONFIG_KPROBES\n", type->name);
	return ERR_PTR(-EOPNOTSUPP);
}

#endif /* CONFIG_KRETPROBES */
