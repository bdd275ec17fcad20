// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks that the two files of a merge are from one clock, one boot and one time. */
#include <stdio.h>

#include "merge/merge.h"

/* Within a boot, only a step of the time of day moves it against the other clocks. */
#define SAME_BOOT_TOLERANCE_NS ((__s64)NSEC_PER_SEC)

#define refuse(merge, why, ...)                                                \
	fail_with(EINVAL, "cannot merge %s with %s: " why, (merge)->perf.path, \
		  (merge)->mirror.path, ##__VA_ARGS__)

/* What a pass over one file finds. */
struct survey {
	__u64 first_time, last_time;
	/* Of perf's: the child of its first FORK, or 0. */
	__u32 first_child;
	/* Of ours: what it has in common with perf's. */
	bool same_boot;
	bool same_process;
};

int perfmirror__merge_advance(struct merge_input *input)
{
	int step;

	do
		step = perfmirror_reader_next(input->reader, &input->record);
	while (step > 0 && step != PERFMIRROR_STEP_RECORD);
	if (step <= 0)
		input->record = NULL;
	return step < 0 ? step : 0;
}

static int open_input(struct merge_input *input, const struct reader_listener *listener)
{
	const struct perfmirror_reader_opts opts = { .size = sizeof(opts), .path = input->path };

	perfmirror_reader_close(input->reader);
	return perfmirror__reader_open_with(&opts, listener, &input->reader);
}

static int keep_feature(void *context, __u32 id, const void *data, size_t size)
{
	struct merge *merge = context;
	struct raw_feature *feature = id == FEATURE_BUILD_ID ? &merge->id_feature :
							       &merge->features[merge->nr_features];

	/* These two tell how perf has stored its records. */
	if (id == FEATURE_DIR_FORMAT || id == FEATURE_COMPRESSED)
		return 0;
	if (id == FEATURE_AUXTRACE)
		return refuse(merge, "a hardware trace needs perf's own side-band");
	/* The output may add two of its own. */
	if (merge->nr_features + 2 >= MAX_FEATURES)
		return refuse(merge, "the first has too many features");
	*feature = (struct raw_feature){ id, malloc(size + 1), size };
	if (!feature->data)
		return fail_no_memory();
	memcpy(feature->data, data, size);
	merge->nr_features += id != FEATURE_BUILD_ID;
	return 0;
}

static int find_tracking_event(struct merge *merge)
{
	const struct perfmirror_event *event;

	merge->tracking = perfmirror_reader_event(merge->perf.reader, 0);
	for (size_t i = 0; (event = perfmirror_reader_event(merge->perf.reader, i)); i++) {
		if (event->attr->comm || event->attr->mmap)
			merge->tracking = event;
	}
	if (!merge->tracking->attr->sample_id_all ||
	    ~merge->tracking->attr->sample_type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME))
		return refuse(merge, "the first has no times; give perf record -T");
	return 0;
}

static void note_time(struct survey *survey, __u64 time)
{
	if (!is_real_time(time))
		return;
	if (!survey->first_time || time < survey->first_time)
		survey->first_time = time;
	survey->last_time = max_u64(survey->last_time, time);
}

static int check_single_run(const struct merge *merge, const struct merge_input *input)
{
	if (input->reader->info.run || input->reader->recording.start)
		return refuse(merge, "%s has several runs", input->path);
	return 0;
}

/* Returns 0 if it has none: the idle task is in any recording. */
static __u32 process_of(const struct perfmirror_record *record)
{
	const __u32 pid = task_event_of(record).pid;

	return pid < MAX_PIDS ? pid : 0;
}

static int note_perf_record(struct merge *merge, struct survey *survey)
{
	const struct perfmirror_record *record = merge->perf.record;

	note_time(survey, record->time);
	if (task_event_of(record).kind == TASK_BORN && !survey->first_child)
		survey->first_child = record->task->tid;
	marks_of(&merge->overlap, process_of(record))->in_perfs_file = true;
	if (!is_user_mapping(record))
		return 0;
	return perfmirror__perf_ids_note(&merge->perf_ids, record, false);
}

