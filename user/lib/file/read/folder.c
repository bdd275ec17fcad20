// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Opens the parts of a folder, and takes them in turns so that few records wait to be sorted.
 *
 * A part has no rounds, and is only nearly in time order: an interrupt can come between
 * taking a record's time and writing it. So a first pass measures by how much each part's
 * records are late. That tells, at any later point, how old a record can still come.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/perf_data.h"
#include "file/read/folder.h"

#define HEADER_FILE "data"
#define PART_PREFIX HEADER_FILE "."

/* Each turn starts with a look at all parts, so it should not be too short. */
#define RECORDS_PER_TURN 64

struct folder_part {
	struct source source;
	/* The newest time so far, and the most by which any record lags behind that. */
	__u64 newest;
	__u64 lateness;
};

static int is_part(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen(PART_PREFIX);

	return !strncmp(entry->d_name, PART_PREFIX, strlen(PART_PREFIX)) && *number &&
	       !number[strspn(number, "0123456789")];
}

static int count_parts(int folder_fd)
{
	struct dirent **entries;
	const int count = scandirat(folder_fd, ".", &entries, is_part, NULL);

	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return count;
}

/* Opens @file, whose name for messages is in @source already. Does not wait for a FIFO. */
static int open_in(int folder_fd, const char *file, struct source *source)
{
	const int fd = openat(folder_fd, file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat status;

	perfmirror__source_init(source, fd, fd >= 0);
	if (fd < 0 || fstat(fd, &status))
		return fail_with_errno(errno, "cannot open %s", source->name);
	if (!S_ISREG(status.st_mode))
		return fail_with(EBADMSG, "%s is not a regular file", source->name);
	source->seekable = true;
	source->file_size = status.st_size;
	return 0;
}

int perfmirror__folder_fail_missing(const struct source *data, size_t index)
{
	return fail_with(EBADMSG,
			 "%s.%zu is missing; to read the rest, put an empty file in its place",
			 data->name, index);
}

static int add_part(struct folder *folder, int folder_fd, const struct source *data, int index)
{
	struct folder_part *part = calloc(1, sizeof(*part));
	char file[32];
	int err;

	if (!part)
		return fail_no_memory();
	snprintf(file, sizeof(file), PART_PREFIX "%d", index);
	snprintf(part->source.name, PATH_MAX, "%.*s.%d", PATH_MAX - 16, data->name, index);
	err = open_in(folder_fd, file, &part->source);
	if (!err && part->source.file_size) {
		folder->parts[folder->nr_parts++] = part;
		return 0;
	}
	perfmirror__source_close(&part->source);
	free(part);
	return err == -ENOENT ? perfmirror__folder_fail_missing(data, index) : err;
}

static int open_files(struct folder *folder, int folder_fd, struct source *data)
{
	const int count = count_parts(folder_fd);
	const size_t length = strlen(data->name);
	int err;

	if (count < 0)
		return fail_unreadable(data, -count);
	if (faccessat(folder_fd, HEADER_FILE, F_OK, 0) && errno == ENOENT)
		return fail_with(EISDIR, "%s is a folder, and not one that perf record wrote",
				 data->name);
	snprintf(data->name + length, sizeof(data->name) - length, "%s" HEADER_FILE,
		 data->name[length - 1] == '/' ? "" : "/");
	err = open_in(folder_fd, HEADER_FILE, data);
	if (err || !count)
		return err;

	folder->has_parts = true;
	folder->parts = calloc(count, sizeof(struct folder_part *));
	if (!folder->parts)
		return fail_no_memory();
	for (int i = 0; i < count && !err; i++)
		err = add_part(folder, folder_fd, data, i);
	return err;
}

/* @source is the folder itself, and becomes its file "data". */
int perfmirror__folder_open(struct folder *folder, struct source *source)
{
	const bool owns_fd = source->owns_fd;
	const int fd = source->fd;
	int err;

	source->owns_fd = false;
	err = open_files(folder, fd, source);
	if (owns_fd)
		close(fd);
	return err;
}

static void rewind_part(struct folder_part *part)
{
	perfmirror__source_restart(&part->source);
	perfmirror__source_seek(&part->source, 0, part->source.file_size);
	part->newest = 0;
}

static void note_time(struct folder_part *part, __u64 time)
{
	part->newest = max_u64(part->newest, time);
	part->lateness = max_u64(part->lateness, part->newest - time);
}

/* Damage ends the pass. It is reported when the part is read for its records. */
static void measure_part(struct folder_part *part, struct decoder *decoder,
			 const struct event_table *events)
{
	struct perf_event_header *record;
	int ret;

	rewind_part(part);
	do {
		ret = perfmirror__source_next(&part->source, &record);
		if (ret > 0 && perfmirror__decode(decoder, events, record) == DECODE_OK &&
		    is_real_time(decoder->record.time))
			note_time(part, decoder->record.time);
	} while (ret >= 0 && !part->source.ended);
	rewind_part(part);
}

/* The first pass, which must come before the first turn. */
void perfmirror__folder_measure(struct folder *folder, struct decoder *decoder,
				const struct event_table *events)
{
	for (size_t i = 0; i < folder->nr_parts; i++)
		measure_part(folder->parts[i], decoder, events);
}

/* Counts a record of the current part. */
void perfmirror__folder_note(struct folder *folder, __u64 time)
{
	note_time(folder->current, time);
	folder->turn_left--;
}

static __u64 oldest_to_come(const struct folder_part *part)
{
	return part->newest > part->lateness ? part->newest - part->lateness : 0;
}

/* Returns the part that holds the others back, or NULL once all have ended. */
struct source *perfmirror__folder_next_turn(struct folder *folder)
{
	if (folder->current && folder->current->source.ended)
		perfmirror__source_close(&folder->current->source);
	folder->current = NULL;
	folder->turn_left = RECORDS_PER_TURN;
	folder->safe_time = ~0ULL;
	folder->memory = 0;

	for (size_t i = 0; i < folder->nr_parts; i++) {
		struct folder_part *part = folder->parts[i];

		if (part->source.ended)
			continue;
		folder->memory += perfmirror__inflater_memory(part->source.inflater);
		if (oldest_to_come(part) < folder->safe_time) {
			folder->safe_time = oldest_to_come(part);
			folder->current = part;
		}
	}
	return folder->current ? &folder->current->source : NULL;
}

void perfmirror__folder_close(struct folder *folder)
{
	for (size_t i = 0; i < folder->nr_parts; i++) {
		perfmirror__source_close(&folder->parts[i]->source);
		free(folder->parts[i]);
	}
	free(folder->parts);
}
