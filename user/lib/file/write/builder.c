// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* A growing buffer, and the header and the sample_id of each record in it. */
#include "base/claims.h"
#include "file/backdated.h"
#include "file/write/builder.h"

#define MAX_SAMPLE_ID_WORDS 64

static bool make_room(struct builder *out, size_t size)
{
	if (!out->out_of_memory && !array_reserve(out->data, out->size + size, &out->room))
		out->out_of_memory = true;
	return !out->out_of_memory;
}

void perfmirror__add_bytes(struct builder *out, const void *data, size_t size)
{
	if (!make_room(out, size))
		return;
	if (data)
		memcpy(out->data + out->size, data, size);
	else
		memset(out->data + out->size, 0, size);
	out->size += size;
}

void perfmirror__begin_record(struct builder *out, __u32 type, __u16 misc)
{
	const struct perf_event_header header = { .type = type, .misc = misc };

	out->record = out->size;
	perfmirror__add_bytes(out, &header, sizeof(header));
}

void perfmirror__end_record(struct builder *out)
{
	add_alignment(out);
	if (out->out_of_memory)
		return;
	out->has_oversized_record |= out->size - out->record > PERFMIRROR_MAX_RECORD_SIZE;
	((struct perf_event_header *)(out->data + out->record))->size = out->size - out->record;
}

static __u64 *put_pair(__u64 *word, __u32 first, __u32 second)
{
	const __u32 pair[] = { first, second };

	return mempcpy(word, pair, sizeof(pair));
}

__u64 *perfmirror__put_sample_id(__u64 *word, const struct perf_event_attr *attr,
				 const struct sample_id *id)
{
	const __u64 fields = attr->sample_id_all ? attr->sample_type : 0;

	if (fields & PERF_SAMPLE_TID)
		word = put_pair(word, id->pid, id->tid);
	if (fields & PERF_SAMPLE_TIME)
		*word++ = id->time;
	if (fields & PERF_SAMPLE_ID)
		*word++ = id->id;
	if (fields & PERF_SAMPLE_STREAM_ID)
		*word++ = id->id;
	if (fields & PERF_SAMPLE_CPU)
		word = put_pair(word, id->cpu, 0);
	for (__u64 added = fields & own_id_words(attr); added; added &= added - 1)
		*word++ = 0;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*word++ = id->id;
	return word;
}

void perfmirror__end_own_record(struct builder *out, const struct perfmirror_event *event,
				__u32 pid, __u32 tid, __u64 time)
{
	/* The last id is the one for records that belong to no CPU. */
	const struct sample_id id = { pid, tid, time, event->ids[event->nr_ids - 1],
				      PERFMIRROR_NO_CPU };
	__u64 words[MAX_SAMPLE_ID_WORDS];
	const __u64 *end = perfmirror__put_sample_id(words, event->attr, &id);

	perfmirror__add_bytes(out, words, (end - words) * sizeof(*words));
	perfmirror__end_record(out);
}

void perfmirror__keep_for_perf(struct builder *out, const struct perf_event_attr *attr, __u64 time)
{
	size_t size = out->size - out->record + sizeof(struct backdated_note);

	if (!make_room(out, size))
		return;
	size = perfmirror__backdate(out->data + out->size, (void *)(out->data + out->record), attr,
				    BACKDATED_COPY, time);
	memmove(out->data + out->record, out->data + out->size, size);
	out->size = out->record + size;
}
