// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opens and finishes each of a recorder's files. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "file/backdated.h"
#include "recorder/rescue.h"
#include "recorder/run_file.h"
#include "symbols/earlier_kernel.h"
#include "symbols/kernel_ids.h"

static int add_kernel_ids(struct run_file *file)
{
	struct series *series = file->series;

	if (!(series->flags & PERFMIRROR_RECORDER_BUILD_IDS) || !has_samples(series))
		return 0;
	return perfmirror__kernel_ids_add(&file->pipeline.ids, series->kernel_image.start);
}

static int start_pipeline(struct run_file *file, struct perfmirror_append *append)
{
	struct series *series = file->series;
	struct pipeline *pipeline = &file->pipeline;
	struct namer_opts naming = {
		.attr = dummy_event(series)->attr,
		.events = &series->stream->events,
		.decoder = &series->stream->decoder,
		.stream_flags = series->stream->flags,
		.info = &series->info,
		.kernel_maps = &file->kernel_maps,
		.ids = series->flags & PERFMIRROR_RECORDER_BUILD_IDS ? &pipeline->ids : NULL,
		.flags = series->flags,
		.store = series->store,
	};
	const bool names = (has_samples(series) || naming.ids) && naming.attr->mmap &&
			   can_backdate(naming.attr);
	int err = add_kernel_ids(file);

	if (err)
		return err;
	if (append && names)
		naming.earlier_pids = perfmirror__append_take_pids(append, &naming.earlier_end);
	err = perfmirror__pipeline_start(pipeline, names ? &naming : NULL,
					 series->compression_level);
	if (err || !append || !names || !(series->kernel_image.start || series->info.kernel_hidden))
		return err;
	return perfmirror__retire_earlier_kernel(&file->kernel_maps, &series->kernel_image,
						 &pipeline->ids, naming.earlier_end);
}

static int open_output(struct run_file *file, const struct perfmirror_output_opts *output,
		       struct perfmirror_append *append)
{
	struct series *series = file->series;
	const struct perfmirror_stream *stream = series->stream;
	const struct perf_event_attr *attr = dummy_event(series)->attr;
	const struct recording_info facts = {
		.events = series->events,
		.nr_events = series->nr_events,
		.argv = series->output.argv,
		.nr_cpus = stream->info.nr_cpus,
		.compression_level = series->compression_level,
		/* A reader that knows nothing of raw prototypes must not call the maps exact. */
		.stream_flags = stream->flags &
				~(stream->has_replaced_records ? PERFMIRROR_F_EXACT_MAPS : 0),
		.fields_inside = stream->has_fields_inside,
		.clock = perfmirror__read_clocks(attr->clockid, stream->time_offset),
	};
	int err;

	file->clock = facts.clock;
	decoder_set_clock(&series->stream->decoder, facts.clock.clock_ns, facts.clock.wall_ns);
	file->kernel_maps = (struct kernel_maps){
		.sink = &file->pipeline.sink,
		.event = dummy_event(series),
		.raw_numbers = stream->raw_numbers,
		/* After an earlier run, perf has read the kernel's symbols already. */
		.follows_changes = stream->flags & PERFMIRROR_F_KERNEL_CODE && !append,
	};
	file->fork_due = append && attr->enable_on_exec &&
			 !has_number(stream->raw_numbers, PERF_RECORD_FORK);
	if (append)
		err = perfmirror__append_begin(append, &file->pipeline, &facts, stream->loop);
	else
		err = perfmirror__sink_open(&file->pipeline.sink, output, &facts, stream->loop,
					    NULL);
	return err ? err : start_pipeline(file, append);
}

int perfmirror__run_file_open(struct run_file *file, struct perfmirror_append *append)
{
	return open_output(file, &file->series->output, append);
}

int perfmirror__run_file_open_next(struct run_file *file)
{
	struct perfmirror_output_opts output = file->series->output;
	struct file_name other;

	/* What fails here shows when the file is created. */
	perfmirror__make_folders_of(output.path, ACCESSPERMS);
	/* Our last file has left that name, so what has it now is somebody else's. */
	if (is_taken(output.path)) {
		other = perfmirror__series_stamp(file->series);
		output.path = other.path;
	}
	return open_output(file, &output, NULL);
}

static int complete(struct run_file *file)
{
	struct pipeline *pipeline = &file->pipeline;
	/* Modules may have been loaded since the file was opened. */
	int err = add_kernel_ids(file);

	if (!err)
		err = perfmirror__ids_announce(&pipeline->ids, &pipeline->sink);
	if (!err)
		err = perfmirror__pipeline_finish(pipeline);
	return err;
}

/* Later writes fill a truncated file up again, but leave a hole where its attrs were. */
static bool was_truncated(const struct sink *sink)
{
	const off_t offset = sink->preamble.header.attrs.offset +
			     offsetof(struct perf_event_attr, size);
	__u32 attr_size = 0;

	return pread(sink->output.fd, &attr_size, sizeof(attr_size), offset) >= 0 && !attr_size;
}

static int complete_and_name(struct run_file *file, bool stamp)
{
	const struct output *output = &file->pipeline.sink.output;
	int err;

	if (was_truncated(&file->pipeline.sink))
		return fail_with(EIO, "%s was truncated while it was written, and cannot be read",
				 output->name);
	file->last_fd = fcntl(output->fd, F_DUPFD_CLOEXEC, 0);
	file->has_last_fd = file->last_fd >= 0;
	if (!file->has_last_fd)
		return fail_with_errno(errno, "cannot finish %s", output->name);
	err = complete(file);
	if (err)
		return err;
	return perfmirror__series_name(file->series, file->last_fd, output->name, stamp);
}

int perfmirror__run_file_finish(struct run_file *file, bool stamp, bool is_last)
{
	struct series *series = file->series;
	struct cacher *cacher = perfmirror__store_cacher(series->store);
	struct sink *sink = &file->pipeline.sink;
	const int err = sink->output.created ? complete_and_name(file, stamp) : complete(file);

	if (err)
		return err;
	if (!sink->output.created)
		snprintf(series->last_file.path, sizeof(series->last_file.path), "%s",
			 sink->output.name);
	if (series->kernel_image.start)
		perfmirror__cacher_add_kernel(cacher);
	if (is_last)
		series->info.cache_error = perfmirror__cacher_finish(cacher);
	series->finished_size += sink->appended;
	series->info.files++;
	series->info.last_path = series->last_file.path;
	perfmirror__run_file_close(file);
	return 0;
}

void perfmirror__run_file_discard(struct run_file *file)
{
	const struct output *output = &file->pipeline.sink.output;
	const int fd = file->has_last_fd ? file->last_fd : output->fd;

	if (output->created && perfmirror__is_at(fd, output->name))
		unlink(output->name);
	perfmirror__run_file_close(file);
}

void perfmirror__run_file_close(struct run_file *file)
{
	perfmirror__pipeline_free(&file->pipeline);
	if (file->has_last_fd)
		close(file->last_fd);
	free(file->kernel_maps.list.at);
	*file = (struct run_file){ .series = file->series };
}
