// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Fetches the records of one file or pipe, as they lie there. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode/tracing_data.h"
#include "file/perf_data.h"
#include "file/read/source.h"

static ssize_t read_from_pipe(int fd, void *buffer, size_t size)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };

	for (;;) {
		const ssize_t count = read(fd, buffer, size);

		if (count >= 0)
			return count;
		if (errno == EAGAIN)
			poll(&readable, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
}

static ssize_t read_from_file(struct source *source, void *buffer, size_t size)
{
	const __u64 end = min_u64(source->data_end, source->file_size);
	ssize_t count;

	if (source->read_offset >= end)
		return 0;
	size = min_u64(size, end - source->read_offset);
	count = TEMP_FAILURE_RETRY(pread(source->fd, buffer, size, source->read_offset));
	if (count < 0)
		return -errno;
	source->read_offset += count;
	return count;
}

static ssize_t fill(void *context, char *buffer, size_t size)
{
	struct source *source = context;

	return source->seekable ? read_from_file(source, buffer, size) :
				  read_from_pipe(source->fd, buffer, size);
}

/* @source must be zeroed, but for its name. */
void perfmirror__source_init(struct source *source, int fd, bool owns_fd)
{
	source->fd = fd;
	source->owns_fd = owns_fd;
	source->input.fill = fill;
	source->input.source = source;
}

/* Each byte keeps its offset, so what has been consumed becomes a hole in the copy. */
static int copy_rest(struct source *source, int to)
{
	struct input *input = &source->input;
	const char *bytes = input->buffer + input->start;
	ssize_t count = input->end - input->start;

	if (lseek(to, input->offset, SEEK_SET) < 0)
		return -errno;
	do {
		const int err = perfmirror__write_all(to, bytes, count);

		if (err)
			return err;
		bytes = input->buffer;
		count = read_from_pipe(source->fd, input->buffer, sizeof(input->buffer));
	} while (count > 0);
	return count;
}

static int copy_to_temp_file(struct source *source)
{
	const char *dir = secure_getenv("TMPDIR");
	char path[PATH_MAX];
	int fd, err;

	dir = dir && *dir ? dir : P_tmpdir;
	snprintf(path, sizeof(path), "%s/perfmirror.XXXXXX", dir);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return fail_with_errno(errno, "cannot copy %s to a file in %s", source->name, dir);
	unlink(path);
	err = copy_rest(source, fd);
	if (source->owns_fd)
		close(source->fd);
	source->fd = fd;
	source->owns_fd = true;
	return err ? fail_with_errno(-err, "cannot copy %s to a file in %s", source->name, dir) : 0;
}

int perfmirror__source_update_size(struct source *source)
{
	struct stat status;

	if (fstat(source->fd, &status))
		return fail_unreadable(source, errno);
	source->file_size = status.st_size;
	return 0;
}

/* The rest of a pipe is copied to a temporary file. Call perfmirror__source_seek() next. */
int perfmirror__source_make_seekable(struct source *source)
{
	const struct input *input = &source->input;
	const off_t position = input->offset + input->end - input->start;
	int err = 0;

	if (!source->seekable && lseek(source->fd, 0, SEEK_CUR) != position)
		err = copy_to_temp_file(source);
	source->seekable = true;
	return err ?: perfmirror__source_update_size(source);
}

/* Goes on with the bytes from @offset to @end. */
void perfmirror__source_seek(struct source *source, __u64 offset, __u64 end)
{
	source->read_offset = offset;
	source->data_end = end;
	source->input.offset = offset;
	source->input.start = 0;
	source->input.end = 0;
}

/* Forgets the records so far, and how they ended. */
void perfmirror__source_restart(struct source *source)
{
	perfmirror__inflater_free(source->inflater);
	source->inflater = NULL;
	source->inflated = NULL;
	source->unfinished = false;
	source->ended = false;
	source->truncated = false;
	source->at_header = false;
}

static bool is_inside_record(struct source *source)
{
	if (!source->at_header && input_has_leftover(&source->input))
		return true;
	return source->inflater && input_has_leftover(&source->inflater->input);
}

static int fetch_inflated(struct source *source, struct perf_event_header **record)
{
	const int ret = perfmirror__input_next(source->inflated, record);

	/* perf compresses only what the kernel wrote, and attrs would pile up without limit. */
	if (ret == INPUT_RECORD && (*record)->type != TOOL_RECORD_ATTR)
		return 1;
	source->inflated = NULL;
	if (ret != INPUT_EMPTY)
		return fail_damaged(source, "bad compressed data", source->record_offset);
	return 0;
}

static int fetch_plain(struct source *source, struct perf_event_header **record)
{
	int ret;

	source->record_offset = source->input.offset;
	ret = perfmirror__input_next(&source->input, record);
	if (ret == INPUT_RECORD)
		return 1;
	if (ret < 0)
		return fail_unreadable(source, -ret);
	/* After a crash, a file that was being written can end in zeros. */
	if (ret == INPUT_BAD_SIZE && !source->unfinished)
		return fail_damaged(source, "an impossible record size", source->record_offset);
	source->ended = true;
	source->at_header = ret == INPUT_MAGIC;
	source->truncated = is_inside_record(source);
	return 0;
}

/* These records are followed by bytes that their header does not count. */
static int take_payload(struct source *source, struct perf_event_header **record)
{
	struct cursor body = cursor_over_body(*record);
	const bool is_trace = (*record)->type == TOOL_RECORD_AUXTRACE;
	const __u64 size = is_trace ? take_u64(&body) : take_u32(&body);
	const bool is_wanted = !is_trace && size <= MAX_TRACING_DATA_SIZE;
	int ret;

	if (body.overrun || source->inflated)
		return fail_damaged(source, "an impossible trace record", source->record_offset);
	/* simpleperf's header does count them. */
	if (!is_trace && size <= body.left)
		return 0;

	free(source->payload);
	source->payload = is_wanted ? malloc(size) : NULL;
	source->payload_size = size;
	if (is_wanted && !source->payload)
		return fail_no_memory();
	/* Reading on moves the input's buffer. */
	source->payload_record = (struct perf_event_header){ .type = (*record)->type,
							     .size = sizeof(**record) };
	*record = &source->payload_record;
	ret = perfmirror__input_take(&source->input, source->payload, size);
	if (!ret) {
		source->ended = true;
		source->truncated = true;
	}
	return ret < 0 ? fail_unreadable(source, -ret) : ret && is_wanted;
}

static int start_inflating(struct source *source, const struct perf_event_header *record)
{
	const int err = source->inflated ? -EBADMSG :
					   perfmirror__inflater_feed(&source->inflater, record);

	if (err == -EBADMSG)
		return fail_damaged(source, "bad compressed data", source->record_offset);
	source->inflated = err ? NULL : &source->inflater->input;
	return err;
}

/* Takes one step. Returns 1 with a record, 0 without one, or an error. */
int perfmirror__source_next(struct source *source, struct perf_event_header **record)
{
	const int ret = source->inflated ? fetch_inflated(source, record) :
					   fetch_plain(source, record);

	if (ret <= 0)
		return ret;
	switch ((*record)->type) {
	case TOOL_RECORD_TRACING_DATA:
	case TOOL_RECORD_AUXTRACE:
		return take_payload(source, record);
	case TOOL_RECORD_COMPRESSED:
	case TOOL_RECORD_COMPRESSED2:
		return start_inflating(source, *record);
	default:
		return 1;
	}
}

/* The name stays valid. */
void perfmirror__source_close(struct source *source)
{
	if (source->owns_fd)
		close(source->fd);
	source->owns_fd = false;
	free(source->payload);
	source->payload = NULL;
	perfmirror__inflater_free(source->inflater);
	source->inflater = NULL;
}
