// SPDX-License-Identifier: GPL-2.0-only
/* SYNTH, the one record type for all that perf has no record for. */
#include <linux/string.h>

#include "record/synth.h"

static unsigned int synth_body_size(unsigned int payload_size)
{
	return sizeof(struct perfmirror_synth) - sizeof(struct perf_event_header) +
	       ALIGN(payload_size, sizeof(u64));
}

/* Writes all of a SYNTH record's @body but the payload, which it returns. */
static void *put_synth(const struct mirror_writer *writer, void *body, u32 subtype,
		       unsigned int payload_size)
{
	struct perfmirror_synth *synth = body - sizeof(synth->header);
	const unsigned int padded_size = ALIGN(payload_size, sizeof(u64));
	void *payload = synth + 1;

	synth->subtype = subtype;
	synth->reserved = 0;
	if (writer->event) {
		synth->header.type = PERFMIRROR_RECORD_WRAPPED_SYNTH;
		synth->reserved = PERFMIRROR_WRAPPED_SYNTH_MAGIC;
	}
	synth->id = writer->id;
	synth->pid = writer->pids.pid;
	synth->tid = writer->pids.tid;
	synth->cpu = writer->cpu_nr;
	synth->payload_size = payload_size;
	synth->time = writer->time;

	if (padded_size != payload_size)
		*(u64 *)(payload + padded_size - sizeof(u64)) = 0;
	return payload;
}

/* Returns the payload, of which the caller must write every byte, or NULL if it is lost. */
void *mirror_add_synth(struct mirror_writer *writer, u32 subtype, unsigned int payload_size)
{
	void *body = mirror_writer_add(writer, PERFMIRROR_RECORD_SYNTH, 0,
				       synth_body_size(payload_size));

	return body ? put_synth(writer, body, subtype, payload_size) : NULL;
}

bool mirror_write_synth(struct mirror_writer *writer, u32 subtype, const void *payload,
			unsigned int payload_size)
{
	void *room = mirror_add_synth(writer, subtype, payload_size);

	if (room)
		memcpy(room, payload, payload_size);
	return room;
}

/*
 * Like mirror_writer_add(), for a perf record with a companion. Sets @items to
 * room for @items_size bytes, which the caller fills with mirror_put_item().
 * The two records must fit in PERFMIRROR_MAX_RECORD_SIZE, and in a snapshot in
 * what mirror_stage_has_room() promises.
 */
void *mirror_add_with_companion(struct mirror_writer *writer, u32 type, u16 misc,
				unsigned int body_size, unsigned int items_size, void **items)
{
	void *body, *companion;

	body = mirror_writer_add_pair(writer, type, misc, body_size, synth_body_size(items_size),
				      &companion);
	if (body)
		*items = put_synth(writer, companion, PERFMIRROR_SYNTH_COMPANION, items_size);
	return body;
}

/* Takes mirror_item_size(@size) bytes of @room. Returns where the next item goes. */
void *mirror_put_item(void *room, u32 type, const void *data, unsigned int size)
{
	struct perfmirror_item *item = room;

	item->type = type;
	item->size = size;
	memcpy_and_pad(room + sizeof(*item), ALIGN(size, sizeof(u64)), data, size, 0);
	return room + mirror_item_size(size);
}
