// SPDX-License-Identifier: GPL-2.0-only
/*
 * The usual encoder writes the sample, with an empty call chain. The draft's chain and what
 * prototypes add are then spliced in. All this can run in an NMI.
 */
#include "record/container.h"
#include "record/describe.h"
#include "record/sample_site.h"
#include "record/words.h"

struct draft_sample {
	struct mirror_site_record record;
	struct mirror_additions additions;
	struct mirror_sample bare;
	struct mirror_user_state user;
	struct mirror_value_words value_words;
	u64 id_words[PERFMIRROR_MAX_SITE_TYPES];
	/* The room for @value_words, or NULL. */
	struct mirror_insert *values;
};

static struct mirror_insert *insert_before(struct draft_sample *draft, u64 field, const void *data,
					   unsigned int size)
{
	const struct mirror_insert insert = { data, size, mirror_sample_position(field) };

	return mirror_insert_add(&draft->additions.inserts, insert);
}

static void insert_id_words(struct draft_sample *draft, const struct mirror_stream *stream)
{
	const unsigned long bits = stream->settings.asked.id_fields;
	struct perfmirror_claim claim = { .kind = PERFMIRROR_CLAIM_SAMPLE };
	const u64 *word = draft->id_words;

	mirror_take_id_words(stream, draft->record.subject.task, draft->id_words);
	for_each_set_bit(claim.number, &bits, BITS_PER_LONG)
		insert_before(draft, 0, word++, sizeof(u64))->order = mirror_claim_order(&claim);
}

static void add_own_inserts(struct draft_sample *draft, struct mirror_writer *writer)
{
	const struct perfmirror_sample *edited = &draft->record.draft.sample;
	const struct perf_event_attr *attr = draft->bare.attr;

	if (!mirror_describe_words(writer))
		draft->additions.lost = true;
	insert_id_words(draft, writer->stream);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		insert_before(draft, PERF_SAMPLE_RAW, edited->ips, edited->nr_ips * sizeof(u64));
	if (!(attr->sample_type & PERF_SAMPLE_READ))
		return;
	draft->value_words = mirror_value_words(writer->stream, draft->record.sampled,
						draft->bare.size - mirror_sample_fixed_size(attr));
	draft->values = insert_before(draft, PERF_SAMPLE_CALLCHAIN, NULL,
				      draft->value_words.added_size);
}

static void set_word(void *body, const struct draft_sample *draft, u64 field, u64 value)
{
	if (draft->bare.attr->sample_type & field)
		*(u64 *)(body + mirror_sample_offset(&draft->bare, &draft->user, field)) = value;
}

static void put_draft(void *body, struct draft_sample *draft, const struct mirror_writer *writer)
{
	const struct perfmirror_sample *edited = &draft->record.draft.sample;
	struct mirror_inserts *inserts = &draft->additions.inserts;
	struct mirror_insert *insert;

	mirror_sample_put(writer, body, &draft->bare, &draft->user);
	set_word(body, draft, PERF_SAMPLE_IP, edited->ip);
	set_word(body, draft, PERF_SAMPLE_ADDR, edited->addr);
	set_word(body, draft, PERF_SAMPLE_PERIOD, edited->period);
	set_word(body, draft, PERF_SAMPLE_CALLCHAIN, edited->nr_ips);
	set_word(body, draft, PERF_SAMPLE_CGROUP, mirror_cgroup_id(draft->record.subject.task));

	for (insert = inserts->list; insert < inserts->list + inserts->nr; insert++)
		insert->offset = mirror_sample_offset(&draft->bare, &draft->user,
						      mirror_sample_field_at(insert->position));
	mirror_splice(body, mirror_sample_offset(&draft->bare, &draft->user, 0), inserts);
	if (draft->values)
		mirror_add_value_words(body + draft->values->offset - draft->value_words.size,
				       &draft->value_words, draft->record.subject.event);
}

