// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Calls the library's merge, and reports on it. */
#include <stdio.h>

#include "output/shortfalls.h"
#include "record/merging.h"
#include "record/recording.h"

static void warn_if_incomplete(bool incomplete, const char *path)
{
	if (incomplete)
		say("warning: %s is unfinished, or has records that could not be read; the rest is merged",
		    path);
}

/* They are read from the result, which has those of both files. */
static struct shortfalls_text describe_losses(const struct merging *merging)
{
	const char *path = file_options.output.path;
	const struct perfmirror_reader_opts opts = { .size = sizeof(opts), .path = path };
	const struct perfmirror_record *record;
	struct shortfalls_text result = { "" };
	struct shortfalls shortfalls = {};
	struct perfmirror_reader *reader;
	int step;

	if (is_special_file(path) || perfmirror_reader_open(&opts, &reader))
		return result;
	while ((step = perfmirror_reader_next(reader, &record)) > 0) {
		if (step == PERFMIRROR_STEP_RECORD)
			perfmirror__shortfalls_add(&shortfalls, record);
	}
	perfmirror_reader_close(reader);
	snprintf(result.text, sizeof(result.text), ", %llu lost%s%.400s", shortfalls.lost,
		 shortfalls.lost && merging->is_recording ? " (try a larger -m)" : "",
		 shortfalls_describe(&shortfalls).text);
	return result;
}

int merge_files(const struct merging *merging)
{
	const struct perfmirror_merge_opts opts = {
		.size = sizeof(opts),
		.perf_path = merging->perf_path,
		.mirror_path = merging->mirror_path,
		.output = &file_options.output,
		.flags = file_options_flags(),
		.compression_level = file_options.compression_level,
		.perf_pid = merging->perf_pid,
	};
	struct perfmirror_merge_result result = { .size = sizeof(result) };

	if (perfmirror_merge(&opts, &result))
		return library_error();
	warn_if_incomplete(result.perf_incomplete, merging->perf_path);
	warn_if_incomplete(result.mirror_incomplete, merging->mirror_path);
	if (quiet)
		return 0;
	warn_of_cache_error(result.cache_error);
	say("wrote %llu sample%s of perf's and %llu side-band record%s to %s%s", result.samples,
	    plural(result.samples), result.side_band, plural(result.side_band), opts.output->path,
	    describe_losses(merging).text);
	return 0;
}
