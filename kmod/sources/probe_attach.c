// SPDX-License-Identifier: GPL-2.0-only
/* Finds the probes' places in the kernel, and attaches those that some stream needs. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "core/refusal.h"
#include "core/stream.h"
#include "sources/function_lookup.h"
#include "sources/probe_attach.h"

/* Detaching waits for grace periods, so it is done later, and not if a new stream comes. */
#define DETACH_DELAY HZ

/* As in perf, a sample of sched_switch comes before the SWITCH records. */
#define AFTER_OTHER_PROBES (TRACEPOINT_DEFAULT_PRIO - 1)

struct tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

/*
 * ftrace visits every function of the kernel for each change to an ftrace_ops, at
 * a cost of millions of instructions. So the functions share one. The probe for
 * TEXT_POKE has its own, whose trampoline gives "perfmirror doctor" a KSYMBOL to test.
 */
static struct ftrace_ops shared_ops, text_poke_ops;

/* These have a bit for each probe. */
static unsigned long functions, tracepoints, attached;
static atomic_t users[MIRROR_NR_PROBES];

/* Guards @attached, both ftrace_ops, and each rise of @users. */
static DEFINE_MUTEX(probes_lock);

/* Of @ops' own probes, which are @members, exactly those in @wanted are attached afterwards. */
static int set_functions(struct ftrace_ops *ops, unsigned long members, unsigned long wanted)
{
	const unsigned long before = attached & members;
	unsigned long ips[MIRROR_NR_PROBES];
	unsigned int i, count = 0;
	int err = 0;

	wanted &= members;
	if (wanted == before)
		return 0;
	for_each_set_bit(i, &wanted, MIRROR_NR_PROBES)
		ips[count++] = mirror_probes[i].ip;

	/* An empty filter would match every function. */
	if (count)
		err = ftrace_set_filter_ips(ops, ips, count, 0, 1);
	else
		unregister_ftrace_function(ops);
	if (!err && !before)
		err = register_ftrace_function(ops);
	if (!err)
		attached ^= before ^ wanted;
	return err;
}

static int set_tracepoints(unsigned long wanted)
{
	const unsigned long changes = (wanted ^ attached) & tracepoints;
	unsigned int i;
	int err = 0;

	for_each_set_bit(i, &changes, MIRROR_NR_PROBES) {
		const struct mirror_probe_entry *probe = &mirror_probes[i];

		if (wanted & BIT(i))
			err = tracepoint_probe_register_prio(probe->tracepoint, probe->callback,
							     NULL, AFTER_OTHER_PROBES);
		else
			tracepoint_probe_unregister(probe->tracepoint, probe->callback, NULL);
		if (err)
			return err;
		attached ^= BIT(i);
	}
	return 0;
}

static int set_attached(unsigned long wanted)
{
	const unsigned long text_poke = functions & BIT(MIRROR_PROBE_TEXT_POKE);
	int err;

	lockdep_assert_held(&probes_lock);

	err = set_functions(&shared_ops, functions & ~text_poke, wanted);
	if (!err)
		err = set_functions(&text_poke_ops, text_poke, wanted);
	return err ?: set_tracepoints(wanted);
}

/* Narrowing the filter can fail, and the next close tries again. Detaching all cannot fail. */
static void detach_unused_probes(struct work_struct *work)
{
	unsigned long used = 0;
	unsigned int i;

	mutex_lock(&probes_lock);
	for (i = 0; i < MIRROR_NR_PROBES; i++) {
		if (atomic_read(&users[i]))
			used |= BIT(i);
	}
	set_attached(attached & used);
	mutex_unlock(&probes_lock);
}

static DECLARE_DELAYED_WORK(detach_work, detach_unused_probes);

void mirror_probes_put(unsigned long wanted)
{
	unsigned int i;

	for_each_set_bit(i, &wanted, MIRROR_NR_PROBES)
		atomic_dec(&users[i]);
	mod_delayed_work(system_long_wq, &detach_work, DETACH_DELAY);
}

static int get_probes(unsigned long wanted)
{
	unsigned int i;
	int err;

	if (!mirror_probes_exist(wanted))
		return -EOPNOTSUPP;
	if (mutex_lock_killable(&probes_lock))
		return -EINTR;
	for_each_set_bit(i, &wanted, MIRROR_NR_PROBES)
		atomic_inc(&users[i]);
	err = set_attached(attached | wanted);
	mutex_unlock(&probes_lock);
	if (!err)
		return 0;

	mirror_probes_put(wanted);
	if (err == -ENOMEM)
		return err;
	pr_err_ratelimited("cannot attach a probe (error %d): is kernel.ftrace_enabled 0?\n", err);
	return -EOPNOTSUPP;
}

/* Keeps the @wanted probes attached until the stream is destroyed. */
int mirror_probes_get_for_stream(struct mirror_stream *stream, unsigned long wanted)
{
	const int err = get_probes(wanted & ~stream->probes);

	if (!err)
		stream->probes |= wanted;
	return err;
}

int mirror_probes_get_or_refuse(struct mirror_stream *stream, unsigned long wanted,
				struct perfmirror_refusal *refusal)
{
	const int err = mirror_probes_get_for_stream(stream, wanted);

	if (err == -EOPNOTSUPP)
		return mirror_refuse(err, refusal, PERFMIRROR_NO_EVENT, "",
				     "cannot attach a probe: is kernel.ftrace_enabled 0?");
	return err;
}

bool mirror_probes_exist(unsigned long wanted)
{
	return !(wanted & ~(functions | tracepoints));
}

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct tracepoint_search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* Few tracepoints are exported, but all of the core kernel's can be listed. */
struct tracepoint *mirror_find_tracepoint(const char *name)
{
	struct tracepoint_search search = { .name = name };

	for_each_kernel_tracepoint(match_tracepoint, &search);
	return search.found;
}

/* Looking a function up by name is slow, so it is done once. */
static int __init find_probe(unsigned int i)
{
	struct mirror_probe_entry *probe = &mirror_probes[i];
	int err;

	if (!probe->name)
		return -ENOENT;
	if (probe->callback) {
		probe->tracepoint = mirror_find_tracepoint(probe->name);
		__assign_bit(i, &tracepoints, probe->tracepoint);
		return probe->tracepoint ? 0 : -ENOENT;
	}
	err = mirror_function_lookup(probe->name, false, &probe->ip);
	__assign_bit(i, &functions, !err);
	return err;
}

static void __init init_ops(struct ftrace_ops *ops)
{
	ops->func = mirror_on_function;
	/* A missed exit would leave its watch behind, so ftrace must not be switched off. */
	ops->flags = FTRACE_OPS_FL_PERMANENT | COMPAT_FTRACE_ARGUMENTS;
}

int __init mirror_probes_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < MIRROR_NR_PROBES; i++) {
		err = find_probe(i);
		if (err == -ENOMEM || (err && mirror_probes[i].required)) {
			pr_err("ftrace cannot probe %s() in this kernel: error %d\n",
			       mirror_probes[i].name, err);
			return err == -ENOMEM ? err : -ENODEV;
		}
		if (err == -ENOTUNIQ)
			pr_warn("several functions are named %s(), so none is probed\n",
				mirror_probes[i].name);
	}
	init_ops(&shared_ops);
	init_ops(&text_poke_ops);
	return 0;
}

void mirror_probes_exit(void)
{
	cancel_delayed_work_sync(&detach_work);
	detach_unused_probes(NULL);
	tracepoint_synchronize_unregister();
	ftrace_free_filter(&shared_ops);
	ftrace_free_filter(&text_poke_ops);
}
