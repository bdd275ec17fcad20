// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Recognises a perf.data file, and reads its header, attrs and feature sections. */
#include <unistd.h>

#include "file/read/file_reader.h"

/* Far larger than any attr so far. */
#define MAX_ATTR_SIZE 4096
/* The oldest perf.data files have no feature bitmap. */
#define SHORT_HEADER_SIZE offsetof(struct file_header, features)

/* A section's offset counts from the start of its recording. */
static bool is_inside(const struct perfmirror_reader *reader, struct file_section section)
{
	const __u64 size = reader->main.file_size - reader->recording.start;

	return reader->main.file_size >= reader->recording.start && section.offset <= size &&
	       section.size <= size - section.offset;
}

/* The sections can lie in any order, and the recording ends with the last of them. */
static void note_section(struct recording *recording, struct file_section section)
{
	recording->end = max_u64(recording->end, recording->start + section.offset + section.size);
}

static int fail_truncated(const struct perfmirror_reader *reader, __u64 size)
{
	return fail_with(EBADMSG, "%s is truncated: it ends at offset %llu, inside its header",
			 reader->main.name, size);
}

static int fail_header(const struct perfmirror_reader *reader, const char *what, __u64 offset)
{
	return fail_damaged(&reader->main, what, reader->recording.start + offset);
}

static int read_at(struct perfmirror_reader *reader, struct file_section section, void *data)
{
	const __u64 offset = reader->recording.start + section.offset;

	if (!is_inside(reader, section))
		return fail_truncated(reader, reader->main.file_size);
	note_section(&reader->recording, section);
	for (size_t done = 0; done < section.size;) {
		const ssize_t count = TEMP_FAILURE_RETRY(pread(reader->main.fd, (char *)data + done,
							       section.size - done, offset + done));

		if (count <= 0)
			return count ? fail_unreadable(&reader->main, errno) :
				       fail_truncated(reader, offset + done);
		done += count;
	}
	return 0;
}

/* The caller frees *@data, even after a failure. */
static int read_section(struct perfmirror_reader *reader, struct file_section section, void **data)
{
	*data = NULL;
	if (!is_inside(reader, section))
		return fail_truncated(reader, reader->main.file_size);
	*data = section.size < SSIZE_MAX ? malloc(section.size + 1) : NULL;
	return *data ? read_at(reader, section, *data) : fail_no_memory();
}

static int read_events(struct perfmirror_reader *reader, const struct file_header *header)
{
	const size_t attr_size = header->attr_size - sizeof(struct file_section);
	char entry[MAX_ATTR_SIZE + sizeof(struct file_section)];
	struct file_section place = { header->attrs.offset, header->attr_size };
	int err = 0;

	if (header->attr_size > sizeof(entry) ||
	    header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section))
		return fail_header(reader, "an impossible attr size",
				   offsetof(struct file_header, attr_size));
	if (header->attrs.size < header->attr_size)
		return fail_header(reader, "an empty list of events",
				   offsetof(struct file_header, attrs));

	for (__u64 left = header->attrs.size / header->attr_size; left && !err; left--) {
		struct file_section list;
		void *ids;

		err = read_at(reader, place, entry);
		if (err)
			break;
		memcpy(&list, entry + attr_size, sizeof(list));
		/* Lists that overlap could otherwise take any amount of memory. */
		if (list.size > reader->main.file_size - reader->id_bytes)
			return fail_header(reader, "an impossible list of ids", place.offset);
		reader->id_bytes += list.size;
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
	void *data;
	int err;

	err = read_section(reader, section, &data);
	if (!err && reader->listener.feature)
		err = reader->listener.feature(reader->listener.context, feature, data,
					       section.size);
	if (!err)
		err = perfmirror__read_feature(reader, feature, cursor_over(data, section.size));
	free(data);
	return err;
}

static bool has_feature(const struct file_header *header, unsigned int feature)
{
	return header->features[feature / 64] >> feature % 64 & 1;
}

static int read_features(struct perfmirror_reader *reader, const struct file_header *header)
{
	struct recording *recording = &reader->recording;
	struct file_section entry = { header->data.offset + header->data.size, sizeof(entry) };
	struct file_section section;
	int err = 0;

	recording->table.offset = entry.offset;
	for (unsigned int feature = 0; feature < 8 * sizeof(header->features) && !err; feature++) {
		if (!has_feature(header, feature))
			continue;
		recording->features_truncated = !is_inside(reader, entry);
		if (recording->features_truncated)
			break;
		err = read_at(reader, entry, &section);
		if (err)
			break;
		recording->features_truncated = !is_inside(reader, section);
		if (recording->features_truncated)
			break;
		note_section(recording, section);
		if (perfmirror__feature_is_used(feature) || reader->listener.feature)
			err = read_feature(reader, feature, section);
		entry.offset += entry.size;
		recording->table.size += entry.size;
	}
	return err;
}

