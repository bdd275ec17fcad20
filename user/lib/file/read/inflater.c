// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decompresses the output of perf record -z. All COMPRESSED records form one zstd stream. */
#include "decode/cursor.h"
#include "file/perf_data.h"
#include "file/read/input.h"

/* Decompresses at most @size bytes, so that memory does not depend on the compression ratio. */
static ssize_t inflate_some(void *source, char *buffer, size_t size)
{
	struct inflater *inflater = source;
	ZSTD_outBuffer out = { .dst = buffer, .size = size };
	ZSTD_inBuffer *in = &inflater->compressed;

	do {
		const size_t ret = ZSTD_decompressStream(inflater->zstd, &out, in);

		if (ZSTD_isError(ret))
			return -EBADMSG;
	} while (!out.pos && in->pos < in->size);
	/* Drop the pointer into the COMPRESSED record, whose buffer is about to be reused. */
	if (in->pos == in->size)
		*in = (ZSTD_inBuffer){ .src = "" };
	return out.pos;
}

static struct inflater *new_inflater(void)
{
	struct inflater *inflater = calloc(1, sizeof(*inflater));

	if (!inflater)
		return NULL;
	inflater->zstd = ZSTD_createDStream();
	if (!inflater->zstd) {
		free(inflater);
		return NULL;
	}
	inflater->input.fill = inflate_some;
	inflater->input.source = inflater;
	return inflater;
}

/* Creates the inflater on first use. @compressed must stay valid until INPUT_EMPTY. */
int perfmirror__inflater_feed(struct inflater **inflater,
			      const struct perf_event_header *compressed)
{
	struct cursor body = cursor_over_body(compressed);
	const bool padded = compressed->type == TOOL_RECORD_COMPRESSED2;
	const __u64 size = padded ? take_u64(&body) : body.left;
	const void *data = take_bytes(&body, size);

	if (body.overrun)
		return -EBADMSG;
	if (!*inflater)
		*inflater = new_inflater();
	if (!*inflater)
		return fail_no_memory();
	(*inflater)->compressed = (ZSTD_inBuffer){ .src = data, .size = size };
	return 0;
}

/* The buffers are touched only as far as data has been decompressed into them. */
size_t perfmirror__inflater_memory(const struct inflater *inflater)
{
	if (!inflater)
		return 0;
	return min_u64(inflater->input.offset,
		       sizeof(*inflater) + ZSTD_sizeof_DStream(inflater->zstd));
}

void perfmirror__inflater_free(struct inflater *inflater)
{
	if (!inflater)
		return;
	ZSTD_freeDStream(inflater->zstd);
	free(inflater);
}
