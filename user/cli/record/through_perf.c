// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Runs perf record as the command of a side-band recording, and merges the two files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options/ring_size.h"
#include "record/merging.h"
#include "record/perf_command.h"
#include "record/perf_status.h"
#include "record/recording.h"
#include "record/sampler.h"
#include "session/signals.h"

struct perf_run {
	/* What the user has asked for, and a shallow copy that is changed to record perf. */
	const struct record_options *asked;
	struct record_options side_band;
	struct recording recording;
	struct part_names parts;
	struct name_list argv;
	/* Of the side-band. */
	__u64 ring_size;
	/* perf has found a mistake in its options. */
	bool was_refused;
};

static bool is_given(const struct record_options *options, const char *letters)
{
	while (*letters && !record_options_find(options, *letters))
		letters++;
	return *letters;
}

/* The stream must watch every task that perf can sample. A command is perf's child. */
static int choose_side_band(struct perf_run *run)
{
	struct record_options *options = &run->side_band;
	struct live_options *live = &options->live;

	*options = *run->asked;
	live->stream.attr = &live->attr;
	live->stream.ring_size = run->ring_size;
	if (!live->processes.count && !live->threads.count)
		live->all |= is_given(options, "CGu") || !options->operands[0];
	if (!has_running_targets(live))
		live->attr.inherit = 1;
	live->data = implies_data_mmap(options);
	live->sampling = (struct sampling){};
	live->command_flags = PERFMIRROR_COMMAND_END_WITH_PARENT;
	live->command_takes_signal = true;
	options->operands = run->argv.names;
	options->max_size = 0;
	options->file.output.path = run->parts.mirror;
	options->file.compression_level = 0;
	return live_options_finish(live, options->operands);
}

static int merge_parts(const struct perf_run *run)
{
	const struct live_options *live = &run->side_band.live;
	const struct merging merging = {
		.perf_path = run->parts.perf,
		.mirror_path = run->parts.mirror,
		.file = &run->asked->file,
		/* With all tasks watched, perf's own samples need its records. */
		.perf_pid = live->all ? 0 : run->recording.session.command_pid,
		.quiet = live->quiet,
		.is_recording = true,
	};
	char interrupted[2 * PATH_MAX + 128];
	int status;

	snprintf(interrupted, sizeof(interrupted),
		 "perfmirror: interrupted; %s and %s are kept for 'perfmirror merge'\n",
		 run->parts.perf, run->parts.mirror);
	signals_set_last_words(interrupted);
	status = merge_files(&merging);
	signals_set_last_words(NULL);
	if (status)
		say("both parts are kept");
	else
		remove_parts(&run->parts);
	return status;
}

/* @status is perf's, unless the side-band's recording has failed. */
static int conclude(struct perf_run *run, int status)
{
	const struct session *session = &run->recording.session;
	const struct part_names *parts = &run->parts;
	const bool finished = perf_part_is_finished(parts->perf);
	const bool full = ended_at_max_size(run->asked->max_size, parts->perf,
					    session->command_signal);
	int failure;

	/* perf has not run. */
	if (!session->command_started && status) {
		remove_parts(parts);
		return status;
	}
	if (!finished && !status && !signals_stop_signal())
		say("the targets have exited before perf could attach to them");
	failure = finished ? 0 : discard_if_useless(run->asked, parts, status);
	run->was_refused = failure == EXIT_USAGE;
	if (failure)
		return session->command_signal ? EXIT_FAILURE : failure;

	if (!run->recording.is_complete) {
		say("%s and %s are kept for 'perfmirror merge'", parts->perf, parts->mirror);
		return EXIT_FAILURE;
	}
	if (full && !run->asked->live.quiet)
		say("the recording has stopped at its --max-size");
	if (merge_parts(run) || !finished)
		return EXIT_FAILURE;
	return full ? EXIT_SUCCESS : session_exit(session, status);
}

static int record_both(struct perf_run *run)
{
	int status = name_parts(&run->parts, run->asked->file.output.path);

	if (status)
		return status;
	status = perf_command_build(&run->argv, run->asked, run->parts.perf, false);
	if (status)
		return status;
	status = choose_side_band(run);
	if (status)
		return status;
	run->recording = (struct recording){ .options = &run->side_band, .is_part = true };
	return conclude(run, recording_run(&run->recording));
}

static void announce(const struct sampler_choice *choice, bool alone)
{
	say("running perf record for %s%s; %s", choice->option,
	    choice->lacks_counter ? ", which may sample a clock in place of the missing counter" :
				    "",
	    alone ? "the file keeps perf's own side-band" :
		    "its samples get perfmirror's side-band");
}

/* /dev/stdout can lead to a regular file, but can be neither renamed nor have parts beside it. */
static bool is_link_to_stdout(const char *path)
{
	struct stat link, target, out;

	return !lstat(path, &link) && S_ISLNK(link.st_mode) && !stat(path, &target) &&
	       !fstat(STDOUT_FILENO, &out) && target.st_dev == out.st_dev &&
	       target.st_ino == out.st_ino;
}

int record_through_perf(struct record_options *options, const struct sampler_choice *choice)
{
	struct perf_run run = { .asked = options };
	int status = record_options_take(options, true);
	const char *path = options->file.output.path;
	const bool alone = choice->perf_is_alone || (path && !strcmp(path, "/dev/null"));

	if (status)
		return status;
	if (path && is_link_to_stdout(path))
		path = NULL;
	options->file.output.path = path;
	if (!alone && (!path || is_special_file(path)))
		return usage_error("%s needs perf record, and then -o must name a regular file",
				   choice->option);
	status = check_command(options->operands);
	if (status)
		return status;
	if (!options->live.quiet)
		announce(choice, alone);
	if (alone)
		return record_with_perf_alone(options, choice->records_nothing);
	run.ring_size = options->live.stream.ring_size;
	if (!record_options_find(options, 'm'))
		share_rings_with_perf(&run.ring_size, &options->live.stream.ring_size);
	status = record_both(&run);
	name_list_free(&run.argv);
	/* perf does not know the event either, so it may be a typing error. */
	if (run.was_refused && choice->why[0])
		say("in the module's sampler, %s", choice->why);
	return status;
}
