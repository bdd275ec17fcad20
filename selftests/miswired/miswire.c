// SPDX-License-Identifier: GPL-2.0-only
/*
 * Silences one of the module's probes, as a compiler does that inlines or splits
 * the probed function. The linker sends the module's calls to the wrappers here.
 *
 * The parameter "wrong" names a function, whose probe is attached to one that
 * nothing calls, or "trace_" and a tracepoint, whose probe is left off. It can
 * be changed while the module is loaded, which is much faster than a reload.
 */
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "miswire.h"

#define MAX_PROBES  32
#define MAX_FILTERS 2
#define NAME_SIZE   64

struct wire {
	char name[NAME_SIZE];
	bool is_wrong;
	/* For a tracepoint, while the module has a probe on it. */
	struct tracepoint *tracepoint;
	void *callback;
	void *data;
	int priority;
};

/* The functions that the module has last asked for, for one of its ftrace_ops. */
struct filter {
	struct ftrace_ops *ops;
	unsigned long ips[MAX_PROBES];
	unsigned int count;
};

/* Guards @wires, @filters and @wrong. */
static DEFINE_MUTEX(wires_lock);
static struct wire wires[MAX_PROBES];
static struct filter filters[MAX_FILTERS];
static char wrong[NAME_SIZE];

static noinline void miswired_never_called(void)
{
	barrier();
}

static struct wire *find_wire(const char *prefix, const char *name)
{
	char full[NAME_SIZE];
	struct wire *wire;

	snprintf(full, sizeof(full), "%s%s", prefix, name);
	for (wire = wires; wire < wires + MAX_PROBES; wire++) {
		if (!wire->name[0])
			strscpy(wire->name, full, sizeof(wire->name));
		if (!strcmp(wire->name, full))
			return wire;
	}
	return NULL;
}

static int apply_filter(const struct filter *filter)
{
	unsigned long ips[MAX_PROBES];
	char name[NAME_SIZE];
	unsigned int i;

	for (i = 0; i < filter->count; i++) {
		snprintf(name, sizeof(name), "%ps", (void *)filter->ips[i]);
		ips[i] = sysfs_streq(name, wrong) ? (unsigned long)miswired_never_called :
						    filter->ips[i];
	}
	return __real_ftrace_set_filter_ips(filter->ops, ips, filter->count, 0, 1);
}

/* Makes a tracepoint's @wire right or wrong, as the parameter says. */
static int rewire(struct wire *wire)
{
	const bool is_wrong = sysfs_streq(wire->name, wrong);

	if (is_wrong == wire->is_wrong)
		return 0;
	wire->is_wrong = is_wrong;
	if (!wire->tracepoint)
		return 0;
	if (is_wrong)
		return __real_tracepoint_probe_unregister(wire->tracepoint, wire->callback,
							  wire->data);
	return __real_tracepoint_probe_register_prio(wire->tracepoint, wire->callback, wire->data,
						     wire->priority);
}

int __wrap_ftrace_set_filter(struct ftrace_ops *ops, unsigned char *name, int length, int reset)
{
	int err = __real_ftrace_set_filter(ops, name, length, reset);

	if (err)
		return err;
	mutex_lock(&wires_lock);
	err = find_wire("", name) ? 0 : -ENOSPC;
	mutex_unlock(&wires_lock);
	return err;
}

int __wrap_ftrace_set_filter_ips(struct ftrace_ops *ops, unsigned long *ips, unsigned int count,
				 int remove, int reset)
{
	struct filter *filter = filters;
	int err = -EINVAL;

	mutex_lock(&wires_lock);
	while (filter < filters + MAX_FILTERS && filter->ops && filter->ops != ops)
		filter++;
	if (filter < filters + MAX_FILTERS && count <= MAX_PROBES && !remove && reset) {
		filter->ops = ops;
		filter->count = count;
		memcpy(filter->ips, ips, count * sizeof(*ips));
		err = apply_filter(filter);
	}
	mutex_unlock(&wires_lock);
	return err;
}

int __wrap_tracepoint_probe_register_prio(struct tracepoint *tracepoint, void *callback, void *data,
					  int priority)
{
	struct wire *wire;
	int err = -ENOSPC;

	mutex_lock(&wires_lock);
	wire = find_wire("trace_", tracepoint->name);
	if (wire) {
		wire->is_wrong = sysfs_streq(wire->name, wrong);
		err = wire->is_wrong ? 0 :
				       __real_tracepoint_probe_register_prio(tracepoint, callback,
									     data, priority);
		wire->tracepoint = err ? NULL : tracepoint;
		wire->callback = callback;
		wire->data = data;
		wire->priority = priority;
	}
	mutex_unlock(&wires_lock);
	return err;
}

int __wrap_tracepoint_probe_unregister(struct tracepoint *tracepoint, void *callback, void *data)
{
	struct wire *wire;
	int err = 0;

	mutex_lock(&wires_lock);
	wire = find_wire("trace_", tracepoint->name);
	if (!wire || !wire->is_wrong)
		err = __real_tracepoint_probe_unregister(tracepoint, callback, data);
	if (wire)
		wire->tracepoint = NULL;
	mutex_unlock(&wires_lock);
	return err;
}

static int set_wrong(const char *value, const struct kernel_param *param)
{
	struct filter *filter;
	struct wire *wire;
	int err = 0;

	mutex_lock(&wires_lock);
	strscpy(wrong, value, sizeof(wrong));
	for (filter = filters; filter < filters + MAX_FILTERS && filter->ops && !err; filter++)
		err = apply_filter(filter);
	for (wire = wires; wire < wires + MAX_PROBES && wire->name[0] && !err; wire++)
		err = rewire(wire);
	mutex_unlock(&wires_lock);
	return err;
}

/* Lists the probes that the module has used, so that a test can tell if it misses one. */
static int get_probes(char *buffer, const struct kernel_param *param)
{
	const struct wire *wire;
	int size = 0;

	mutex_lock(&wires_lock);
	for (wire = wires; wire < wires + MAX_PROBES && wire->name[0]; wire++)
		size += scnprintf(buffer + size, PAGE_SIZE - size, "%s\n", wire->name);
	mutex_unlock(&wires_lock);
	return size;
}

static int refuse_value(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

static const struct kernel_param_ops wrong_ops = { .set = set_wrong };
static const struct kernel_param_ops probes_ops = { .set = refuse_value, .get = get_probes };

module_param_cb(wrong, &wrong_ops, NULL, 0200);
MODULE_PARM_DESC(wrong, "The probe to silence");
module_param_cb(probes, &probes_ops, NULL, 0444);
MODULE_PARM_DESC(probes, "The probes that were seen");