static int find_data(struct perfmirror_reader *reader, const struct file_header *header)
{
	const __u64 start = reader->recording.start;
	struct source *source = &reader->main;
	__u64 end;

	if (header->data.offset < header->size ||
	    __builtin_add_overflow(header->data.offset, header->data.size, &end) ||
	    __builtin_add_overflow(start, end, &end))
		return fail_header(reader, "an impossible place for the data",
				   offsetof(struct file_header, data));
	if (start + header->data.offset > source->file_size)
		return fail_truncated(reader, source->file_size);
	source->unfinished = !header->data.size;
	perfmirror__source_seek(source, start + header->data.offset,
				source->unfinished ? source->file_size : end);
	note_section(&reader->recording, header->data);
	return 0;
}

static int start_file_mode(struct perfmirror_reader *reader, const struct pipe_header *start)
{
	struct source *source = &reader->main;
	struct file_header header = { 0 };
	int err;

	err = perfmirror__source_make_seekable(source);
	if (!err)
		err = read_at(reader, (struct file_section){ 0, start->size }, &header);
	/* The file may be growing. Data is written before the header, so get the size again. */
	if (!err)
		err = perfmirror__source_update_size(source);
	if (!err)
		err = read_events(reader, &header);
	if (!err)
		err = find_data(reader, &header);
	if (err)
		return err;

	/* A killed perf has set the bit, but not written the feature that could take this back. */
	reader->recording.needs_parts = has_feature(&header, FEATURE_DIR_FORMAT);
	if (!source->unfinished)
		err = read_features(reader, &header);
	if (!err && reader->recording.needs_parts &&
	    (!reader->is_folder || reader->recording.start))
		return fail_with(EOPNOTSUPP,
				 "%s is one file of a recording by 'perf record --threads'; "
				 "name its folder instead",
				 source->name);
	return err;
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
		{ TRACING_DATA_MAGIC, "a trace.dat file of trace-cmd" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const size_t length = strlen(formats[i].magic);

		if (size >= length && !memcmp(start, formats[i].magic, length))
			return fail_with(EBADMSG, "%s is not a perf.data file: it is %s",
					 reader->main.name, formats[i].what);
	}
	return fail_with(EBADMSG, "%s is not a perf.data file: it does not start with PERFILE2",
			 reader->main.name);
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
		return fail_with(ENODATA, "%s is empty", reader->main.name);
	if (start->magic == bswap_64(magic) || (old && is_header_size(bswap_64(start->size))))
		return fail_with(EOPNOTSUPP,
				 "%s was recorded on a machine of the other byte order; "
				 "read it there, or with perf",
				 reader->main.name);
	if (!old && memcmp(start, &magic, magic_size))
		return not_perf_data(reader, (const char *)start, size);
	if (size < sizeof(*start))
		return fail_truncated(reader, reader->recording.start + size);
	if (!is_header_size(start->size))
		return fail_header(reader, "an impossible header size", sizeof(start->magic));
	return 0;
}

/* @bytes has the size of a struct pipe_header. */
bool perfmirror__is_header(const void *bytes)
{
	struct pipe_header start;

	memcpy(&start, bytes, sizeof(start));
	return is_perf_data_magic(&start.magic) &&
	       (is_header_size(start.size) || is_header_size(bswap_64(start.size)));
}

/* Starts a recording where the main source is, and leaves that at the first record. */
int perfmirror__read_header(struct perfmirror_reader *reader)
{
	struct source *source = &reader->main;
	struct pipe_header start = { 0 };
	int size, err;

	reader->recording = (struct recording){ .start = source->input.offset };
	source->data_end = source->input.offset + sizeof(start);
	size = perfmirror__input_peek(&source->input, &start, sizeof(start));
	err = size < 0 ? fail_unreadable(source, -size) : recognise(reader, &start, size);
	if (err)
		return err;

	reader->info.pipe_mode = start.size == sizeof(start);
	if (!reader->info.pipe_mode)
		return start_file_mode(reader, &start);
	perfmirror__input_take(&source->input, NULL, sizeof(start));
	source->data_end = source->file_size;
	return 0;
}
