// SPDX-License-Identifier: GPL-2.0-only
/* All this can run in an NMI. */
#include "record/describe.h"
#include "record/synth.h"

/* The type_id that was last described where @writer writes. */
static u32 *described_for(const struct mirror_writer *writer,
			  struct mirror_subscription *subscription)
{
	if (writer->event)
		return &writer->mapped->described[subscription->slot->nr];
	return writer->cpu ? &this_cpu_ptr(subscription->cpus)->described :
			     &subscription->described_in_stage;
}

/*
 * Each ring and the stage get their own PROTO_TYPE, so that no record can be read before
 * or without one. If it is lost, the record is not tried, and the two count as one loss.
 */
bool mirror_describe_once(struct mirror_writer *writer, struct mirror_subscription *subscription,
			  const struct perfmirror_prototype *prototype)
{
	const struct perfmirror_proto_type *type = prototype->description;
	u32 *described;

	if (writer->event && !writer->mapped)
		return false;
	described = described_for(writer, subscription);
	/* In an event's ring, our record follows another CPU's description. Pairs with below. */
	if (likely(smp_load_acquire(described) == type->type_id))
		return true;
	if (!mirror_write_synth(writer, PERFMIRROR_SYNTH_PROTO_TYPE, type,
				prototype->description_size))
		return false;
	/* Pairs with the acquire above. */
	smp_store_release(described, type->type_id);
	return true;
}

static bool describe_site(struct mirror_writer *writer, enum perfmirror_site site)
{
	const struct perfmirror_prototype *prototype;
	struct mirror_subscription *subscription;

	mirror_for_each_at_site(subscription, writer->stream, site) {
		prototype = rcu_dereference_sched(subscription->slot->prototype);
		if (prototype && !mirror_describe_once(writer, subscription, prototype))
			return false;
	}
	return true;
}

/* The types that add to the sample_id and to the values have no record that would bring theirs. */
bool mirror_describe_words(struct mirror_writer *writer)
{
	return describe_site(writer, PERFMIRROR_SITE_SAMPLE_ID) &&
	       describe_site(writer, PERFMIRROR_SITE_READ_FORMAT);
}
