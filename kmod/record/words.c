// SPDX-License-Identifier: GPL-2.0-only
/* All this can run in an NMI. A word is zero if its prototype cannot be called. */
#include "core/event.h"
#include "record/callback.h"
#include "record/words.h"

static u64 bit_of(const struct mirror_subscription *subscription)
{
	return BIT_ULL(subscription->slot->place.when.number);
}

/* Preemption is off. Each bit of @bits has an entry in @words. @out lacks its type. */
static void take_word(struct perfmirror_output *out, struct mirror_subscription *subscription,
		      const struct perfmirror_subject *subject, u64 bits, u64 *words)
{
	if (!(bits & bit_of(subscription)))
		return;
	out->subscription = subscription;
	out->prototype = rcu_dereference_sched(subscription->slot->prototype);
	out->word = &words[hweight64(bits & (bit_of(subscription) - 1))];
	out->scratch_used = PERFMIRROR_MAX_SCRATCH;
	if (!out->prototype || !mirror_words_enter()) {
		mirror_count_missed(subscription);
		return;
	}
	mirror_call_back(out, subject);
	mirror_words_leave();
}

/* Preemption is off. @task is NULL if the record is about none. */
void mirror_take_id_words(const struct mirror_stream *stream, struct task_struct *task, u64 *words)
{
	const struct perfmirror_subject subject = { .task = task };
	const u64 bits = stream->settings.asked.id_fields;
	struct perfmirror_output out = { .task = task };
	struct mirror_subscription *subscription;

	memset(words, 0, hweight64(bits) * sizeof(u64));
	if (!task)
		return;
	mirror_for_each_at_site(subscription, stream, PERFMIRROR_SITE_SAMPLE_ID)
		take_word(&out, subscription, &subject, bits, words);
}

/* Returns their end. A writer knows only the pids of its task, which spares all others the task. */
u64 *mirror_put_id_words(const struct mirror_stream *stream, struct mirror_pids pids, u64 *field)
{
	struct task_struct *task = current;

	rcu_read_lock();
	preempt_disable();
	if (mirror_task_pids(stream, task).tid != pids.tid)
		task = pid_task(find_pid_ns(pids.tid, stream->pid_ns), PIDTYPE_PID);
	mirror_take_id_words(stream, task, field);
	preempt_enable();
	rcu_read_unlock();
	return field + hweight64(stream->settings.asked.id_fields);
}

/* For @size bytes of values of the event that has @settings. */
struct mirror_value_words mirror_value_words(const struct mirror_stream *stream,
					     const struct mirror_event_settings *settings,
					     unsigned int size)
{
	struct mirror_value_words words = { .stream = stream, .settings = settings, .size = size };
	const u64 format = settings->attr.read_format;
	struct mirror_subscription *subscription;

	mirror_for_each_at_site(subscription, stream, PERFMIRROR_SITE_READ_FORMAT)
		words.claimed_format |= settings->asked.attr.read_format & bit_of(subscription);
	if (size / sizeof(u64) > mirror_words_before_counters(format))
		words.nr_counters = (size / sizeof(u64) - mirror_words_before_counters(format)) /
				    mirror_words_of_counter(format);
	words.added_size = words.nr_counters * hweight64(words.claimed_format) * sizeof(u64);
	return words;
}

/* Where the words of the counter at @index go. */
static u64 *words_at(u64 *values, const struct mirror_value_words *words, unsigned int index)
{
	const u64 format = words->settings->attr.read_format;

	return values + mirror_words_before_counters(format) +
	       (index + 1) * mirror_words_of_counter(format) +
	       index * hweight64(words->claimed_format);
}

/* In a program's group, each member has its own state, or zeros if the patch is not on there. */
static void take_counter_words(u64 *values, const struct mirror_value_words *words,
			       unsigned int index, struct perf_event *counter)
{
	const struct perfmirror_subject subject = { .task = current, .event = counter };
	struct perfmirror_output out = { .task = current, .sampled = words->settings };
	const struct mirror_event *member = NULL;
	const struct perfmirror_prototype *prototype;
	struct mirror_subscription *subscription;
	u64 no_state[MIRROR_EVENT_STATE_WORDS];

	if (words->stream->event)
		member = mirror_event_of(mirror_counter_origin(counter));
	mirror_for_each_at_site(subscription, words->stream, PERFMIRROR_SITE_READ_FORMAT) {
		prototype = rcu_dereference_sched(subscription->slot->prototype);
		out.event_state = member && prototype ?
					  mirror_patch_state(&member->stream, prototype->patch) :
					  NULL;
		if (words->stream->event && !out.event_state)
			out.event_state = memset(no_state, 0, sizeof(no_state));
		take_word(&out, subscription, &subject, words->claimed_format,
			  words_at(values, words, index));
	}
}

/* A context lists its newest counter first. Unlike the group's own list, that is safe by RCU. */
static void take_group_words(u64 *values, const struct mirror_value_words *words,
			     struct perf_event *counter)
{
	struct perf_event *leader = READ_ONCE(counter->group_leader), *member;
	const struct perf_event_context *context = READ_ONCE(counter->ctx);
	unsigned int index = words->nr_counters - 1;

	take_counter_words(values, words, 0, leader);
	list_for_each_entry_rcu(member, &context->event_list, event_entry, !preemptible()) {
		if (index && member != leader && READ_ONCE(member->group_leader) == leader)
			take_counter_words(values, words, index--, member);
	}
}

/* Preemption is off. @values have room behind them for the words. @counter has read them. */
void mirror_add_value_words(u64 *values, const struct mirror_value_words *words,
			    struct perf_event *counter)
{
	const unsigned int nr_added = hweight64(words->claimed_format);
	const u64 format = words->settings->attr.read_format;
	const unsigned int nr_own = mirror_words_of_counter(format);
	unsigned int index = words->nr_counters;
	u64 *added;

	if (!words->added_size)
		return;
	while (index--) {
		added = words_at(values, words, index);
		memmove(added - nr_own, added - nr_own - index * nr_added, nr_own * sizeof(u64));
		memset(added, 0, nr_added * sizeof(u64));
	}

	if (words->stream->event && format & PERF_FORMAT_GROUP) {
		take_group_words(values, words, counter);
		return;
	}
	for (index = 0; index < words->nr_counters; index++)
		take_counter_words(values, words, index, index ? NULL : counter);
}
