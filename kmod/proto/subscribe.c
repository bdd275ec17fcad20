// SPDX-License-Identifier: GPL-2.0-only
/* Turns prototypes on in a stream, and tells how they have fared there. */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/switch_demand.h"
#include "proto/registry.h"
#include "proto/subscribe.h"
#include "proto/write.h"
#include "sources/probe_attach.h"
#include "sources/sideband.h"

/* What a type needs beyond the probes of the records that the stream asks for anyway. */
static unsigned long probes_for(const struct mirror_prototype_slot *slot)
{
	if (slot->site == PERFMIRROR_SITE_SCHED_IN)
		return BIT(MIRROR_PROBE_SWITCH);
	/* With LTO its function may be inlined, and the watches would then never end. */
	if (!slot->site && !IS_ENABLED(CONFIG_LTO) &&
	    mirror_probes_exist(BIT(MIRROR_PROBE_LATE_EXIT)))
		return BIT(MIRROR_PROBE_LATE_EXIT);
	return 0;
}

/* Whether the stream writes records of this number itself, and @role does not replace them. */
static bool clashes(const struct mirror_stream *stream, const struct perfmirror_proto_role *role)
{
	const struct perf_event_attr *attr = &stream->settings.attr;
	const u64 own = (attr->namespaces ? BIT_ULL(PERF_RECORD_NAMESPACES) : 0) |
			(attr->cgroup ? BIT_ULL(PERF_RECORD_CGROUP) : 0) |
			(attr->ksymbol ? BIT_ULL(PERF_RECORD_KSYMBOL) : 0) |
			(attr->bpf_event ? BIT_ULL(PERF_RECORD_BPF_EVENT) : 0) |
			(attr->text_poke ? BIT_ULL(PERF_RECORD_TEXT_POKE) : 0);

	return role->kind == PERFMIRROR_PROTO_RAW && own & BIT_ULL(role->record_type) &&
	       !(role->flags & PERFMIRROR_ROLE_REPLACES);
}

static struct mirror_subscription *new_subscription(struct mirror_stream *stream,
						    struct mirror_prototype_slot *slot)
{
	struct mirror_subscription *subscription = kzalloc(sizeof(*subscription),
							   GFP_KERNEL_ACCOUNT);

	if (!subscription)
		return NULL;
	subscription->cpus = alloc_percpu_gfp(struct mirror_subscription_cpu, GFP_KERNEL_ACCOUNT);
	if (!subscription->cpus) {
		kfree(subscription);
		return NULL;
	}
	subscription->stream = stream;
	subscription->slot = slot;
	subscription->missed_probes_before = mirror_slot_missed_probes(slot);
	return subscription;
}

static int add_subscription(struct mirror_stream *stream, struct mirror_prototype_slot *slot)
{
	const u64 number = slot->role.kind == PERFMIRROR_PROTO_RAW ?
				   BIT_ULL(slot->role.record_type) :
				   0;
	struct mirror_subscriptions *all = stream->subscriptions;
	struct mirror_subscription *subscription, **at_site;
	int err;

	all = all ?: kzalloc(sizeof(*all), GFP_KERNEL_ACCOUNT);
	if (!all)
		return -ENOMEM;
	WRITE_ONCE(stream->fast_path, false);
	/* Pairs with mirror_subscribed(). */
	smp_store_release(&stream->subscriptions, all);

	at_site = all->by_site[slot->site];
	if (at_site[PERFMIRROR_MAX_SITE_TYPES - 1])
		return -ENOSPC;
	if (all->raw_numbers & number || clashes(stream, &slot->role))
		return -EBUSY;
	err = mirror_probes_get_for_stream(stream, probes_for(slot));
	if (err)
		return err;
	subscription = new_subscription(stream, slot);
	if (!subscription)
		return -ENOMEM;

	if (slot->site == PERFMIRROR_SITE_SCHED_IN)
		mirror_switch_demand_all(stream);
	WRITE_ONCE(slot->subscribers, slot->subscribers + 1);
	/* Pairs with mirror_subscribed(). */
	smp_store_release(&all->by_slot[slot - mirror_slots], subscription);
	if (slot->site) {
		while (*at_site)
			at_site++;
		/* Pairs with mirror_subscribed(). */
		smp_store_release(at_site, subscription);
	}
	all->raw_numbers |= number;
	if (slot->role.flags & PERFMIRROR_ROLE_REPLACES)
		WRITE_ONCE(all->replaced_numbers, all->replaced_numbers | number);
	if (stream->probes & BIT(MIRROR_PROBE_LATE_EXIT))
		WRITE_ONCE(all->keeps_exited, true);
	return 0;
}

