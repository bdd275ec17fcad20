// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the items of a COMPANION, and makes them part of the record before it. */
#include "decode/decoder.h"

static enum decode_result decode_items(struct decoder *decoder, const struct perf_event_header *raw,
				       struct cursor *payload)
{
	struct perfmirror_companion *companion = &decoder->companion;

	*companion = (struct perfmirror_companion){ .raw = raw };
	while (payload->left) {
		const __u32 type = take_u32(payload);
		const __u32 size = take_u32(payload);
		const void *data = take_bytes(payload, align8(size));

		if (payload->overrun)
			return DECODE_MALFORMED;
		if (type == PERFMIRROR_ITEM_FILE_ID) {
			if (size < sizeof(*companion->file_id))
				return DECODE_MALFORMED;
			companion->file_id = data;
		}
	}
	decoder->record.companion = companion;
	return DECODE_OK;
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

/* Adds @companion to the record just decoded. If it is malformed, that record stays as it is. */
enum decode_result perfmirror__join_companion(struct decoder *decoder,
					      const struct perfmirror_synth *companion)
{
	struct cursor payload = cursor_over(companion + 1, companion->payload_size);

	if (companion->payload_size > companion->header.size - sizeof(*companion) ||
	    decode_items(decoder, &companion->header, &payload) != DECODE_OK)
		return DECODE_MALFORMED;
	if (decoder->record.type == PERF_RECORD_MMAP2 && !decoder->mmap.build_id)
		decoder->mmap.file_id = decoder->companion.file_id;
	return DECODE_OK;
}
