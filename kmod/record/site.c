// SPDX-License-Identifier: GPL-2.0-only
/* Calls the prototypes at a site, and puts the record together. All this can run in an NMI. */
#include "record/callback.h"
#include "record/site.h"
#include "record/synth.h"

/* A task's FORK and COMM, with all that can be added to them and a description of each type. */
#define MAX_DESCRIPTION_RECORD                                                    \
	(sizeof(struct perfmirror_synth) + sizeof(struct perfmirror_proto_type) + \
	 PERFMIRROR_MAX_FIELDS * sizeof(struct perfmirror_proto_field) +          \
	 sizeof(struct perfmirror_proto_role) + 6 * sizeof(u64))
static_assert(2 * (PERFMIRROR_MAX_SITE_SIZE + PERFMIRROR_MAX_SITE_TYPES * MAX_DESCRIPTION_RECORD) <
	      MIRROR_STAGE_ADDITIONS);

/* @out lacks its type. If @possible is false, each type is counted as missed. */
static void call_types(const struct mirror_stream *stream, enum perfmirror_site site,
		       const struct perfmirror_subject *subject, struct perfmirror_output *out,
		       bool possible)
{
	const struct mirror_subscriptions *all = mirror_subscribed(stream->subscriptions);
	struct mirror_subscription *const *list = all->by_site[site];
	const struct mirror_additions *additions = out->additions;
	struct mirror_subscription *subscription;
	unsigned int i;

	for (i = 0; i < PERFMIRROR_MAX_SITE_TYPES; i++) {
		subscription = mirror_subscribed(list[i]);
		if (!subscription)
			return;
		out->subscription = subscription;
		out->prototype = rcu_dereference_sched(subscription->slot->prototype);
		out->scratch_used = 0;
		out->has_extended = false;

		/* An extension has nothing to add to if the record is left out. */
		if (!possible || !out->prototype ||
		    (subscription->slot->role.kind == PERFMIRROR_PROTO_EXTENSION &&
		     additions->left_out)) {
			mirror_count_missed(subscription);
			mirror_note_failure(out);
		} else {
			out->prototype->callback(out, subject);
		}
	}
}

void mirror_site_put_item(struct mirror_site_record *record, u32 type, const void *data,
			  unsigned int size)
{
	if (WARN_ON_ONCE(mirror_item_size(size) > sizeof(record->items) - record->items_size))
		return;
	mirror_put_item((void *)record->items + record->items_size, type, data, size);
	record->items_size += mirror_item_size(size);
}

/* A record and its companion must fit in a reader's buffer. */
static unsigned int room_beside(const struct mirror_stream *stream,
				const struct mirror_site_record *record)
{
	const int taken = sizeof(struct perf_event_header) + record->body_size +
			  sizeof(struct perfmirror_synth) + record->items_size +
			  2 * stream->settings.sample_id_size;

	return clamp(PERFMIRROR_MAX_RECORD_SIZE - taken, 0, PERFMIRROR_MAX_SITE_SIZE);
}

static void *add_with_additions(struct mirror_writer *writer,
				const struct mirror_site_record *record,
				const struct mirror_additions *additions)
{
	const unsigned int items_size = record->items_size + additions->items_size;
	const unsigned int body_size = record->body_size + additions->tail_size;
	const u16 misc = record->subject.misc;
	void *body, *items = NULL;

	if (items_size)
		body = mirror_add_with_companion(writer, record->type, misc, body_size, items_size,
						 &items);
	else
		body = mirror_writer_add(writer, record->type, misc, body_size);
	if (!body)
		return NULL;

	if (record->items_size)
		memcpy(items, record->items, record->items_size);
	if (additions->items_size)
		memcpy(items + record->items_size, mirror_additions_buffer(),
		       additions->items_size);
	/* A SAMPLE has no sample_id, so its own fields run on over the room for one. */
	if (additions->tail_size)
		memcpy(body + record->body_size + writer->stream->settings.sample_id_size,
		       mirror_additions_buffer() + PERFMIRROR_MAX_SITE_SIZE - additions->tail_size,
		       additions->tail_size);
	return body;
}

/*
 * Like mirror_writer_add(), for a record that may get a companion. It returns ZERO_SIZE_PTR
 * if a raw type replaces the record, which the encoder must then not write.
 */
void *mirror_site_add(struct mirror_writer *writer, const struct mirror_site_record *record)
{
	const struct mirror_stream *stream = writer->stream;
	const bool left_out = record->type != PERF_RECORD_SAMPLE &&
			      mirror_is_replaced(stream, record->type);
	struct mirror_additions additions = {
		.writer = writer,
		.type = record->type,
		.left_out = left_out,
		.room = room_beside(stream, record),
	};
	struct perfmirror_output out = { .task = record->subject.task, .additions = &additions };
	void *body = NULL;
	bool entered;

	if (!mirror_site_is_used(stream, record->site))
		return left_out ? ZERO_SIZE_PTR : add_with_additions(writer, record, &additions);

	/* For a staged writer. */
	preempt_disable();
	entered = mirror_callbacks_enter();
	call_types(stream, record->site, &record->subject, &out, entered && out.task);

	/* A replacement that found no room has counted its own loss, and the stage has none. */
	if (writer->cpu && (additions.replacement_failed || (additions.lost && !left_out)))
		mirror_writer_lose(writer, record->type);
	else if (!additions.lost)
		body = left_out ? ZERO_SIZE_PTR : add_with_additions(writer, record, &additions);
	if (entered)
		mirror_callbacks_leave();
	preempt_enable();
	return body;
}

/* Preemption is off. */
void mirror_site_sched_in(const struct mirror_watch *watch, struct task_struct *task)
{
	const struct perfmirror_subject subject = { .task = task };
	struct perfmirror_output out = { .task = task, .watch = watch };
	const bool entered = mirror_callbacks_enter();

	call_types(watch->stream, PERFMIRROR_SITE_SCHED_IN, &subject, &out, entered);
	if (entered)
		mirror_callbacks_leave();
}
