// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Appends records to a perf.data file or a pipe. A file stays valid if a write is cut short. */
#include <sys/stat.h>
#include <unistd.h>

#include "file/write/sink.h"

int perfmirror__sink_open(struct sink *sink, const struct perfmirror_output_opts *opts,
			  const struct recording_info *facts, struct io_loop *loop,
			  struct replacement *unnamed)
{
	struct builder start = {};
	int err;

	memset(sink, 0, sizeof(*sink));
	sink->loop = loop;
	err = perfmirror__output_open(&sink->output, opts, unnamed);
	if (err)
		return err;

	err = perfmirror__preamble_build(&sink->preamble, facts, !sink->output.created, &start);
	if (!err) {
		err = perfmirror__write_all(sink->output.fd, start.data, start.size);
		if (err)
			err = fail_with_errno(-err, "cannot write %s", sink->output.name);
	}
	free(start.data);
	if (err) {
		perfmirror__output_undo(&sink->output);
		perfmirror__output_close(&sink->output);
	}
	/* Without O_TMPFILE, a kill leaves the file behind. It must not pass for a recording. */
	if (sink->output.unnamed)
		sink->preamble.header.magic = 0;
	return err;
}

int perfmirror__sink_publish(struct sink *sink)
{
	const struct replacement *file = sink->output.unnamed;
	const __u64 magic = PERF_DATA_MAGIC;

	if (file && pwrite(file->fd, &magic, sizeof(magic), 0) != sizeof(magic))
		return fail_with_errno(errno, "cannot write %s", sink->output.name);
	return perfmirror__output_publish(&sink->output);
}

static size_t table_size(const struct sink *sink)
{
	return sink->preamble.nr_features * sizeof(struct file_section);
}

static size_t round_size(const struct sink *sink)
{
	return sink->holds_round ? 0 : sizeof(sink->preamble.tail.round);
}

static size_t tail_size(const struct sink *sink)
{
	return round_size(sink) + table_size(sink);
}

static struct write_request records_and_tail(struct sink *sink, const char *records, size_t size,
					     off_t offset)
{
	char *tail = (char *)&sink->preamble.tail + sizeof(sink->preamble.tail.round) -
		     round_size(sink);

	return (struct write_request){
		.iov = { { (void *)records, size }, { tail, tail_size(sink) } },
		.offset = offset,
	};
}

static struct write_request header_write(struct file_header *header)
{
	return (struct write_request){ .iov = { { header, sizeof(*header) } } };
}

/*
 * The feature table has to follow the data directly, so new records overwrite
 * it. These four writes leave a valid file wherever they are cut off:
 *
 * 1. All that lies beyond the old table. Readers ignore it so far. Only this
 *    step takes time, or space on the disk.
 * 2. A header without features, which gives up the old table.
 * 3. The bytes that take the old table's place.
 * 4. A header with the new size, and the features again.
 *
 * perf refuses tracepoints without their formats. So a file with those does
 * without the second, and takes the last two as one.
 */
static int overwrite_table(struct sink *sink, struct write_request new, struct file_header *grown)
{
	struct file_header featureless = sink->preamble.header;
	struct write_request steps[] = { new, header_write(&featureless), new,
					 header_write(grown) };
	struct iovec *overlap = steps[2].iov;
	int err;

	_Static_assert(ARRAY_SIZE(steps) <= LOOP_MAX_WRITES, "the ring is too small");
	perfmirror__write_request_advance(&steps[0], table_size(sink));
	memset(featureless.features, 0, sizeof(featureless.features));
	overlap[0].iov_len = min_size(overlap[0].iov_len, table_size(sink));
	overlap[1].iov_len = table_size(sink) - overlap[0].iov_len;
	if (!(grown->features[0] & 1 << FEATURE_TRACING_DATA) || sink->output.unnamed)
		return perfmirror__write_in_order(sink->loop, sink->output.fd, steps, 4);

	err = perfmirror__write_in_order(sink->loop, sink->output.fd, steps, 1);
	if (err || perfmirror__write_both(sink->output.fd, steps + 2))
		return err;
	return perfmirror__write_in_order(sink->loop, sink->output.fd, steps + 1, 3);
}

static int append_to_file(struct sink *sink, const char *records, size_t size)
{
	struct file_header grown = sink->preamble.header;
	int err;

	grown.data.size += size + round_size(sink);
	err = overwrite_table(sink, records_and_tail(sink, records, size, data_end(sink)), &grown);
	if (err)
		return err;
	sink->preamble.header = grown;
	sink->appended += size;
	return 0;
}

/* A record is not whole without its companion. */
size_t perfmirror__whole_records_within(const char *records, size_t size, size_t room)
{
	size_t used = 0, last = 0;

	while (used < size) {
		const struct perf_event_header *header = (const void *)(records + used);

		if (used + header->size > room)
			return is_companion_header(header) ? last : used;
		last = used;
		used += header->size;
	}
	return used;
}

