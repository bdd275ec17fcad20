// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Recognises a perf.data file, and reads its header, attrs and feature sections. */
#include <byteswap.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/file_reader.h"

/* Far larger than any attr so far. */
#define MAX_ATTR_SIZE 4096
/* The oldest perf.data files have no feature bitmap. */
#define SHORT_HEADER_SIZE offsetof(struct file_header, features)

static ssize_t read_some(int fd, void *buffer, size_t size)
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

static ssize_t fill_from_pipe(void *source, char *buffer, size_t size)
{
	const struct perfmirror_reader *reader = source;

	return read_some(reader->fd, buffer, size);
}

static ssize_t fill_from_file(void *source, char *buffer, size_t size)
{
	struct perfmirror_reader *reader = source;
	const __u64 end = reader->data_end < reader->file_size ? reader->data_end :
								 reader->file_size;
	ssize_t count;

	if (reader->read_offset >= end)
		return 0;
	if (size > end - reader->read_offset)
		size = end - reader->read_offset;
	count = TEMP_FAILURE_RETRY(pread(reader->fd, buffer, size, reader->read_offset));
	if (count < 0)
		return -errno;
	reader->read_offset += count;
	return count;
}

static bool is_inside(const struct perfmirror_reader *reader, struct file_section section)
{
	return section.offset <= reader->file_size &&
	       section.size <= reader->file_size - section.offset;
}

static int fail_truncated(const struct perfmirror_reader *reader, __u64 size)
{
	return fail_with(EBADMSG, "%s is truncated: it ends at offset %llu, inside its header",
			 reader->name, size);
}

static int read_at(const struct perfmirror_reader *reader, struct file_section section, void *data)
{
	if (!is_inside(reader, section))
		return fail_truncated(reader, reader->file_size);
	for (size_t done = 0; done < section.size;) {
		const ssize_t count = TEMP_FAILURE_RETRY(pread(reader->fd, (char *)data + done,
							       section.size - done,
							       section.offset + done));

		if (count <= 0)
			return count ? fail_unreadable(reader, errno) :
				       fail_truncated(reader, section.offset + done);
		done += count;
	}
	return 0;
}

/* The caller frees *@data, even after a failure. */
static int read_section(const struct perfmirror_reader *reader, struct file_section section,
			void **data)
{
	*data = NULL;
	if (!is_inside(reader, section))
		return fail_truncated(reader, reader->file_size);
	*data = section.size < SSIZE_MAX ? malloc(section.size + 1) : NULL;
	return *data ? read_at(reader, section, *data) : fail_no_memory();
}

static int read_events(struct perfmirror_reader *reader, const struct file_header *header)
{
	const size_t attr_size = header->attr_size - sizeof(struct file_section);
	char entry[MAX_ATTR_SIZE + sizeof(struct file_section)];
	struct file_section place = { header->attrs.offset, header->attr_size };
	/* A crafted file with overlapping lists could otherwise take any amount of memory. */
	__u64 room_for_ids = reader->file_size;
	int err = 0;

	if (header->attr_size > sizeof(entry) ||
	    header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section))
		return fail_damaged(reader, "an impossible attr size",
				    offsetof(struct file_header, attr_size));
	if (header->attrs.size < header->attr_size)
		return fail_damaged(reader, "an empty list of events",
				    offsetof(struct file_header, attrs));

	for (__u64 left = header->attrs.size / header->attr_size; left && !err; left--) {
		struct file_section list;
		void *ids;

		err = read_at(reader, place, entry);
		if (err)
			break;
		memcpy(&list, entry + attr_size, sizeof(list));
		if (list.size > room_for_ids)
			return fail_damaged(reader, "an impossible list of ids", place.offset);
		room_for_ids -= list.size;
		err = read_section(reader, list, &ids);
		if (!err)
			err = perfmirror__events_add(&reader->events, entry, attr_size, ids,
						     list.size / sizeof(__u64));
		free(ids);
		place.offset += place.size;
	}
	return err;
}

static int read_feature(struct perfmirror_reader *reader, unsigned int feature,
			struct file_section section)
{
	struct cursor body;
	void *data;
	int err;

	err = read_section(reader, section, &data);
	if (!err) {
		body = cursor_over(data, section.size);
		err = perfmirror__read_feature(reader, feature, &body);
	}
	free(data);
	return err;
}

static int read_features(struct perfmirror_reader *reader, const struct file_header *header)
{
	struct file_section entry = { reader->data_end, sizeof(entry) }, section;
	int err = 0;

	for (unsigned int feature = 0; feature < 8 * sizeof(header->features) && !err; feature++) {
		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;
		reader->features_truncated = !is_inside(reader, entry);
		if (reader->features_truncated)
			break;
		err = read_at(reader, entry, &section);
		if (err)
			break;
		reader->features_truncated = !is_inside(reader, section);
		if (reader->features_truncated)
			break;
		if (perfmirror__feature_is_used(feature))
			err = read_feature(reader, feature, section);
		entry.offset += entry.size;
	}
	return err;
}

static int copy_rest(struct perfmirror_reader *reader, int to)
{
	for (;;) {
		const ssize_t count = read_some(reader->fd, reader->input.buffer,
						INPUT_BUFFER_SIZE);
		int err;

		if (count <= 0)
			return count;
		err = perfmirror__write_all(to, reader->input.buffer, count);
		if (err)
			return err;
	}
}

