// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the items of a COMPANION, and makes them part of the record before it. */
#include "decode/decoder.h"

static enum decode_result decode_item(struct decoder *decoder, __u32 type, struct cursor *item)
{
	if (type == PERFMIRROR_ITEM_PROTO)
		return perfmirror__decode_extension(decoder, item);
	for (const struct record_field *row = perfmirror__item_fields; row->kind; row++) {
		const void **member = (void *)((char *)&decoder->companion + row->at.offset);

		if (row->item != type)
			continue;
		if (row->take)
			row->take(decoder, item);
		else
			*member = take_bytes(item, row->item_size);
	}
	return item->overrun ? DECODE_MALFORMED : DECODE_OK;
}

/* DECODE_UNKNOWN means that it has left out the fields of a prototype that was not described. */
enum decode_result perfmirror__decode_items(struct decoder *decoder, struct cursor *payload)
{
	const void *raw = payload->next - sizeof(struct perfmirror_synth);
	enum decode_result result = DECODE_OK;

	decoder->companion = (struct perfmirror_companion){ .raw = raw,
							    .extensions = decoder->extensions };
	decoder->proto_data_used = 0;
	while (payload->left) {
		const __u32 type = take_u32(payload);
		const __u32 size = take_u32(payload);
		struct cursor item = cursor_over(take_bytes(payload, align8(size)), size);

		if (payload->overrun)
			return DECODE_MALFORMED;
		result = decode_item(decoder, type, &item) ?: result;
		if (result == DECODE_MALFORMED)
			return result;
	}
	decoder->record.companion = &decoder->companion;
	return result;
}

/* Only the start of @next is read. A tool that rewrites a file can put it behind another record. */
bool perfmirror__is_companion_of(const struct perfmirror_synth *next,
				 const struct perfmirror_record *record)
{
	return next->header.type == PERFMIRROR_RECORD_SYNTH && next->header.size >= sizeof(*next) &&
	       next->subtype == PERFMIRROR_SYNTH_COMPANION &&
	       (!(record->fields & PERF_SAMPLE_TID) || next->tid == record->tid) &&
	       (!(record->fields & PERF_SAMPLE_TIME) || next->time == record->time);
}

static void add_to_mapping(struct perfmirror_mmap_record *map, bool is_mmap2,
			   const struct perfmirror_companion *companion)
{
	map->root = companion->root;
	if (map->build_id)
		return;
	map->file_build_id = companion->build_id;
	map->file_id = is_mmap2 ? companion->file_id : NULL;
}

/* Adds @companion to the record just decoded. If it is malformed, that record stays as it is. */
enum decode_result perfmirror__join_companion(struct decoder *decoder,
					      const struct perfmirror_synth *companion)
{
	struct cursor payload = cursor_over(companion + 1, companion->payload_size);
	const __u32 type = decoder->record.type;
	enum decode_result result;

	if (companion->payload_size > companion->header.size - sizeof(*companion))
		return DECODE_MALFORMED;
	result = perfmirror__decode_items(decoder, &payload);
	if (result != DECODE_MALFORMED && (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2))
		add_to_mapping(&decoder->mmap, type == PERF_RECORD_MMAP2, &decoder->companion);
	return result;
}
