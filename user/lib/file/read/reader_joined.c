// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds out what follows a recording: nothing, another that was joined to it, or stray bytes. */
#include <stdio.h>
#include <unistd.h>

#include "file/read/file_reader.h"

#define SECTOR_SIZE 512

/* Room for a table with every feature. */
#define MAX_TABLE_SIZE (256 * sizeof(struct file_section))

static bool read_exactly(const struct source *source, void *data, size_t size, __u64 offset)
{
	return TEMP_FAILURE_RETRY(pread(source->fd, data, size, offset)) == (ssize_t)size;
}

/* Returns 1 with the source at the first header found, 0 if there is none, or an error. */
static int search_header(struct source *source, __u64 offset)
{
	struct pipe_header bytes;
	int count;

	perfmirror__source_seek(source, offset, source->file_size);
	while ((count = perfmirror__input_peek(&source->input, &bytes, sizeof(bytes))) ==
	       sizeof(bytes)) {
		if (perfmirror__is_header(&bytes))
			return 1;
		perfmirror__input_take(&source->input, NULL, 1);
	}
	return count < 0 ? fail_unreadable(source, -count) : 0;
}

/*
 * A file of ours is valid while a batch is being added, and so may have that batch after
 * its end. Then its header has no features for the moment, or the batch's copy of the
 * feature table comes last, or the kernel has cut the write short at the end of a block.
 */
static bool ends_in_unfinished_batch(const struct perfmirror_reader *reader)
{
	const struct recording *recording = &reader->recording;
	const struct file_section table = recording->table;
	const struct source *source = &reader->main;
	const __u64 table_end = recording->start + table.offset + table.size;
	const __u64 extra = source->file_size - recording->end;
	/* After a small batch, only the end of the new table is beyond the old one. */
	const size_t size = min_u64(extra, table.size);
	char old[MAX_TABLE_SIZE], new[MAX_TABLE_SIZE];

	if (!reader->info.format)
		return false;
	if (!table.size || !((source->file_size - recording->start) % SECTOR_SIZE))
		return true;
	return read_exactly(source, old, size, table_end - size) &&
	       read_exactly(source, new, size, source->file_size - size) && !memcmp(old, new, size);
}

/* Returns 1 with the source at the next header, 0 if there is none, or an error. */
static int look_past_sections(struct perfmirror_reader *reader)
{
	struct source *source = &reader->main;
	const __u64 end = reader->recording.end;
	__u64 magic;
	int ret;

	if (!source->truncated && end == source->file_size)
		return 0;
	if (!source->truncated && read_exactly(source, &magic, sizeof(magic), end) &&
	    is_perf_data_magic(&magic)) {
		perfmirror__source_seek(source, end, end);
		return 1;
	}

	/* A task can put such bytes in a name, so a header in any other place is not trusted. */
	ret = search_header(source, source->record_offset);
	if (ret > 0)
		return fail_with(
			EBADMSG,
			"%s has another recording at offset %llu, after one that was cut short; "
			"read the files one at a time",
			source->name, source->input.offset);
	if (!ret && !source->truncated && !ends_in_unfinished_batch(reader))
		reader->info.stray_bytes = source->file_size - end;
	return ret;
}

static void forget_recording(struct perfmirror_reader *reader)
{
	struct perfmirror_reader_info *info = &reader->info;

	perfmirror__events_forget(&reader->events);
	perfmirror__source_restart(&reader->main);
	perfmirror__sorter_free(&reader->sorter);
	decoder_forget(&reader->decoder);
	info->format = 0;
	info->has_clock = false;
	info->stream_flags = 0;
	info->boot_id = NULL;
	info->run++;
}

static int start_recording(struct perfmirror_reader *reader)
{
	char cause[sizeof(reader->error_message)];
	int err;

	forget_recording(reader);
	err = perfmirror__read_header(reader);
	if (!err) {
		reader->recording_ended = false;
		return 0;
	}
	snprintf(cause, sizeof(cause), "%s", perfmirror_last_error());
	return fail_with(-err, "%s (in the recording that starts at offset %llu)", cause,
			 reader->recording.start);
}

/* Call this once all of a recording's records are out. Starts the next, or sets @at_end. */
int perfmirror__read_next_recording(struct perfmirror_reader *reader)
{
	int ret = reader->main.at_header;

	if (!ret && !reader->info.pipe_mode)
		ret = look_past_sections(reader);
	if (ret > 0)
		return start_recording(reader);
	reader->at_end = true;
	return ret;
}
