// SPDX-License-Identifier: GPL-2.0-only
/* SYNTH, the one record type for all that perf has no record for. */
#include <linux/string.h>

#include "record/record.h"

/* Returns the payload, of which the caller must write every byte, or NULL if it is lost. */
void *mirror_add_synth(struct mirror_writer *writer, u32 subtype, unsigned int payload_size)
{
	const unsigned int padded_size = ALIGN(payload_size, sizeof(u64));
	struct perfmirror_synth *synth;
	void *body, *payload;

	body = mirror_writer_add(writer, PERFMIRROR_RECORD_SYNTH, 0,
				 sizeof(*synth) - sizeof(synth->header) + padded_size);
	if (!body)
		return NULL;

	synth = body - sizeof(synth->header);
	synth->subtype = subtype;
	synth->reserved = 0;
	synth->id = writer->id;
	synth->pid = writer->pids.pid;
	synth->tid = writer->pids.tid;
	synth->cpu = writer->cpu_nr;
	synth->payload_size = payload_size;
	synth->time = writer->time;

	payload = synth + 1;
	if (padded_size != payload_size)
		*(u64 *)(payload + padded_size - sizeof(u64)) = 0;
	return payload;
}

bool mirror_write_synth(struct mirror_writer *writer, u32 subtype, const void *payload,
			unsigned int payload_size)
{
	void *room = mirror_add_synth(writer, subtype, payload_size);

	if (room)
		memcpy(room, payload, payload_size);
	return room;
}
