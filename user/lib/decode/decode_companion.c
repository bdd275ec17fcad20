// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the items of a COMPANION, and makes them part of the record before it. */
#include "decode/decoder.h"

/* It has grown since its first version. The members that an item lacks are zero. */
static const struct perfmirror_exit_status *take_exit_status(struct decoder *decoder,
							     struct cursor *item)
{
	struct perfmirror_exit_status *status = &decoder->exit_status;
	const size_t size = min_size(item->left, sizeof(*status));
	const void *bytes = take_bytes(item, offsetofend(struct perfmirror_exit_status, max_rss));

	if (!bytes)
		return NULL;
	memset(status, 0, sizeof(*status));
	memcpy(status, bytes, size);
	if (size < offsetofend(struct perfmirror_exit_status, program_max_rss))
		status->flags |= PERFMIRROR_EXIT_NO_PROGRAM_RSS;
	return status;
}

static enum decode_result decode_item(struct decoder *decoder, __u32 type, struct cursor *item)
{
	struct perfmirror_companion *companion = &decoder->companion;

	switch (type) {
	case PERFMIRROR_ITEM_FILE_ID:
		companion->file_id = take_bytes(item, sizeof(*companion->file_id));
		break;
	case PERFMIRROR_ITEM_PROTO:
		return perfmirror__decode_extension(decoder, item);
	case PERFMIRROR_ITEM_BUILD_ID:
		companion->build_id = take_bytes(item, sizeof(*companion->build_id));
		if (!item->overrun &&
		    companion->build_id->size > sizeof(companion->build_id->bytes))
			return DECODE_MALFORMED;
		break;
	case PERFMIRROR_ITEM_CONTAINER:
		companion->container = take_bytes(item, sizeof(*companion->container));
		break;
	case PERFMIRROR_ITEM_ROOT:
		companion->root = take_bytes(item, sizeof(*companion->root));
		break;
	case PERFMIRROR_ITEM_EXIT_STATUS:
		companion->exit_status = take_exit_status(decoder, item);
		break;
	}
	return item->overrun ? DECODE_MALFORMED : DECODE_OK;
}

/* DECODE_UNKNOWN means that it has left out the fields of a prototype that was not described. */
static enum decode_result decode_items(struct decoder *decoder, const struct perf_event_header *raw,
				       struct cursor *payload)
{
	enum decode_result result = DECODE_OK;

	decoder->companion = (struct perfmirror_companion){ .raw = raw,
							    .extensions = decoder->extensions };
	decoder->proto_data_used = 0;
	while (payload->left) {
		const __u32 type = take_u32(payload);
		const __u32 size = take_u32(payload);
		struct cursor item = cursor_over(take_bytes(payload, align8(size)), size);

		result = payload->overrun		   ? DECODE_MALFORMED :
			 decode_item(decoder, type, &item) ?:
							     result;
		if (result == DECODE_MALFORMED)
			return result;
	}
	decoder->record.companion = &decoder->companion;
	return result;
}

enum decode_result perfmirror__decode_stray_companion(struct decoder *decoder,
						      struct cursor *payload)
{
	return decode_items(decoder, decoder->record.raw, payload);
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
	result = decode_items(decoder, &companion->header, &payload);
	if (result != DECODE_MALFORMED && (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2))
		add_to_mapping(&decoder->mmap, type == PERF_RECORD_MMAP2, &decoder->companion);
	return result;
}