/* The file is valid even if this fails. */
static void drop_failed_write(const struct sink *sink)
{
	TEMP_FAILURE_RETRY(ftruncate(sink->output.fd, data_end(sink) + table_size(sink)));
}

/* When the disk is full, the failed write may still have got space. Save the records that fit. */
static void save_what_fits(struct sink *sink, const char *records, size_t size)
{
	const off_t needed = data_end(sink) + tail_size(sink);
	struct stat status;

	if (fstat(sink->output.fd, &status))
		return;
	if (status.st_size > needed) {
		size = perfmirror__whole_records_within(records, size, status.st_size - needed);
		if (size)
			append_to_file(sink, records, size);
	}
	drop_failed_write(sink);
}

static int append_to_pipe(struct sink *sink, const char *records, size_t size)
{
	struct write_request request = records_and_tail(sink, records, size, -1);
	const int err = perfmirror__write_in_order(sink->loop, sink->output.fd, &request, 1);

	if (!err)
		sink->appended += size;
	return err;
}

static int fail_write(const struct sink *sink)
{
	errno = -sink->error;
	if (sink->output.created && !sink->output.unnamed)
		return fail_with(errno, "cannot write %s: %m; it holds the records up to here",
				 sink->output.name);
	return fail_with_errno(errno, "cannot write %s", sink->output.name);
}

/* @records must be whole and aligned, with SYNTH records wrapped. */
int perfmirror__sink_append(struct sink *sink, const char *records, size_t size)
{
	if (size && !sink->error) {
		if (sink->output.created)
			sink->error = append_to_file(sink, records, size);
		else
			sink->error = append_to_pipe(sink, records, size);
		if (sink->error && sink->output.created)
			save_what_fits(sink, records, size);
	}
	return sink->error ? fail_write(sink) : 0;
}

int perfmirror__sink_take(struct sink *sink, struct builder *built)
{
	const int err = built->out_of_memory ?
				fail_no_memory() :
				perfmirror__sink_append(sink, built->data, built->size);

	free(built->data);
	return err;
}

static int append_feature(struct sink *sink, struct builder *out, enum file_feature id,
			  const void *data, size_t size)
{
	perfmirror__begin_record(out, TOOL_RECORD_FEATURE, 0);
	add_u64(out, id);
	perfmirror__add_bytes(out, data, size);
	perfmirror__end_record(out);
	return perfmirror__sink_take(sink, out);
}

/*
 * perf applies a feature as soon as it reads it. Two FINISHED_ROUND records make it
 * process all earlier records first, with the old clock.
 */
int perfmirror__write_new_clock(struct sink *sink, const struct perfmirror_wall_clock *pair)
{
	const struct perf_event_header rounds[] = { sink->preamble.tail.round,
						    sink->preamble.tail.round };
	const struct clock_data data = clock_data_of(pair);
	struct builder out = {};

	perfmirror__add_bytes(&out, rounds, sizeof(rounds));
	return append_feature(sink, &out, FEATURE_CLOCK_DATA, &data, sizeof(data));
}

/* A kill can take away the features in the header, and perf cannot unpack without this one. */
int perfmirror__write_compression(struct sink *sink, __u32 level)
{
	const struct compression_data data = compression_data_of(level);
	struct builder out = {};

	return append_feature(sink, &out, FEATURE_COMPRESSED, &data, sizeof(data));
}

int perfmirror__sink_patch(struct sink *sink, off_t offset, const void *data, size_t size)
{
	struct write_request request = { .iov = { { (void *)data, size } }, .offset = offset };

	if (!sink->error)
		sink->error = perfmirror__write_in_order(sink->loop, sink->output.fd, &request, 1);
	return sink->error ? fail_write(sink) : 0;
}

/* Only now is the size of this feature known, so it is the one that lies after the table. */
int perfmirror__sink_add_build_ids(struct sink *sink, const char *records, size_t size)
{
	const struct preamble *preamble = &sink->preamble;
	struct file_header grown = preamble->header;
	const size_t before = __builtin_popcountll(grown.features[0] &
						   ((1 << FEATURE_BUILD_ID) - 1));
	const size_t new_size = table_size(sink) + sizeof(struct file_section);
	struct file_section table[MAX_FEATURES + 1];
	const struct write_request new = {
		.iov = { { table, new_size }, { (void *)records, size } },
		.offset = data_end(sink),
	};

	if (!sink->output.created || sink->error)
		return sink->error ? fail_write(sink) : 0;
	for (size_t i = 0; i < preamble->nr_features; i++)
		table[i + (i >= before)] = preamble->tail.features[i];
	table[before] = (struct file_section){ data_end(sink) + new_size, size };
	grown.features[0] |= 1 << FEATURE_BUILD_ID;

	sink->error = overwrite_table(sink, new, &grown);
	if (!sink->error)
		return 0;
	drop_failed_write(sink);
	return fail_write(sink);
}

int perfmirror__sink_close(struct sink *sink)
{
	return perfmirror__output_close(&sink->output);
}
