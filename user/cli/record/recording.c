// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opens the recorder, runs it to the stream's end, and says what it has written. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/base.h"
#include "output/proto_report.h"
#include "output/shortfalls.h"
#include "record/recording.h"
#include "record/spared_files.h"
#include "session/signals.h"

#define PROGRESS_MS 250

static int start_timer(struct recording *recording, int *timer, __u64 ms)
{
	const struct timespec period = { .tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000 };
	const struct itimerspec setting = { .it_interval = period, .it_value = period };

	*timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (*timer < 0 || timerfd_settime(*timer, 0, &setting, NULL))
		return failure("cannot start a timer: %m");
	return perfmirror_stream_watch(recording->session.stream, *timer) ? library_error() : 0;
}

bool is_special_file(const char *path)
{
	struct stat status;

	return path && !stat(path, &status) && !S_ISREG(status.st_mode);
}

static __u64 recorder_flags(const struct recording *recording)
{
	const bool has_samples = live.events.count || recording->part;
	__u64 flags = has_samples ? file_options_flags() : 0;

	/* A few processes have few files, so these need not wait for a sample. */
	if (flags & PERFMIRROR_RECORDER_CACHE &&
	    (record_options.caches_all || (!live.all && !live.cgroup)))
		flags |= PERFMIRROR_RECORDER_CACHE_ALL;
	return flags | (record_options.switching ? PERFMIRROR_RECORDER_SWITCH : 0);
}

static int open_output(struct recording *recording)
{
	struct perfmirror_output_opts output = file_options.output;
	const struct perfmirror_recorder_opts opts = {
		.size = sizeof(opts),
		.output = &output,
		.switch_size = record_options.rule.bytes,
		.flags = recorder_flags(recording),
		.append = recording->append,
		.max_size = recording->part ? 0 : record_options.max_size,
		.overwrite_size = record_options.window.bytes,
		.overwrite_time = record_options.window.seconds * NSEC_PER_SEC,
		.compression_level = recording->part ? 0 : file_options.compression_level,
		/* Copying perf's many libraries would hold up the files that are sampled. */
		.uncached_pid =
			recording->part ? perfmirror_command_pid(recording->session.command) : 0,
	};
	const char *path = recording->part ?: output.path;
	int err, status = 0;

	output.path = path;
	if (live.command && path && !is_special_file(path) && !recording->append)
		spared_files_hold(path);
	/* Opening a FIFO waits for a reader, and opening a device can wait too. */
	signals_set_fatal(is_special_file(path));
	err = perfmirror_recorder_open(recording->session.stream, &opts, &recording->recorder);
	signals_set_fatal(false);
	if (err)
		return library_error();
	if (!quiet) {
		shortfalls_warn_of_hidden_kernel(perfmirror_recorder_info(recording->recorder));
		proto_warn_of_raw(recording->session.stream);
	}
	if (record_options.rule.seconds)
		status = start_timer(recording, &recording->switch_timer,
				     record_options.rule.seconds * 1000);
	if (!status && !quiet && !recording->part && !record_options.window.bytes &&
	    isatty(STDERR_FILENO))
		status = start_timer(recording, &recording->progress_timer, PROGRESS_MS);
	return status;
}

static void show_progress(struct recording *recording)
{
	const __u64 records = perfmirror_recorder_info(recording->recorder)->records;
	const pid_t foreground = tcgetpgrp(STDERR_FILENO);
	const struct perfmirror_stats stats = stream_stats(recording->session.stream);
	struct shortfalls shortfalls = {};

	/* In the background, the line would overwrite what the user is typing. */
	if (records == recording->records_shown || (foreground > 0 && foreground != getpgrp()))
		return;
	recording->records_shown = records;
	perfmirror__shortfalls_add_stats(&shortfalls, &stats);
	show_status("%llu record%s, %llu lost", records, plural(records), shortfalls.lost);
}

static int handle_wakeup(struct recording *recording)
{
	struct perfmirror_stream *stream = recording->session.stream;
	const int fd = perfmirror_stream_woken_by(stream);
	__u64 expirations;

	if (fd != recording->progress_timer && fd != recording->switch_timer)
		return session_woken(&recording->session, fd);
	if (read(fd, &expirations, sizeof(expirations)) > 0) {
		if (fd == recording->progress_timer)
			show_progress(recording);
		else
			perfmirror_recorder_switch(recording->recorder);
	}
	return perfmirror_stream_watch(stream, fd) ? library_error() : 0;
}

