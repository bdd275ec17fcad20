/* SPDX-License-Identifier: GPL-2.0-only */
/* SYNTH records, and the companions of perf's records. */
#ifndef MIRROR_RECORD_SYNTH_H
#define MIRROR_RECORD_SYNTH_H

#include "record/writer.h"

void *mirror_add_synth(struct mirror_writer *writer, u32 subtype, unsigned int payload_size);
bool mirror_write_synth(struct mirror_writer *writer, u32 subtype, const void *payload,
			unsigned int payload_size);
void *mirror_add_with_companion(struct mirror_writer *writer, u32 type, u16 misc,
				unsigned int body_size, unsigned int items_size, void **items);
void *mirror_put_item(void *room, u32 type, const void *data, unsigned int size);

/* The room that an item with @size bytes of data takes in a companion. */
static inline unsigned int mirror_item_size(unsigned int size)
{
	return sizeof(struct perfmirror_item) + ALIGN(size, sizeof(u64));
}

#endif /* MIRROR_RECORD_SYNTH_H */