/* The caller has set @draft->bare, and the draft and the subject in its record. */
static bool write_draft(struct mirror_writer *writer, struct draft_sample *draft,
			const struct perfmirror_output *caller)
{
	/* A sample has no sample_id, but it has all the fields of one, which fill that room. */
	const int framing = mirror_record_size(&writer->stream->settings, 0);
	struct mirror_site_record *record = &draft->record;
	struct mirror_additions *additions = &draft->additions;
	const unsigned int chain_size = record->draft.sample.nr_ips * sizeof(u64);
	void *body = NULL;
	int size, limit;

	if (draft->bare.attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		draft->bare.callchain = &mirror_no_frames;
	record->site = PERFMIRROR_SITE_SAMPLE;
	record->type = PERF_RECORD_SAMPLE;
	record->sampled = container_of(draft->bare.attr, struct mirror_event_settings, attr);
	record->subject.attr = &record->sampled->asked.attr;
	record->subject.regs = draft->bare.regs;
	record->fixed_size = mirror_sample_measure(&draft->bare, 0, &draft->user) + chain_size;

	mirror_site_begin(additions, writer, record, caller);
	if (!record->draft.drop) {
		add_own_inserts(draft, writer);
		limit = PERFMIRROR_MAX_RECORD_SIZE - mirror_site_overhead(additions, record);
		size = mirror_sample_measure(&draft->bare, max(limit, 0), &draft->user);
		/* The claimed words of the sample_id are inserts, so this can be negative. */
		body = mirror_site_reserve(additions, record, size - framing);
	}
	if (body)
		put_draft(body, draft, writer);
	mirror_site_end(additions);
	return body;
}

/* With a frequency, perf goes on adapting the period. */
static u64 own_period(const struct perf_event *counter)
{
	return counter->attr.freq ? counter->hw.sample_period : counter->attr.sample_period;
}

/*
 * A clock starts its timer again after the handler. The other events have begun the next
 * period by now, but a software one only in a number that counts up to zero.
 */
static void set_next_period(struct perf_event *counter, const struct perf_event_attr *attr,
			    u64 period)
{
	struct hw_perf_event *hw = &counter->hw;

	if (!period || period > S64_MAX || period == hw->sample_period)
		return;
	hw->sample_period = period;
	if (counter->pmu->task_ctx_nr != perf_sw_context)
		return;
	hw->last_period = period;
	if (!perfmirror_is_clock(attr))
		local64_set(&hw->period_left, -(s64)period);
}

bool mirror_write_overflow_at_site(struct mirror_writer *writer, const struct mirror_sample *sample,
				   struct perf_event *counter)
{
	const struct perf_sample_data *data = sample->data;
	struct draft_sample draft = {
		.bare = *sample,
		.record.subject = { .task = current, .event = counter },
		.record.draft.misc = mirror_sample_misc(sample->regs),
		.record.draft.sample = {
			.ip = instruction_pointer(sample->regs),
			.addr = data->sample_flags & PERF_SAMPLE_ADDR ? data->addr : 0,
			.period = data->period,
			.next_period = own_period(counter),
			.ips = sample->callchain ? sample->callchain->entries : NULL,
			.nr_ips = sample->callchain ? sample->callchain->nr : 0,
		},
	};
	const bool written = write_draft(writer, &draft, NULL);

	if (draft.additions.edited)
		set_next_period(counter, sample->attr, draft.record.draft.sample.next_period);
	return written;
}

/* For perfmirror_sample(). The event's samples have no values. */
bool mirror_write_taken_sample(struct mirror_writer *writer, const struct perfmirror_output *caller,
			       const struct mirror_event_settings *settings,
			       const struct perfmirror_sample *taken)
{
	static const struct perf_sample_data no_data;
	struct pt_regs regs = {};
	struct draft_sample draft = {
		.bare = {
			.attr = &settings->attr,
			.size = settings->sample_size,
			.regs = caller->regs ?: &regs,
			.data = &no_data,
		},
		.user.is_of_other_task = caller->task != current,
		.record.subject.task = caller->task,
		.record.draft.misc = taken->ip < TASK_SIZE_MAX ? PERF_RECORD_MISC_USER :
								 PERF_RECORD_MISC_KERNEL,
		.record.draft.sample = *taken,
	};

	perf_fetch_caller_regs(&regs);
	return write_draft(writer, &draft, caller);
}
