// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Each COMPRESSED record is a zstd frame of its own, with whole records in it. So a file
 * can end after any of them, and another run can follow.
 */
#include <zstd.h>

#include "file/write/deflater.h"
#include "file/write/sink.h"

/* A frame that decompresses to nothing pads each record to a multiple of 8 bytes. */
struct skippable_frame {
	__u32 magic;
	__u32 size;
};

#define MAX_FRAME_SIZE                                                   \
	(PERFMIRROR_MAX_RECORD_SIZE - sizeof(struct perf_event_header) - \
	 sizeof(struct skippable_frame))

struct deflater {
	ZSTD_CCtx *zstd;
	int level;
	/* How many bytes to try in one frame. It follows how well they compress. */
	size_t chunk_size;
	char *out;
	size_t used, room;
};

int perfmirror__deflater_open(int level, struct deflater **deflater)
{
	struct deflater *self = calloc(1, sizeof(*self));

	*deflater = self;
	if (!self)
		return fail_no_memory();
	self->zstd = ZSTD_createCCtx();
	self->level = level;
	self->chunk_size = MAX_UNPACKED_SIZE;
	return self->zstd ? 0 : fail_no_memory();
}

/* Returns false if they do not fit in one record. */
static bool pack(struct deflater *self, const char *records, size_t size)
{
	struct perf_event_header *header = (void *)(self->out + self->used);
	const size_t packed = ZSTD_compressCCtx(self->zstd, header + 1, MAX_FRAME_SIZE, records,
						size, self->level);
	const struct skippable_frame padding = { htole32(ZSTD_MAGIC_SKIPPABLE_START),
						 htole32(align8(packed) - packed) };

	if (ZSTD_isError(packed))
		return false;
	memset(mempcpy((char *)(header + 1) + packed, &padding, sizeof(padding)), 0,
	       align8(packed) - packed);
	*header = (struct perf_event_header){
		.type = TOOL_RECORD_COMPRESSED,
		.size = sizeof(*header) + align8(packed) + sizeof(padding),
	};
	self->used += header->size;
	if (packed < MAX_FRAME_SIZE / 3)
		self->chunk_size = min_size(2 * self->chunk_size, MAX_UNPACKED_SIZE);
	return true;
}

/* Returns how many bytes it has taken. The smallest chunk has room for any record and its companion. */
static size_t take_chunk(struct deflater *self, const char *records, size_t size)
{
	for (;;) {
		const size_t chunk = perfmirror__whole_records_within(records, size,
								      self->chunk_size);

		if (pack(self, records, chunk))
			return chunk;
		if (self->chunk_size <= RECORD_SIZE_LIMIT) {
			memcpy(self->out + self->used, records, chunk);
			self->used += chunk;
			return chunk;
		}
		self->chunk_size /= 2;
	}
}

int perfmirror__deflate(struct deflater *deflater, struct batch *batch)
{
	deflater->used = 0;
	for (size_t done = 0; done < batch->size;) {
		if (!array_reserve(deflater->out, deflater->used + RECORD_SIZE_LIMIT,
				   &deflater->room))
			return fail_no_memory();
		done += take_chunk(deflater, batch->data + done, batch->size - done);
	}
	*batch = (struct batch){ deflater->out, deflater->used };
	return 0;
}

void perfmirror__deflater_close(struct deflater *deflater)
{
	if (!deflater)
		return;
	ZSTD_freeCCtx(deflater->zstd);
	free(deflater->out);
	free(deflater);
}
