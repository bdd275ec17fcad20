// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Gathers what a recorder's files have in common, and names each when it is finished. */
#include <stdio.h>
#include <time.h>

#include "file/write/sink.h"
#include "recorder/rescue.h"
#include "recorder/series.h"
#include "symbols/bpf_code.h"

#define NSEC_PER_CENTISEC 10000000

static void find_kernel(struct series *series)
{
	bool samples_kernel = false;

	for (size_t i = 0; i + 1 < series->nr_events; i++)
		samples_kernel |= !series->events[i]->attr->exclude_kernel;
	if (samples_kernel)
		series->info.kernel_hidden = !perfmirror__find_kernel_image("/proc/kallsyms",
									    &series->kernel_image);
	perfmirror__bound_kernel_image("/proc/iomem", &series->kernel_image);
	series->info.bpf_hidden = wants_bpf_programs(series) && !perfmirror__may_list_bpf();
}

int perfmirror__series_init(struct series *series, struct perfmirror_stream *stream,
			    const struct perfmirror_recorder_opts *opts)
{
	const struct file_store_opts store = {
		.flags = opts->flags,
		.uncached_pid = opts->uncached_pid,
		.live = true,
	};
	int err;

	series->stream = stream;
	series->nr_events = stream->events.count;
	for (size_t i = 0; i < series->nr_events; i++)
		series->events[i] = perfmirror_stream_event(stream, (i + 1) % series->nr_events);
	series->flags = opts->flags;
	series->compression_level = (int)opts->compression_level;
	find_kernel(series);

	err = perfmirror__check_events(series->events, series->nr_events);
	if (!err)
		err = perfmirror__store_open(&store, &series->store);
	if (err)
		return err;
	return perfmirror__copy_output_opts(&series->output, opts->output);
}

/* The form is perf's. Each stamp is later than the last, so names sort by age. */
struct file_name perfmirror__series_stamp(struct series *series)
{
	const __u64 stamp = perfmirror__now(CLOCK_REALTIME) / NSEC_PER_CENTISEC;
	struct file_name name;

	series->last_stamp = max_u64(series->last_stamp, stamp - 1);
	do {
		const time_t seconds = ++series->last_stamp / 100;
		struct tm local;
		char date[24];

		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
		snprintf(name.path, sizeof(name.path), "%s.%s%02llu", series->output.path, date,
			 series->last_stamp % 100);
	} while (is_taken(name.path));
	return name;
}

int perfmirror__series_name(struct series *series, int fd, const char *path, bool stamp)
{
	bool is_there = perfmirror__is_at(fd, path);
	struct file_name name;
	int err;

	/* A file that has taken the name meanwhile keeps it. */
	if (stamp || (!is_there && is_taken(path)))
		name = perfmirror__series_stamp(series);
	else
		snprintf(name.path, sizeof(name.path), "%s", path);

	if (is_there && stamp && rename(path, name.path)) {
		if (errno != ENOENT)
			return fail_with_errno(errno, "cannot rename %s to %s", path, name.path);
		is_there = false;
	}
	err = is_there ? 0 : perfmirror__rescue(fd, name.path);
	if (!err)
		series->last_file = name;
	return err;
}
