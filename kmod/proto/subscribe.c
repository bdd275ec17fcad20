// SPDX-License-Identifier: GPL-2.0-only
/* Turns prototypes on in a stream, and tells how they have fared there. */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/switch_demand.h"
#include "proto/patch.h"
#include "proto/subscribe.h"
#include "record/describe.h"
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

/* At the other sites, a type is found by its slot. */
static bool is_listed_at_site(const struct mirror_prototype_slot *slot)
{
	return slot->site && slot->site != PERFMIRROR_SITE_USER_RETURN &&
	       slot->site != PERFMIRROR_SITE_IOCTL;
}

/* A raw type that was turned on by name finds its own bit in the attr. */
static void set_attr_bit(struct mirror_stream *stream, unsigned int bit)
{
	u64 *flags = &stream->settings.asked.words[MIRROR_ATTR_FLAGS_OFFSET / sizeof(u64)];

	WRITE_ONCE(*flags, *flags | BIT_ULL(bit));
}

static int add_subscription(struct mirror_stream *stream,
			    const struct perfmirror_prototype *prototype)
{
	struct mirror_prototype_slot *slot = prototype->slot;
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
	subscription->state = mirror_patch_state(stream, prototype->patch);
	if (!subscription->state)
		subscription->state = subscription->own_state;

	if (slot->role.attr_bit)
		set_attr_bit(stream, slot->role.attr_bit);
	if (slot->site == PERFMIRROR_SITE_SCHED_IN)
		mirror_switch_demand_all(stream);
	WRITE_ONCE(slot->subscribers, slot->subscribers + 1);
	/* Pairs with mirror_subscribed(). */
	smp_store_release(&all->by_slot[slot->nr], subscription);
	if (is_listed_at_site(slot)) {
		while (*at_site)
			at_site++;
		/* Pairs with mirror_subscribed(). */
		smp_store_release(at_site, subscription);
	}
	all->raw_numbers |= number;
	all->needs_watch |= mirror_slot_has_own_moment(slot);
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
		mirror_describe_once(&writer, mirror_subscription_of(stream, prototype->slot->nr),
				     prototype);
	mirror_writer_close(&writer);
	preempt_enable();
}

/* From the stream's own attr, or else from that of the first event that has it set. */
u64 mirror_stream_claim_value(const struct mirror_stream *stream,
			      const struct perfmirror_claim *claim)
{
	const struct mirror_settings *settings = &stream->settings;
	u64 value = mirror_claim_value(&settings->asked, claim);

	for (unsigned int i = 0; i < settings->nr_events && !value; i++)
		value = mirror_claim_value(&settings->events[i].asked, claim);
	return value;
}

static bool is_wanted(const struct mirror_stream *stream, const struct mirror_prototype_slot *slot)
{
	if (slot->place.when.kind && slot->site != PERFMIRROR_SITE_IOCTL)
		return mirror_stream_claim_value(stream, &slot->place.when);
	/* Else a program with several events would get each record several times. */
	return !stream->event || stream->event->is_tracking || !mirror_slot_has_own_moment(slot) ||
	       slot->role.kind == PERFMIRROR_PROTO_PROBE;
}

static int subscribe_type(struct mirror_stream *stream,
			  const struct perfmirror_prototype *prototype, bool describe)
{
	int err = 0;

	if (!is_wanted(stream, prototype->slot))
		return 0;
	if (!mirror_subscription_of(stream, prototype->slot->nr))
		err = add_subscription(stream, prototype);
	if (!err && describe)
		describe_now(stream, prototype);
	if (!err && prototype->slot->site == PERFMIRROR_SITE_SCHED_IN && !stream->event)
		mirror_sync_running_tasks(stream);
	return err;
}

/* Needs mirror_slots_lock. After an error some types may be on, but the ioctls come last. */
int mirror_patch_subscribe(struct mirror_stream *stream, const struct mirror_patch *patch,
			   bool describe)
{
	int err = 0;

	lockdep_assert_held(&stream->control_lock);

	for (int ioctls = false; ioctls <= true; ioctls++) {
		for (unsigned int i = 0; i < patch->nr_types && !err; i++) {
			bool is_ioctl = patch->types[i]->slot->site == PERFMIRROR_SITE_IOCTL;

			if (is_ioctl == ioctls)
				err = subscribe_type(stream, patch->types[i], describe);
		}
	}
	return err;
}

int mirror_prototype_subscribe(struct mirror_stream *stream, const char *name, bool describe)
{
	const struct mirror_patch *patch;
	int err;

	if (mutex_lock_killable(&mirror_slots_lock))
		return -EINTR;
	patch = mirror_patch_named(name);
	err = patch ? mirror_patch_subscribe(stream, patch, describe) : -ENOENT;
	mutex_unlock(&mirror_slots_lock);
	return err;
}

/* Reads on from "the prototype". */
const char *mirror_subscribe_error(int err)
{
	switch (err) {
	case -ENOENT:
		return "is not loaded";
	case -ENOSPC:
		return "would be a fifth type at one site";
	case -EBUSY:
		return "has the number of another record";
	default:
		return "cannot be turned on";
	}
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

static void add_counts(const struct mirror_subscription *subscription,
		       struct perfmirror_proto_stats *stats)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		const struct mirror_subscription_cpu *cpu = per_cpu_ptr(subscription->cpus, nr);

		stats->records += READ_ONCE(cpu->records);
		stats->refused += READ_ONCE(cpu->refused);
		stats->missed += READ_ONCE(cpu->missed);
		stats->dropped += READ_ONCE(cpu->dropped);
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
	subscription = slot ? mirror_subscription_of(stream, slot->nr) : NULL;
	if (subscription) {
		stats->role = slot->role;
		stats->records = 0;
		stats->refused = 0;
		stats->dropped = 0;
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