static void summarise(const struct recording *recording)
{
	const struct perfmirror_recorder_info *info = perfmirror_recorder_info(recording->recorder);
	const char *path = file_options.output.path ?: "standard output";
	const bool big = info->bytes >= 1 << 20;
	char files[48] = "";

	/* It has another name if it was removed, and a new file has taken its place. */
	if (recording->is_complete && !record_options.switching)
		path = info->last_path;
	if (record_options.switching)
		snprintf(files, sizeof(files), ".<timestamp> (%llu file%s)", info->files,
			 plural(info->files));
	else if (info->files > 1)
		snprintf(files, sizeof(files), " and %llu earlier file%s", info->files - 1,
			 plural(info->files - 1));
	proto_summarise(recording->session.stream);
	if (recording->part)
		return;
	warn_of_cache_error(info->cache_error);
	if (info->reached_max_size)
		say("the recording has stopped at its --max-size");
	say("wrote %llu record%s (%.1f %s) to %s%s, %s%s", info->records, plural(info->records),
	    (double)info->bytes / (big ? 1 << 20 : 1 << 10), big ? "MiB" : "KiB", path, files,
	    shortfalls_describe_stream(recording->session.stream, live.stream.nr_events,
				       info->abandoned)
		    .text,
	    shortfalls_describe_unnamed(info).text);
}

/* The file that has just been renamed takes the place of the oldest. */
static void limit_files(struct recording *recording)
{
	const struct perfmirror_recorder_info *info = perfmirror_recorder_info(recording->recorder);
	char **oldest;

	if (!recording->kept_files)
		return;
	oldest = &recording->kept_files[info->files % record_options.max_files];
	if (*oldest && unlink(*oldest) && errno != ENOENT)
		say("warning: cannot remove %s: %m", *oldest);
	free(*oldest);
	*oldest = strdup(info->last_path);
}

/* Returns 0, or an exit status after a message. */
static int take_step(struct recording *recording, int step)
{
	switch (step) {
	case PERFMIRROR_STEP_SWITCHED:
		inform("finished %s", perfmirror_recorder_info(recording->recorder)->last_path);
		limit_files(recording);
		return 0;
	case PERFMIRROR_STEP_DUMP_FAILED:
		say("%s; the window is kept, and the recording goes on", perfmirror_last_error());
		return 0;
	case PERFMIRROR_STEP_WOKEN:
		return handle_wakeup(recording);
	case PERFMIRROR_STEP_CGROUP_REMOVED:
		session_cgroup_removed();
		return 0;
	case PERFMIRROR_STEP_SNAPSHOT:
		signals_serve_held_usr2();
		return session_start_command(&recording->session);
	default:
		return 0;
	}
}

static int record_to_the_end(struct recording *recording)
{
	const struct perfmirror_recorder_info *info = perfmirror_recorder_info(recording->recorder);
	int step, status;

	/* A SIGUSR2 from the start-up waits for the command or the first snapshot, to fill its file. */
	signals_switch_on_usr2(recording->recorder);
	if (recording->session.command_started)
		signals_serve_held_usr2();
	do {
		if (recording->session.command_started)
			spared_files_release();
		step = perfmirror_recorder_run(recording->recorder);
		status = take_step(recording, step);
		if (status)
			return status;
	} while (step > 0);
	if (step)
		library_error();
	else if (record_options.switching)
		limit_files(recording);
	recording->is_complete = !step;
	recording->session.cut_short = info->reached_max_size;
	if (!quiet)
		summarise(recording);
	return step ? EXIT_FAILURE : EXIT_SUCCESS;
}

int recording_run(struct recording *recording)
{
	int status;

	recording->progress_timer = -1;
	recording->switch_timer = -1;
	if (recorder_flags(recording) & PERFMIRROR_RECORDER_BUILD_IDS)
		live.stream.flags |= PERFMIRROR_F_BUILD_ID;
	if (record_options.appending &&
	    perfmirror_append_open(file_options.output.path, &live.stream, &recording->append))
		return library_error();

	status = session_prepare(&recording->session);
	if (!status && record_options.max_files) {
		recording->kept_files = calloc(record_options.max_files,
					       sizeof(*recording->kept_files));
		status = recording->kept_files ? 0 : out_of_memory();
	}
	if (!status)
		status = open_output(recording);
	perfmirror_append_close(recording->append);
	if (!status)
		status = session_start(&recording->session);
	if (!status)
		status = record_to_the_end(recording);
	signals_release();
	if (status && recording->recorder && !recording->session.command_started)
		spared_files_restore();
	spared_files_release();
	perfmirror_recorder_close(recording->recorder);
	for (size_t i = 0; recording->kept_files && i < record_options.max_files; i++)
		free(recording->kept_files[i]);
	free(recording->kept_files);
	return session_end(&recording->session, status);
}
