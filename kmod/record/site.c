// SPDX-License-Identifier: GPL-2.0-only
/* Calls the prototypes at a site, and puts the record together. All this can run in an NMI. */
#include "record/describe.h"
#include "record/site.h"
#include "record/synth.h"

/* A task's FORK and COMM, with all that can be added to them and a description of each type. */
#define MAX_FOR_EACH_TYPE                                                                \
	(sizeof(struct perfmirror_synth) + sizeof(struct perfmirror_proto_type) +        \
	 PERFMIRROR_MAX_FIELDS * (sizeof(struct perfmirror_proto_field) + sizeof(u64)) + \
	 sizeof(struct perfmirror_proto_role) + sizeof(struct perfmirror_proto_place) +  \
	 32 * sizeof(u64))
static_assert(2 * (PERFMIRROR_MAX_SITE_SIZE + PERFMIRROR_MAX_SITE_TYPES * MAX_FOR_EACH_TYPE) <
	      MIRROR_STAGE_ADDITIONS);

/* The new name or call chain of an edit that @out has made. If it is refused, @old stays. */
static void keep_name(struct perfmirror_output *out, struct mirror_site_record *record,
		      const char *old)
{
	const char *name = record->draft.name ?: "";
	const size_t length = strnlen(name, PATH_MAX - sizeof(u64) - 1);
	const size_t size = ALIGN(length + 1, sizeof(u64));
	char *copy = mirror_additions_take(out, size);

	record->draft.name = copy ?: old;
	if (mirror_count_if_refused(out, copy ? 0 : -EMSGSIZE))
		return;
	memcpy_and_pad(copy, size, name, length, 0);
	record->name_size = size;
}

static void keep_callchain(struct perfmirror_output *out, struct perfmirror_sample *sample,
			   const struct perfmirror_sample *old)
{
	const size_t size = sample->ips ? array_size(sample->nr_ips, sizeof(u64)) : 0;
	u64 *copy = mirror_additions_take(out, size);

	if (mirror_count_if_refused(out, copy ? 0 : -EMSGSIZE)) {
		sample->ips = old->ips;
		sample->nr_ips = old->nr_ips;
		return;
	}
	if (size)
		memcpy(copy, sample->ips, size);
	sample->ips = copy;
	sample->nr_ips = size / sizeof(u64);
}

static void settle_sample(struct perfmirror_output *out, struct perfmirror_sample *sample,
			  const struct perfmirror_sample *old)
{
	if (sample->ips != old->ips)
		keep_callchain(out, sample, old);
	else
		sample->nr_ips = min(sample->nr_ips, old->nr_ips);
	if (sample->period != old->period && !(out->sampled->attr.sample_type & PERF_SAMPLE_PERIOD))
		mirror_count_if_refused(out, mirror_note_no_period(out->prototype));
}

static void call_edit(struct perfmirror_output *out, struct mirror_site_record *record)
{
	struct perfmirror_draft *draft = &record->draft;
	const struct perfmirror_draft old = *draft;

	record->subject.record = draft;
	mirror_call_back(out, &record->subject);
	record->subject.record = NULL;
	out->additions->edited = true;

	if (draft->drop)
		this_cpu_inc(out->subscription->cpus->dropped);
	else if (record->sampled)
		settle_sample(out, &draft->sample, &old.sample);
	else if (old.name && draft->name != old.name)
		keep_name(out, record, old.name);
}

static bool applies(const struct mirror_stream *stream, const struct mirror_prototype_slot *slot,
		    const struct mirror_site_record *record)
{
	const struct perfmirror_claim *when = &slot->place.when;

	if (record->sampled)
		return !(when->flags & PERFMIRROR_CLAIM_F_SAMPLING) ||
		       mirror_claim_value(&record->sampled->asked, when);
	return slot->role.kind != PERFMIRROR_PROTO_INSERT ||
	       (record->type != PERF_RECORD_MMAP &&
		mirror_claim_value(&stream->settings.asked, when));
}