static void describe_now(struct mirror_stream *stream, const struct perfmirror_prototype *prototype)
{
	struct mirror_writer writer;

	preempt_disable();
	/* The reader waits for an open writer, so the stream cannot end after the check. */
	mirror_writer_open_taskless(&writer, stream);
	if (!mirror_stream_stopping(stream) && !mirror_stream_ended(stream))
		mirror_describe_once(&writer, mirror_subscription_of(stream, prototype->slot_nr),
				     prototype);
	mirror_writer_close(&writer);
	preempt_enable();
}

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name, bool describe)
{
	const struct perfmirror_prototype *prototype;
	struct mirror_prototype_slot *slot;
	int err = 0;

	lockdep_assert_held(&stream->control_lock);

	if (mutex_lock_killable(&mirror_slots_lock))
		return -EINTR;
	slot = mirror_slot_named(name);
	prototype = slot ? mirror_slot_prototype(slot) : NULL;
	if (!prototype)
		err = -ENOENT;
	else if (!mirror_subscription_of(stream, prototype->slot_nr))
		err = add_subscription(stream, slot);
	if (!err && describe)
		describe_now(stream, prototype);
	if (!err && slot->site == PERFMIRROR_SITE_SCHED_IN)
		mirror_sync_running_tasks(stream);
	mutex_unlock(&mirror_slots_lock);
	return err;
}

/* No producer can reach @stream any more. */
void mirror_prototypes_unsubscribe(struct mirror_stream *stream)
{
	struct mirror_subscription *subscription;
	unsigned int nr;

	if (!stream->subscriptions)
		return;
	mutex_lock(&mirror_slots_lock);
	for (nr = 0; nr < PERFMIRROR_MAX_PROTOTYPES; nr++) {
		subscription = mirror_subscription_of(stream, nr);
		if (!subscription)
			continue;
		WRITE_ONCE(mirror_slots[nr].subscribers, mirror_slots[nr].subscribers - 1);
		free_percpu(subscription->cpus);
		kfree(subscription);
	}
	mutex_unlock(&mirror_slots_lock);
	kfree(stream->subscriptions);
}

/* For an event that has got another ring, in which no type is described yet. */
void mirror_prototypes_describe_again(struct mirror_stream *stream)
{
	struct mirror_subscription *subscription;
	unsigned int nr, cpu;

	for (nr = 0; nr < PERFMIRROR_MAX_PROTOTYPES; nr++) {
		subscription = mirror_subscription_of(stream, nr);
		if (!subscription)
			continue;
		for_each_possible_cpu(cpu)
			WRITE_ONCE(per_cpu_ptr(subscription->cpus, cpu)->described, 0);
	}
}

static void add_counts(const struct mirror_subscription *subscription,
		       struct perfmirror_proto_stats *stats)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		const struct mirror_subscription_cpu *cpu = per_cpu_ptr(subscription->cpus, nr);

		stats->records += READ_ONCE(cpu->records);
		stats->refused += READ_ONCE(cpu->refused);
		stats->missed += READ_ONCE(cpu->missed);
	}
}

/* Fills @stats for the type that it names. */
int mirror_prototype_stats(const struct mirror_stream *stream, struct perfmirror_proto_stats *stats)
{
	const struct mirror_subscription *subscription;
	struct mirror_prototype_slot *slot;

	if (mutex_lock_killable(&mirror_slots_lock))
		return -EINTR;
	slot = mirror_slot_named(stats->name);
	subscription = slot ? mirror_subscription_of(stream, slot - mirror_slots) : NULL;
	if (subscription) {
		stats->role = slot->role;
		stats->records = 0;
		stats->refused = 0;
		stats->missed = mirror_slot_missed_probes(slot) -
				subscription->missed_probes_before;
		add_counts(subscription, stats);
	}
	mutex_unlock(&mirror_slots_lock);
	return subscription ? 0 : -ENOENT;
}

u64 mirror_prototypes_refused(const struct mirror_stream *stream)
{
	const struct mirror_subscription *subscription;
	struct perfmirror_proto_stats sum = {};
	unsigned int nr;

	for (nr = 0; nr < PERFMIRROR_MAX_PROTOTYPES; nr++) {
		subscription = mirror_subscription_of(stream, nr);
		if (subscription)
			add_counts(subscription, &sum);
	}
	return sum.refused;
}
