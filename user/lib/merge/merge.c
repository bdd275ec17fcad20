// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Merges perf's samples and our side-band by time. The result has perf's events and
 * features unchanged, so our records are given the sample_id of one of those events.
 */
#include "merge/merge.h"

#define KNOWN_FLAGS (PERFMIRROR_RECORDER_BUILD_IDS | PERFMIRROR_RECORDER_CACHE)

/* The most that a record and its companion can grow by their new sample_ids. */
#define MAX_GROWTH (2 * 6 * sizeof(__u64))

static int flush(struct merge *merge)
{
	struct batch batch = { merge->batch, merge->used };

	merge->used = 0;
	return batch.size ? perfmirror__pipeline_append(&merge->pipeline, &batch, true) : 0;
}

static int make_room(struct merge *merge, size_t size)
{
	return size > sizeof(merge->batch) - merge->used ? flush(merge) : 0;
}

/* Such as its lists of threads and CPUs, and the units of its events. */
static int take_tool_record(void *context, const struct perf_event_header *record)
{
	struct merge *merge = context;
	int err;

	if (record->type == TOOL_RECORD_FINISHED_ROUND || record->type == TOOL_RECORD_TRACING_DATA)
		return 0;
	err = flush(merge);
	if (err)
		return err;
	return perfmirror__sink_append(&merge->pipeline.sink, (const char *)record, record->size);
}

static bool is_kernel_code(const struct perfmirror_record *record)
{
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
	return record->type == PERF_RECORD_KSYMBOL || record->type == PERF_RECORD_BPF_EVENT;
}

/* Copies @raw, which ends in a sample_id as @attr has it, with @id as perf's event has it. */
static int convert(struct merge *merge, const struct merge_input *input,
		   const struct perf_event_header *raw, const struct perf_event_attr *attr,
		   struct sample_id id)
{
	const struct perfmirror_event *event = merge->tracking;
	const size_t old_id_size = perfmirror__sample_id_size(attr);
	struct perf_event_header *copy = (void *)(merge->batch + merge->used);
	size_t size;

	if (raw->size < sizeof(*raw) + old_id_size || raw->size % sizeof(__u64))
		return fail_with(EBADMSG, "%s has a record without a sample_id", input->path);
	id.id = event->nr_ids ? event->ids[0] : 0;
	size = (char *)perfmirror__put_sample_id(mempcpy(copy, raw, raw->size - old_id_size),
						 event->attr, &id) -
	       (char *)copy;
	if (size > PERFMIRROR_MAX_RECORD_SIZE)
		return fail_with(E2BIG, "%s has a record that is too large for perf's sample_id",
				 input->path);
	copy->size = size;
	merge->used += size;

	/* None of perf's events has lost these, so their totals do not count them. */
	if (copy->type == PERF_RECORD_LOST)
		memset(copy + 1, 0, sizeof(id.id));
	if (copy->type == PERFMIRROR_RECORD_SYNTH) {
		((struct perfmirror_synth *)copy)->id = id.id;
		wrap_synth((struct perfmirror_synth *)copy);
	}
	return 0;
}

static int add_at_start(struct merge *merge, const struct perfmirror_record *record)
{
	const struct task_event subject = task_event_of(record);
	const struct sample_id id = {
		.pid = subject.pid,
		.tid = subject.tid,
		.time = merge->overlap.perf_start,
	};

	return convert(merge, &merge->perf, record->raw, record->event->attr, id);
}

