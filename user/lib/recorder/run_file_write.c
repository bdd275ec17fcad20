// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes each batch from its read buffer, with the records that perf needs before it. */
#include <unistd.h>

#include "recorder/notices.h"
#include "recorder/run_file.h"
#include "symbols/bpf_code.h"

/* A smaller change in the offset between the two clocks is noise, not a step of the clock. */
#define CLOCK_TOLERANCE_NS 100000

static bool is_clock_step(const struct run_file *file, const struct perfmirror_synth *synth)
{
	const struct perfmirror_wall_clock *pair = (const void *)(synth + 1), *known = &file->clock;

	return synth->subtype == PERFMIRROR_SYNTH_WALL_CLOCK && pair->clockid >= 0 &&
	       llabs((__s64)(pair->wall_ns - pair->clock_ns - known->wall_ns + known->clock_ns)) >
		       CLOCK_TOLERANCE_NS;
}

/*
 * A command's records start at its exec, with no FORK. If an earlier run had the same
 * pid, perf would keep that process's mappings unless it sees a FORK.
 */
static int write_first_fork(struct run_file *file, const struct perfmirror_record *first)
{
	const __u32 tasks[] = { first->pid, getpid(), first->tid, getpid() };
	struct builder out = {};

	perfmirror__begin_record(&out, PERF_RECORD_FORK,
				 PERF_RECORD_MISC_FORK_EXEC | PERFMIRROR_MISC_SYNTHETIC);
	perfmirror__add_bytes(&out, tasks, sizeof(tasks));
	add_u64(&out, first->time);
	perfmirror__end_own_record(&out, dummy_event(file->series), first->pid, first->tid,
				   first->time);
	return perfmirror__sink_take(&file->pipeline.sink, &out);
}

static int describe_kernel(struct run_file *file, __u64 time)
{
	const struct series *series = file->series;
	int err = 0;

	if (series->kernel_image.start)
		err = perfmirror__kernel_maps_write(&file->kernel_maps, "/proc/modules",
						    &series->kernel_image, time);
	if (err || !wants_bpf_programs(series))
		return err;
	return perfmirror__write_bpf_programs(&file->pipeline.sink, dummy_event(series),
					      series->stream->raw_numbers, time);
}

/* Adds what perf needs before the batch's first record. Decoding a PROTO_TYPE also learns it. */
static int prepare_for_record(struct run_file *file, const struct batch *batch)
{
	const struct perf_event_header *header = (const void *)batch->data;
	const struct perfmirror_synth *synth = (const void *)header;
	struct perfmirror_stream *stream = file->series->stream;
	const struct perfmirror_record *record = &stream->decoder.record;
	int err = 0;

	if (!record_fits(header, batch->size) ||
	    perfmirror__decode(&stream->decoder, &stream->events, header) == DECODE_MALFORMED)
		return fail_bad_record();

	if (header->type == PERFMIRROR_RECORD_SYNTH) {
		if (is_clock_step(file, synth)) {
			memcpy(&file->clock, synth + 1, sizeof(file->clock));
			err = perfmirror__write_new_clock(&file->pipeline.sink, &file->clock);
			if (!err && file->pipeline.namer)
				err = perfmirror__namer_flush(file->pipeline.namer, synth->time);
		}
	} else if (file->fork_due && !record->synthetic && record->pid != ~0U) {
		file->fork_due = false;
		err = write_first_fork(file, record);
	}
	if (err || file->has_records)
		return err;
	file->has_records = true;
	return describe_kernel(file, record->time);
}

/*
 * Walks the record headers, up to the end of the batch or to the next notice, and wraps
 * the SYNTH records. Returns the bytes walked. Without samples, this loop is all that
 * the recorder does for each record.
 */
static size_t scan_batch(struct run_file *file, const struct batch *batch, __u64 *records)
{
	/* While a FORK is due, stop after one record, so that prepare_for_record() sees each. */
	char *const start = batch->data, *const end = start + (file->fork_due ? 1 : batch->size);
	char *next = start;
	__u64 skipped = 0, count = 0;

	if (file->pipeline.namer && !file->fork_due)
		next += perfmirror__namer_skip_samples(file->pipeline.namer, batch, &skipped);
	while (next < end) {
		const struct perf_event_header *header = (const void *)next;
		const size_t size = header->size;

		if (unlikely(!size))
			break;
		if (unlikely(header->type == PERFMIRROR_RECORD_SYNTH)) {
			if (next != start && is_notice((const void *)next))
				break;
			wrap_synth((void *)next);
		}
		next += size;
		count++;
	}
	*records = skipped + count;
	return next - start;
}

static __u64 count_records(const char *data, size_t size)
{
	__u64 count = 0;

	for (size_t offset = 0; offset < size; count++)
		offset += ((const struct perf_event_header *)(data + offset))->size;
	return count;
}

int perfmirror__run_file_write(struct run_file *file, struct batch *batch, bool caught_up)
{
	struct perfmirror_recorder_info *info = &file->series->info;
	struct batch part = { .data = batch->data };
	int err = prepare_for_record(file, batch);
	__u64 records;

	if (err)
		return err;
	part.size = scan_batch(file, batch, &records);
	if (part.size > batch->size)
		return fail_bad_record();
	err = perfmirror__pipeline_append(&file->pipeline, &part,
					  caught_up && part.size == batch->size);
	if (err)
		records = count_records(batch->data, part.size);
	info->records += records;
	info->bytes += part.size;
	batch->data += part.size;
	batch->size -= part.size;
	return err;
}
