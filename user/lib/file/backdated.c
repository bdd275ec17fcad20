// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Adds the note to a backdated record, and takes it out again. */
#include "decode/decoder.h"
#include "file/backdated.h"

/* In a sample_id, the time follows the pid and the tid. */
#define TIME_OFFSET sizeof(__u64)

size_t perfmirror__backdate(void *out, const struct perf_event_header *record,
			    const struct perf_event_attr *attr, enum backdated_kind kind,
			    __u64 time)
{
	const size_t id_size = perfmirror__sample_id_size(attr);
	const char *id = (const char *)record + record->size - id_size;
	struct backdated_note *note = mempcpy(out, record, record->size - id_size);
	struct perf_event_header *header = out;
	char *new_id = memcpy(note + 1, id, id_size);

	note->magic = PERFMIRROR_WRAPPED_SYNTH_MAGIC;
	note->kind = kind;
	memcpy(&note->true_time, id + TIME_OFFSET, sizeof(time));
	memcpy(new_id + TIME_OFFSET, &time, sizeof(time));
	header->size += sizeof(*note);
	return header->size;
}

enum backdated_kind perfmirror__restore_backdated(struct perf_event_header *record,
						  const struct perf_event_attr *attr)
{
	const size_t id_size = perfmirror__sample_id_size(attr);
	struct backdated_note note;
	char *place;

	if (!can_backdate(attr) || record->size < sizeof(*record) + sizeof(note) + id_size)
		return NOT_BACKDATED;
	place = (char *)record + record->size - id_size - sizeof(note);
	memcpy(&note, place, sizeof(note));
	if (note.magic != PERFMIRROR_WRAPPED_SYNTH_MAGIC ||
	    (note.kind != BACKDATED_ORIGINAL && note.kind != BACKDATED_COPY))
		return NOT_BACKDATED;

	memmove(place, place + sizeof(note), id_size);
	memcpy(place + TIME_OFFSET, &note.true_time, sizeof(note.true_time));
	record->size -= sizeof(note);
	return note.kind;
}