static int add_perf_record(struct merge *merge, const struct perfmirror_record *record)
{
	/* If perf was the command of our recording, that has outlasted it. */
	const bool ours_goes_on = merge->mirror.record || merge->opts.perf_pid;
	const int verdict = perfmirror__overlap_judge_perfs(&merge->overlap, record, ours_goes_on);
	int err;

	merge->perf_has_started |= is_real_time(record->time);
	if (verdict == VERDICT_DROP)
		return 0;
	err = make_room(merge, record->raw->size + MAX_GROWTH);
	if (err)
		return err;
	/* Those of --tail-synthesize come too late for that. */
	if (verdict == VERDICT_KEEP_AT_START && !merge->perf_has_started && record->event)
		return add_at_start(merge, record);
	merge->result.samples += record->type == PERF_RECORD_SAMPLE;
	memcpy(merge->batch + merge->used, record->raw, record->raw->size);
	merge->used += record->raw->size;
	return 0;
}

static int add_mirror_record(struct merge *merge, const struct perfmirror_record *record)
{
	const struct perfmirror_companion *companion = record->companion;
	const struct sample_id id = {
		.pid = record->pid,
		.tid = record->tid,
		.time = record->time,
		.cpu = record->cpu,
	};
	int ret;

	/* perf has listed the kernel's code itself. A loss counts whoever wrote the record. */
	if (is_kernel_code(record) || (merge->opts.perf_pid && record->type != PERF_RECORD_LOST &&
				       record->pid == merge->opts.perf_pid))
		return 0;
	ret = perfmirror__overlap_judge_ours(&merge->overlap, record);
	if (ret < 0 || ret == VERDICT_DROP)
		return ret < 0 ? ret : 0;

	if (record->nr_in_body)
		return fail_with(EINVAL,
				 "cannot merge %s: %s has fields in its records that perf's attr "
				 "does not ask for; use 'perfmirror run'",
				 merge->mirror.path, record->inserted[0]->type->name);

	merge->result.side_band++;
	ret = make_room(merge, 2 * (size_t)RECORD_SIZE_LIMIT + MAX_GROWTH);
	if (!ret)
		ret = convert(merge, &merge->mirror, record->raw, &merge->mirror_attr, id);
	if (ret || !companion || companion->raw == record->raw)
		return ret;
	return convert(merge, &merge->mirror, companion->raw, &merge->mirror_attr, id);
}

static bool is_perfs_turn(const struct merge *merge)
{
	const struct perfmirror_record *perf = merge->perf.record, *mirror = merge->mirror.record;

	if (!perf || !mirror)
		return perf;
	return (is_real_time(perf->time) ? perf->time : merge->overlap.perf_start) < mirror->time;
}

static int interleave(struct merge *merge)
{
	int err = perfmirror__merge_advance(&merge->perf);

	if (!err)
		err = perfmirror__merge_advance(&merge->mirror);
	while (!err && (merge->perf.record || merge->mirror.record)) {
		struct merge_input *input = is_perfs_turn(merge) ? &merge->perf : &merge->mirror;

		if (input == &merge->perf)
			err = add_perf_record(merge, input->record);
		else
			err = add_mirror_record(merge, input->record);
		if (!err)
			err = perfmirror__merge_advance(input);
	}
	return err ? err : flush(merge);
}

static int open_output(struct merge *merge)
{
	const struct event_table *table = &merge->perf.reader->events;
	const struct perfmirror_event **events = calloc(table->count, sizeof(void *));
	const struct recording_info facts = {
		.events = events,
		.nr_events = table->count,
		.stream_flags = merge->stream_flags,
		.fields_inside = merge->fields_inside,
		.boot_id = merge->boot_id,
		.compression_level = merge->opts.compression_level,
		.foreign_features = merge->features,
		.nr_foreign_features = merge->nr_features,
	};
	struct perfmirror_output_opts output;
	int err = events ? perfmirror__copy_output_opts(&output, merge->opts.output) :
			   fail_no_memory();

	for (size_t i = 0; i < table->count && !err; i++)
		events[i] = perfmirror__events_at(table, i);
	if (!err)
		err = perfmirror__sink_open(&merge->pipeline.sink, &output, &facts, NULL,
					    &merge->file);
	free(events);
	return err;
}

static int read_perfs_ids(const struct merge *merge, struct build_id_table *table)
{
	return perfmirror__ids_read(table, merge->id_feature.data, merge->id_feature.size);
}