/* File mode needs seeking, so input from a pipe is first copied to a temporary file. */
static int copy_to_temp_file(struct perfmirror_reader *reader, const struct pipe_header *start)
{
	const char *dir = secure_getenv("TMPDIR");
	char path[PATH_MAX];
	int fd, err;

	dir = dir && *dir ? dir : P_tmpdir;
	snprintf(path, sizeof(path), "%s/perfmirror.XXXXXX", dir);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return fail_with_errno(errno, "cannot copy %s to a file in %s", reader->name, dir);
	unlink(path);
	err = perfmirror__write_all(fd, start, sizeof(*start));
	if (!err)
		err = copy_rest(reader, fd);
	if (reader->owns_fd)
		close(reader->fd);
	reader->fd = fd;
	reader->owns_fd = true;
	return err ? fail_with_errno(-err, "cannot copy %s to a file in %s", reader->name, dir) : 0;
}

static int update_file_size(struct perfmirror_reader *reader)
{
	struct stat status;

	if (fstat(reader->fd, &status))
		return fail_unreadable(reader, errno);
	reader->file_size = status.st_size;
	return 0;
}

static int start_file_mode(struct perfmirror_reader *reader, const struct pipe_header *start)
{
	struct file_header header = { 0 };
	int err = 0;

	if (lseek(reader->fd, 0, SEEK_CUR) != sizeof(*start))
		err = copy_to_temp_file(reader, start);
	if (!err)
		err = update_file_size(reader);
	if (!err)
		err = read_at(reader, (struct file_section){ 0, start->size }, &header);
	/* The file may be growing. Data is written before the header, so get the size again. */
	if (!err)
		err = update_file_size(reader);
	if (!err)
		err = read_events(reader, &header);
	if (err)
		return err;

	if (header.data.offset < start->size ||
	    __builtin_add_overflow(header.data.offset, header.data.size, &reader->data_end))
		return fail_damaged(reader, "an impossible place for the data",
				    offsetof(struct file_header, data));
	if (header.data.offset > reader->file_size)
		return fail_truncated(reader, reader->file_size);
	reader->read_offset = header.data.offset;
	reader->input.offset = header.data.offset;
	reader->input.fill = fill_from_file;
	reader->unfinished = !header.data.size;
	if (!reader->unfinished)
		return read_features(reader, &header);
	reader->data_end = reader->file_size;
	return 0;
}

static int not_perf_data(const struct perfmirror_reader *reader, const char *start, size_t size)
{
	static const struct {
		const char *magic;
		const char *what;
	} formats[] = {
		{ "\177ELF", "an ELF file" },
		{ "\x1f\x8b", "compressed with gzip; unpack it first" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first" },
		{ "\3757zXZ", "compressed with xz; unpack it first" },
		{ "BZh", "compressed with bzip2; unpack it first" },
		{ "\x17\x08\x44tracing", "a trace.dat file of trace-cmd" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const size_t length = strlen(formats[i].magic);

		if (size >= length && !memcmp(start, formats[i].magic, length))
			return fail_with(EBADMSG, "%s is not a perf.data file: it is %s",
					 reader->name, formats[i].what);
	}
	return fail_with(EBADMSG, "%s is not a perf.data file: it does not start with PERFILE2",
			 reader->name);
}

static bool is_header_size(__u64 size)
{
	return size == sizeof(struct pipe_header) || size == sizeof(struct file_header) ||
	       size == SHORT_HEADER_SIZE;
}

static int recognise(const struct perfmirror_reader *reader, const struct pipe_header *start,
		     size_t size)
{
	const size_t magic_size = min_size(size, sizeof(start->magic));
	const bool old = !memcmp(start, PERF_DATA_OLD_MAGIC, magic_size);
	const __u64 magic = PERF_DATA_MAGIC;

	if (!size)
		return fail_with(ENODATA, "%s is empty", reader->name);
	if (start->magic == bswap_64(magic) || (old && is_header_size(bswap_64(start->size))))
		return fail_with(EOPNOTSUPP,
				 "%s was recorded on a machine of the other byte order; "
				 "read it there, or with perf",
				 reader->name);
	if (!old && memcmp(start, &magic, magic_size))
		return not_perf_data(reader, (const char *)start, size);
	if (size < sizeof(*start))
		return fail_truncated(reader, size);
	if (!is_header_size(start->size))
		return fail_damaged(reader, "an impossible header size", sizeof(start->magic));
	return 0;
}

/* Leaves reader->input at the first record. */
int perfmirror__read_header(struct perfmirror_reader *reader)
{
	struct pipe_header start = { 0 };
	size_t size = 0;
	ssize_t count;
	int err;

	do {
		count = read_some(reader->fd, (char *)&start + size, sizeof(start) - size);
		if (count == -EISDIR)
			return fail_with(EISDIR, "%s is a folder, not a perf.data file",
					 reader->name);
		if (count < 0)
			return fail_unreadable(reader, -count);
		size += count;
	} while (count && size < sizeof(start));
	err = recognise(reader, &start, size);
	if (err)
		return err;

	reader->input.source = reader;
	if (start.size != sizeof(start))
		return start_file_mode(reader, &start);
	reader->info.pipe_mode = true;
	reader->input.offset = sizeof(start);
	reader->input.fill = fill_from_pipe;
	return 0;
}