/* The attr promises the fields, so they are zeros until the callback gives others. */
static void add_empty_insert(const struct perfmirror_output *out)
{
	const struct mirror_prototype_slot *slot = out->subscription->slot;
	struct mirror_additions *additions = out->additions;

	if (!out->prototype) {
		additions->replacement_failed = true;
		return;
	}
	if (!mirror_describe_once(additions->writer, out->subscription, out->prototype))
		additions->lost = true;
	mirror_insert_add(&additions->inserts,
			  (struct mirror_insert){
				  .size = out->prototype->empty_size,
				  .position = slot->position,
				  .order = mirror_claim_order(&slot->place.when),
			  });
}

/* @out lacks its type. Calls the edits, or else the rest. Without @possible, it counts misses. */
static void call_types(const struct mirror_stream *stream, struct mirror_site_record *record,
		       const struct perfmirror_output *start, bool edits, bool possible)
{
	const bool left_out = start->additions && start->additions->left_out;
	struct mirror_subscription *subscription;
	const struct perfmirror_proto_role *role;
	struct perfmirror_output out;

	mirror_for_each_at_site(subscription, stream, record->site) {
		role = &subscription->slot->role;
		if (record->draft.drop || edits != !!(role->flags & PERFMIRROR_ROLE_EDITS) ||
		    !applies(stream, subscription->slot, record))
			continue;
		out = *start;
		out.subscription = subscription;
		out.prototype = rcu_dereference_sched(subscription->slot->prototype);
		if (role->kind == PERFMIRROR_PROTO_INSERT && !left_out)
			add_empty_insert(&out);

		/* There is nothing to add fields to if the record is left out. */
		if (!possible || !out.prototype ||
		    (left_out && (role->kind == PERFMIRROR_PROTO_EXTENSION ||
				  role->kind == PERFMIRROR_PROTO_INSERT))) {
			mirror_count_missed(subscription);
			mirror_note_failure(&out);
		} else if (edits) {
			call_edit(&out, record);
		} else {
			mirror_call_back(&out, &record->subject);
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

static unsigned int companion_size(const struct mirror_stream *stream, unsigned int items_size)
{
	return sizeof(struct perfmirror_synth) + items_size + stream->settings.sample_id_size;
}

/* A record and its companion must fit in a reader's buffer. */
static unsigned int room_beside(const struct mirror_stream *stream,
				const struct mirror_site_record *record)
{
	const int taken = mirror_record_size(&stream->settings,
					     record->fixed_size + record->name_size) +
			  companion_size(stream, record->items_size);

	return clamp(PERFMIRROR_MAX_RECORD_SIZE - taken, 0, PERFMIRROR_MAX_SITE_SIZE);
}

/*
 * Calls the site's types. Preemption stays off until mirror_site_end(). @caller is NULL, or
 * that of a callback that takes this sample, and lends us the buffers that it does not use.
 */
void mirror_site_begin(struct mirror_additions *additions, struct mirror_writer *writer,
		       struct mirror_site_record *record, const struct perfmirror_output *caller)
{
	const struct mirror_stream *stream = writer->stream;
	const struct perfmirror_output out = {
		.task = record->subject.task,
		.additions = additions,
		.sampled = record->sampled,
		.regs = record->subject.regs,
		.scratch_used = caller ? caller->scratch_used : 0,
	};
	bool possible;

	*additions = (struct mirror_additions){
		.writer = writer,
		.type = record->type,
		.left_out = !record->sampled && mirror_is_replaced(stream, record->type),
		.room = room_beside(stream, record),
	};
	record->subject.misc = record->draft.misc;

	/* For a staged writer. */
	preempt_disable();
	if (!mirror_site_is_used(stream, record->site))
		return;
	additions->entered = mirror_callbacks_enter();
	possible = out.task && (additions->entered || (caller && !caller->additions));
	call_types(stream, record, &out, true, possible);
	call_types(stream, record, &out, false, possible);
}

void mirror_site_end(const struct mirror_additions *additions)
{
	if (additions->entered)
		mirror_callbacks_leave();
	preempt_enable();
}

/* How many bytes the inserts and the companion take. */
unsigned int mirror_site_overhead(const struct mirror_additions *additions,
				  const struct mirror_site_record *record)
{
	const unsigned int items_size = record->items_size + additions->items_size;

	return additions->inserts.size +
	       (items_size ? companion_size(additions->writer->stream, items_size) : 0);
}

static void *add_with_items(struct mirror_writer *writer, const struct mirror_site_record *record,
			    unsigned int body_size, unsigned int added_size)
{
	const unsigned int items_size = record->items_size + added_size;
	const u16 misc = record->draft.misc;
	void *body, *items;

	if (!items_size)
		return mirror_writer_add(writer, record->type, misc, body_size);
	body = mirror_add_with_companion(writer, record->type, misc, body_size, items_size, &items);
	if (!body)
		return NULL;
	memcpy(items, record->items, record->items_size);
	if (added_size)
		memcpy(items + record->items_size, mirror_additions_buffer(), added_size);
	return body;
}

/*
 * Like mirror_writer_add(), with room for the inserts behind @body_size bytes. It returns
 * ZERO_SIZE_PTR if a prototype has dropped or replaced the record.
 */
void *mirror_site_reserve(const struct mirror_additions *additions,
			  const struct mirror_site_record *record, int body_size)
{
	struct mirror_writer *writer = additions->writer;
	const unsigned int size = mirror_record_size(&writer->stream->settings, 0) +
				  mirror_site_overhead(additions, record) + body_size;

	if (record->draft.drop)
		return ZERO_SIZE_PTR;
	/* A replacement that found no room has counted its own loss, and the stage has none. */
	if (additions->replacement_failed || (additions->lost && !additions->left_out) ||
	    size > PERFMIRROR_MAX_RECORD_SIZE) {
		if (!writer->cpu)
			return ZERO_SIZE_PTR;
		mirror_writer_lose(writer, record->type);
		return NULL;
	}
	if (additions->left_out)
		return additions->lost ? NULL : ZERO_SIZE_PTR;
	return add_with_items(writer, record, body_size + additions->inserts.size,
			      additions->items_size);
}

static void put_body(void *body, const struct mirror_writer *writer,
		     struct mirror_site_record *record)
{
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		record->draft.task.time = writer->time;
	memcpy(body, &record->draft.mmap, record->fixed_size);
	if (record->name_size)
		memcpy(body + record->fixed_size, record->draft.name, record->name_size);
}

static noinline bool write_with_types(struct mirror_writer *writer,
				      struct mirror_site_record *record)
{
	struct mirror_additions additions;
	struct mirror_insert *insert = additions.inserts.list;
	unsigned int size;
	void *body;

	mirror_site_begin(&additions, writer, record, NULL);
	size = record->fixed_size + record->name_size;
	body = mirror_site_reserve(&additions, record, size);
	if (!ZERO_OR_NULL_PTR(body)) {
		put_body(body, writer, record);
		for (; insert < additions.inserts.list + additions.inserts.nr; insert++)
			insert->offset = min_t(unsigned int, insert->position, size);
		mirror_splice(body, size, &additions.inserts);
	}
	mirror_site_end(&additions);
	return body;
}

/* For any record but a sample. Returns false if it is lost. */
bool mirror_site_write(struct mirror_writer *writer, struct mirror_site_record *record)
{
	void *body;

	if (mirror_has_prototypes(writer->stream))
		return write_with_types(writer, record);
	body = add_with_items(writer, record, record->fixed_size + record->name_size, 0);
	if (body)
		put_body(body, writer, record);
	return body;
}

/* Preemption is off. */
void mirror_site_sched_in(const struct mirror_watch *watch, struct task_struct *task)
{
	struct mirror_site_record record = { .site = PERFMIRROR_SITE_SCHED_IN,
					     .subject.task = task };
	const struct perfmirror_output out = { .task = task, .watch = watch };
	const bool entered = mirror_callbacks_enter();

	call_types(watch->stream, &record, &out, false, entered);
	if (entered)
		mirror_callbacks_leave();
}
