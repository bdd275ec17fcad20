/* SPDX-License-Identifier: GPL-2.0-only */
/* The record types that other modules register, and the streams' subscriptions to them. */
#ifndef MIRROR_CORE_PROTOTYPE_H
#define MIRROR_CORE_PROTOTYPE_H

#include <linux/perfmirror_patch.h>

#include "core/stream.h"

#define MIRROR_NR_SITES (PERFMIRROR_SITE_IOCTL + 1)

#define MIRROR_EVENT_STATE_WORDS (PERFMIRROR_EVENT_STATE_SIZE / sizeof(u64))

/* Streams subscribe to a name, so a subscription survives a reload of the type's module. */
struct mirror_prototype_slot {
	/* These stay as they are for as long as there is a prototype or a subscriber. */
	char name[PERFMIRROR_NAME_SIZE];
	struct perfmirror_proto_role role;
	struct perfmirror_proto_place place;
	enum perfmirror_site site;
	unsigned int nr;
	/* Of an insertion: an offset into the body, or a sample's position; or MIRROR_AT_END. */
	u16 position;

	struct perfmirror_prototype __rcu *prototype;
	unsigned int subscribers;
	/* The last prototype is being unregistered, and its probes may still run. */
	bool draining;
	/* How often the kernel could not run the probes of earlier prototypes. */
	u64 missed_probes;

	/* A probe cannot always print, so @log_work logs the prototype's first mistake. */
	int made_mistake;
	char mistake[96];
	struct irq_work log_work;
};

struct perfmirror_prototype {
	struct mirror_prototype_slot *slot;
	struct mirror_patch *patch;
	struct module *owner;
	void (*callback)(struct perfmirror_output *out, const void *arguments);
	/* NULL unless it has a tracepoint or a function. */
	struct mirror_attachment *attachment;
	/* The payload of its PROTO_TYPE record. */
	struct perfmirror_proto_type *description;
	unsigned int description_size;
	/* Of its packed fields, when all are zero or empty. */
	unsigned int empty_size;
};

/* Types that are turned on together. One that is registered alone has a patch to itself. */
struct mirror_patch {
	/* mirror_slots_lock guards it, and @complete. */
	struct list_head node;
	/* All its types are registered. */
	bool complete;

	char name[PERFMIRROR_NAME_SIZE];
	struct perfmirror_prototype *types[PERFMIRROR_MAX_PATCH_TYPES];
	unsigned int nr_types;
	/* A bit for the slot of each. */
	unsigned long slots;
	struct perfmirror_claim claims[PERFMIRROR_MAX_PATCH_CLAIMS];
	unsigned int nr_claims;
	/* Its one claim is a raw type's attr_bit, which the kernel and its like may have too. */
	bool shares_claim;
	bool defers;
	bool needs_watch;
	/* NULL unless it defers or has a state for each task. */
	struct mirror_task_states *task_states;
};

struct mirror_subscription_cpu {
	/* The type_id in this ring's last PROTO_TYPE record. */
	u32 described;
	u64 state;
	u64 records;
	u64 refused;
	u64 missed;
	u64 dropped;
};

/* One stream has one type turned on. */
struct mirror_subscription {
	struct mirror_stream *stream;
	struct mirror_prototype_slot *slot;
	struct mirror_subscription_cpu __percpu *cpus;
	/* The same for the stage. The stream's read_lock guards it. */
	u32 described_in_stage;
	/* The slot's count when the subscription began. */
	u64 missed_probes_before;
	/* The @own_state of the first subscription to a type of the patch. */
	u64 *state;
	u64 own_state[MIRROR_EVENT_STATE_WORDS];
};

/* mirror_slots_lock guards changes. Entries are only ever added, and last as long as the stream. */
struct mirror_subscriptions {
	struct mirror_subscription *by_slot[PERFMIRROR_MAX_PROTOTYPES];
	struct mirror_subscription *by_site[MIRROR_NR_SITES][PERFMIRROR_MAX_SITE_TYPES];
	/* A bit for each record number that a raw type has, and for each that it replaces. */
	u64 raw_numbers;
	u64 replaced_numbers;
	/* A thread's watch is kept after its EXIT, so that probes in the rest of do_exit() fire. */
	bool keeps_exited;
	/* Some type has its own moment, and so finds the stream only through a watch. */
	bool needs_watch;
};

/* Whether its probe fires by itself, and not for one of perf's records or for an ioctl. */
static inline bool mirror_slot_has_own_moment(const struct mirror_prototype_slot *slot)
{
	return !slot->site || slot->site == PERFMIRROR_SITE_SCHED_IN ||
	       slot->site == PERFMIRROR_SITE_USER_RETURN;
}

/* For the loads of the pointers above. Each pairs with a release in add_subscription(). */
#define mirror_subscribed(pointer) READ_ONCE(pointer)

static inline struct mirror_subscription *mirror_subscription_of(const struct mirror_stream *stream,
								 unsigned int slot_nr)
{
	const struct mirror_subscriptions *all = mirror_subscribed(stream->subscriptions);

	return all ? mirror_subscribed(all->by_slot[slot_nr]) : NULL;
}

/* What perfmirror_event_state() gives in @stream; NULL if no type of @patch is on there. */
static inline u64 *mirror_patch_state(const struct mirror_stream *stream,
				      const struct mirror_patch *patch)
{
	const unsigned long slots = READ_ONCE(patch->slots);
	const struct mirror_subscription *subscription;
	unsigned int nr;

	for_each_set_bit(nr, &slots, PERFMIRROR_MAX_PROTOTYPES) {
		subscription = mirror_subscription_of(stream, nr);
		if (subscription)
			return subscription->state;
	}
	return NULL;
}

/* NULL past the last. */
static inline struct mirror_subscription *mirror_subscription_at(const struct mirror_stream *stream,
								 enum perfmirror_site site,
								 unsigned int i)
{
	const struct mirror_subscriptions *all = mirror_subscribed(stream->subscriptions);

	return all && i < PERFMIRROR_MAX_SITE_TYPES ? mirror_subscribed(all->by_site[site][i]) :
						      NULL;
}

#define mirror_for_each_at_site(subscription, stream, site)                                      \
	for (unsigned int __i = 0; ((subscription) = mirror_subscription_at(stream, site, __i)); \
	     __i++)

/* Whether the stream leaves out its own records of @type. */
static inline bool mirror_is_replaced(const struct mirror_stream *stream, u32 type)
{
	const struct mirror_subscriptions *all = mirror_subscribed(stream->subscriptions);

	return all && READ_ONCE(all->replaced_numbers) & BIT_ULL(type);
}

static inline bool mirror_site_is_used(const struct mirror_stream *stream,
				       enum perfmirror_site site)
{
	const struct mirror_subscriptions *all = mirror_subscribed(stream->subscriptions);

	return unlikely(all) && mirror_subscribed(all->by_site[site][0]);
}

#endif /* MIRROR_CORE_PROTOTYPE_H */