static int write_output(struct merge *merge)
{
	struct pipeline *pipeline = &merge->pipeline;
	const struct namer_opts naming = {
		.attr = merge->tracking->attr,
		.events = &merge->perf.reader->events,
		.decoder = &merge->decoder,
		.stream_flags = merge->stream_flags,
		.info = &merge->info,
		.ids = merge->store ? &pipeline->ids : NULL,
		.store = merge->store,
		.flags = merge->opts.flags,
	};
	int err;

	merge->overlap.ids = &merge->perf_ids;
	merge->overlap.our_attr = &merge->mirror_attr;
	err = perfmirror__overlap_open(&merge->overlap);
	if (!err)
		err = read_perfs_ids(merge, &merge->perf_ids.table);
	if (!err && naming.ids)
		err = perfmirror__perf_ids_reserve(&merge->perf_ids, naming.ids);
	if (!err)
		err = perfmirror__pipeline_start(pipeline, &naming,
						 (int)merge->opts.compression_level);
	if (!err)
		err = interleave(merge);
	/* The rest of them, such as the kernel's. */
	if (!err)
		err = read_perfs_ids(merge, &pipeline->ids);
	if (err)
		return err;
	merge->result.cache_error =
		perfmirror__cacher_finish(perfmirror__store_cacher(merge->store));
	return perfmirror__pipeline_finish(pipeline);
}

static bool is_incomplete(const struct merge_input *input)
{
	const struct perfmirror_reader_info *info = &input->reader->info;

	return info->truncated || info->malformed || info->skipped;
}

static int run(struct merge *merge)
{
	const struct file_store_opts store = {
		.flags = merge->opts.flags,
		.find_id = perfmirror__perf_ids_find,
		.context = &merge->perf_ids,
	};
	int err;

	if (merge->opts.flags & ~(__u64)KNOWN_FLAGS)
		return fail_with(EINVAL, "unknown flags %#llx for a merge", merge->opts.flags);
	if (!merge->opts.perf_path || !merge->opts.mirror_path)
		return fail_with(EINVAL, "a merge needs two files");
	merge->perf.path = merge->opts.perf_path;
	merge->mirror.path = merge->opts.mirror_path;
	err = check_compression_level(merge->opts.compression_level);
	if (!err)
		err = perfmirror__merge_open_inputs(merge, take_tool_record);
	if (!err)
		err = perfmirror__store_open(&store, &merge->store);
	if (!err)
		err = open_output(merge);
	if (err)
		return err;

	err = write_output(merge);
	if (!err)
		err = perfmirror__sink_publish(&merge->pipeline.sink);
	if (err)
		perfmirror__output_undo(&merge->pipeline.sink.output);
	merge->result.perf_incomplete = is_incomplete(&merge->perf);
	merge->result.mirror_incomplete = is_incomplete(&merge->mirror);
	return err;
}

int perfmirror_merge(const struct perfmirror_merge_opts *opts,
		     struct perfmirror_merge_result *result)
{
	struct merge *merge = calloc(1, sizeof(*merge));
	int err;

	if (!merge)
		return fail_no_memory();
	err = copy_opts(&merge->opts, opts, perfmirror_merge_opts, perf_pid) ?: run(merge);
	merge->result.size = min_size(result->size, sizeof(merge->result));
	memcpy(result, &merge->result, merge->result.size);

	perfmirror__pipeline_free(&merge->pipeline);
	perfmirror__store_close(merge->store);
	perfmirror_reader_close(merge->perf.reader);
	perfmirror_reader_close(merge->mirror.reader);
	for (size_t i = 0; i < merge->nr_features; i++)
		free(merge->features[i].data);
	free(merge->id_feature.data);
	perfmirror__perf_ids_free(&merge->perf_ids);
	perfmirror__overlap_close(&merge->overlap);
	free(merge);
	return err;
}