static int survey_perf(struct merge *merge, struct survey *survey)
{
	struct merge_input *input = &merge->perf;
	int err = open_input(input, NULL);

	if (!err && input->reader->info.pipe_mode)
		return refuse(merge,
			      "the first is in pipe mode; 'perf inject -o' makes a file of it");
	while (!err && !(err = perfmirror__merge_advance(input)) && input->record)
		err = note_perf_record(merge, survey);
	if (!err && !survey->first_time)
		note_time(survey, input->reader->info.has_clock ? input->reader->info.clock_ns : 0);
	merge->overlap.perf_start = survey->first_time;
	merge->overlap.perf_end = survey->last_time;
	if (!err && input->reader->info.format)
		return refuse(merge, "perfmirror wrote the first, where perf's file is expected");
	return err ?: check_single_run(merge, input);
}

static int note_mirror_record(struct merge *merge, struct survey *survey, __u32 first_child)
{
	const struct perfmirror_reader_info *perf = &merge->perf.reader->info;
	const struct perfmirror_record *record = merge->mirror.record;
	const __u32 pid = process_of(record);

	note_time(survey, record->time);
	if (record->wall_ns && llabs((__s64)(record->wall_ns - record->time - perf->wall_ns +
					     perf->clock_ns)) < SAME_BOOT_TOLERANCE_NS)
		survey->same_boot = true;
	/* perf has seen this fork too, so the child must inherit what perf knew at its start. */
	if (task_event_of(record).kind == TASK_BORN && record->task->tid == first_child &&
	    record->time <= merge->overlap.perf_start)
		merge->overlap.perf_start = record->time - 1;
	survey->same_process |= pid && marks_of(&merge->overlap, pid)->in_perfs_file;
	if (!is_user_mapping(record) || record->time > merge->overlap.perf_end)
		return 0;
	return perfmirror__perf_ids_note(&merge->perf_ids, record, true);
}

static int survey_mirror(struct merge *merge, struct survey *survey, const struct survey *perf)
{
	struct merge_input *input = &merge->mirror;
	const struct perfmirror_reader_info *info;
	int err = open_input(input, NULL);

	while (!err && !(err = perfmirror__merge_advance(input)) && input->record)
		err = note_mirror_record(merge, survey, perf->first_child);
	if (err)
		return err;
	info = &input->reader->info;
	if (!info->format)
		return refuse(merge, "perfmirror did not write the second");
	if (input->reader->events.count != 1)
		return refuse(merge, "the second has samples of its own");
	merge->mirror_attr = *perfmirror_reader_event(input->reader, 0)->attr;
	merge->stream_flags = info->stream_flags;
	merge->fields_inside = info->format >= FILE_FORMAT_FIELDS_INSIDE;
	snprintf(merge->boot_id, sizeof(merge->boot_id), "%s", info->boot_id ?: "");
	return check_single_run(merge, input);
}

/* perf's files have no boot id. But each boot has another offset between the clocks. */
static int check_agreement(const struct merge *merge, const struct survey *perf,
			   const struct survey *mirror)
{
	const struct perf_event_attr *theirs = merge->tracking->attr, *ours = &merge->mirror_attr;

	if (!theirs->use_clockid)
		return refuse(merge, "the first has perf's own clock; give perf record -k mono");
	if (!ours->use_clockid || theirs->clockid != ours->clockid)
		return refuse(merge, "they have different clocks; record both with the same -k");
	if (merge->perf.reader->info.has_clock && mirror->first_time && !mirror->same_boot)
		return refuse(merge, "they are from different boots or machines");
	/* Neither file says when it ended. That of a quiet process can go on long after its records. */
	if (perf->first_time && !mirror->same_process && !merge->opts.perf_pid &&
	    (perf->first_time > mirror->last_time + NSEC_PER_SEC ||
	     perf->last_time + NSEC_PER_SEC < mirror->first_time))
		return refuse(merge, "they were not recorded at the same time, "
				     "and have no process in common");
	return 0;
}

int perfmirror__merge_open_inputs(struct merge *merge,
				  int (*take_tool_record)(void *merge,
							  const struct perf_event_header *record))
{
	const struct reader_listener listener = { merge, keep_feature, take_tool_record };
	struct survey perf = {}, mirror = {};
	int err;

	err = survey_perf(merge, &perf);
	if (!err)
		err = survey_mirror(merge, &mirror, &perf);
	if (!err)
		err = open_input(&merge->perf, &listener);
	if (!err)
		err = open_input(&merge->mirror, NULL);
	if (!err)
		err = find_tracking_event(merge);
	if (err)
		return err;
	return check_agreement(merge, &perf, &mirror);
}
