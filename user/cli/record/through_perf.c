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
	struct recording recording;
	struct part_names parts;
	/* perf has found a mistake in its options. */
	bool was_refused;
};

/* The stream must watch every task that perf can sample. A command is perf's child. */
static int choose_side_band(char **perf_argv)
{
	if (!live.processes.count && !live.threads.count)
		live.all |= find_given("cpu") || find_given("cgroup") || find_given("uid") ||
			    !operands[0];
	if (!has_running_targets())
		live.no_inherit = false;
	live.data = implies_data_mmap();
	live.sampling = (struct sampling){};
	live.command_flags = PERFMIRROR_COMMAND_END_WITH_PARENT;
	live.command_takes_signal = true;
	return live_options_finish(perf_argv);
}

static int merge_parts(const struct perf_run *run)
{
	const struct merging merging = {
		.perf_path = run->parts.perf,
		.mirror_path = run->parts.mirror,
		/* With all tasks watched, perf's own samples need its records. */
		.perf_pid = live.all ? 0 : run->recording.session.command_pid,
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
	const bool full = ended_at_max_size(parts->perf, session->command_signal);
	int discarded;

	/* perf has not run. */
	if (!session->command_started && status) {
		remove_parts(parts);
		return status;
	}
	if (!finished && !status && !signals_stop_signal())
		say("the targets have exited before perf could attach to them");
	discarded = finished ? 0 : discard_if_useless(parts, status);
	run->was_refused = discarded == EXIT_USAGE;
	if (discarded)
		return session->command_signal ? EXIT_FAILURE : discarded;

	if (!run->recording.is_complete)
		return failure("%s and %s are kept for 'perfmirror merge'", parts->perf,
			       parts->mirror);
	if (full)
		inform("the recording has stopped at its --max-size");
	if (merge_parts(run) || !finished)
		return EXIT_FAILURE;
	return full ? EXIT_SUCCESS : session_exit(session, status);
}

static int record_both(struct perf_run *run)
{
	__u64 side_band_ring_size = live.stream.ring_size;
	const int status = name_parts(&run->parts, file_options.output.path);
	char **perf_argv;

	if (status)
		return status;
	/* perf's command line is made from the options. After that, they are the side-band's. */
	if (!find_given("mmap-pages"))
		share_rings_with_perf(&side_band_ring_size, &live.stream.ring_size);
	perf_argv = perf_command(run->parts.perf, false)->names;
	live.stream.ring_size = side_band_ring_size;
	if (choose_side_band(perf_argv))
		return EXIT_USAGE;
	run->recording.part = run->parts.mirror;
	return conclude(run, recording_run(&run->recording));
}

static void announce(const struct sampler_choice *choice, bool alone)
{
	inform("running perf record for %s; %s", choice->option,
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

int record_through_perf(const struct sampler_choice *choice)
{
	struct perf_run run = {};
	int status = record_options_apply(true);
	const char *path = file_options.output.path;
	const bool alone = choice->perf_is_alone || (path && !strcmp(path, "/dev/null"));

	if (status)
		return status;
	if (path && is_link_to_stdout(path))
		path = NULL;
	file_options.output.path = path;
	if (!alone && (!path || is_special_file(path)))
		return usage_error("%s needs perf record, and then -o must name a regular file",
				   choice->option);
	status = check_command();
	if (status)
		return status;
	announce(choice, alone);
	if (alone)
		return record_with_perf_alone(choice->records_nothing);
	status = record_both(&run);
	/* perf does not know the event either, so it may be a typing error. */
	if (run.was_refused && choice->why[0])
		say("in the module's sampler, %s", choice->why);
	return status;
}
