// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rest of the module, and perf, see an attr without the claimed pieces. What no
 * prototype has claimed stays in it, and is refused as by any kernel that lacks it.
 */
#include "compat/perf_policy.h"
#include "core/arguments.h"
#include "core/event.h"
#include "proto/claims.h"
#include "proto/patch.h"
#include "proto/subscribe.h"

/* Needs mirror_slots_lock. Sets all of @attr from its @asked.attr. */
static int split(struct mirror_attr *attr, u32 uses)
{
	struct mirror_asked rest = attr->asked;
	const struct perfmirror_claim *claim;
	const struct mirror_patch *patch;
	struct mirror_attr_bits bits;

	attr->asked.id_fields = 0;
	rest.id_fields = 0;
	mirror_for_each_patch(patch) {
		mirror_for_each_claim(claim, patch) {
			if (!patch->complete || !(claim->flags & uses))
				continue;
			bits = mirror_claim_bits(claim);
			if (mirror_claim_is_in_sample_id(claim))
				attr->asked.id_fields |= rest.words[bits.word] & bits.mask;
			rest.words[bits.word] &= ~bits.mask;
		}
	}
	attr->stock = rest.attr;
	return memchr_inv((void *)&rest + sizeof(rest.attr), 0, sizeof(rest) - sizeof(rest.attr)) ?
		       -E2BIG :
		       0;
}

int mirror_claims_get_attr(struct mirror_attr *attr, u64 address, u32 uses, u32 event,
			   struct perfmirror_refusal *refusal)
{
	int err = mirror_get_attr(&attr->asked, address, event, refusal);

	if (err)
		return err;
	if (mutex_lock_killable(&mirror_slots_lock))
		return -EINTR;
	err = split(attr, uses);
	mutex_unlock(&mirror_slots_lock);
	if (err)
		return mirror_refuse_long_attr(event, refusal);
	if (hweight64(attr->asked.id_fields) > PERFMIRROR_MAX_SITE_TYPES)
		return mirror_refuse(-ENOSPC, refusal, event, "sample_type",
				     "can add only %d words to the sample_id",
				     PERFMIRROR_MAX_SITE_TYPES);
	return 0;
}

static bool splits_as_before(const struct perf_event_attr *stock, const struct mirror_asked *asked,
			     u32 uses)
{
	struct mirror_attr attr = { .asked = *asked };

	return !split(&attr, uses) && attr.asked.id_fields == asked->id_fields &&
	       !memcmp(&attr.stock, stock, sizeof(*stock));
}

/* The lock was dropped after mirror_claims_get_attr(). */
static bool has_same_claims(const struct mirror_stream *stream)
{
	const struct mirror_settings *settings = &stream->settings;

	for (unsigned int i = 0; i < settings->nr_events; i++) {
		if (!splits_as_before(&settings->events[i].attr, &settings->events[i].asked,
				      PERFMIRROR_CLAIM_F_SAMPLING))
			return false;
	}
	return splits_as_before(&settings->attr, &settings->asked,
				stream->event ? PERFMIRROR_CLAIM_F_BOTH :
						PERFMIRROR_CLAIM_F_TRACKING);
}

static int follow_patch(struct mirror_stream *stream, const struct mirror_patch *patch,
			struct perfmirror_refusal *refusal)
{
	const struct perfmirror_claim *claim;
	int err;

	mirror_for_each_claim(claim, patch) {
		if (!patch->complete || !mirror_stream_claim_value(stream, claim))
			continue;
		/* As for mirror_policy_check_prototypes(). */
		err = compat_perf_allow_tracepoint();
		if (!err)
			err = mirror_patch_subscribe(stream, patch, !stream->event);
		if (err)
			return mirror_refuse(err, refusal, PERFMIRROR_NO_EVENT, claim->name,
					     "needs the prototype %s, which %s", patch->name,
					     mirror_subscribe_error(err));
		break;
	}
	return 0;
}

/* For a new stream, before any record. Turns on each patch that its attrs ask for. */
int mirror_claims_follow(struct mirror_stream *stream, struct perfmirror_refusal *refusal)
{
	const struct mirror_patch *patch;
	int err = 0;

	mutex_lock(&stream->control_lock);
	mutex_lock(&mirror_slots_lock);
	if (!has_same_claims(stream))
		err = mirror_refuse(-EAGAIN, refusal, PERFMIRROR_NO_EVENT, "",
				    "a prototype that owns part of the attr has just come or gone");
	mirror_for_each_patch(patch) {
		if (!err)
			err = follow_patch(stream, patch, refusal);
	}
	mutex_unlock(&mirror_slots_lock);
	mutex_unlock(&stream->control_lock);
	return err;
}

/* Fills in the claim at @list->index, and moves that on. */
int mirror_claims_next(struct perfmirror_claim_list *list)
{
	const struct perfmirror_claim *claim;
	const struct mirror_patch *patch;
	unsigned int index = 0;

	if (mutex_lock_killable(&mirror_slots_lock))
		return -EINTR;
	mirror_for_each_patch(patch) {
		mirror_for_each_claim(claim, patch) {
			if (!patch->complete || patch->shares_claim || index++ != list->index)
				continue;
			list->claim = *claim;
			memcpy(list->prototype, patch->name, sizeof(list->prototype));
		}
	}
	mutex_unlock(&mirror_slots_lock);
	return list->index++ < index ? 0 : -ENOENT;
}
