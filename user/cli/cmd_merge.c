// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror merge: puts our side-band into a file of perf's. */
#include <signal.h>

#include "record/merging.h"

static struct merging merging;

static const struct cli_option options[] = {
	{ .heading = "Options:" },
	{ "output", 'o', "FILE", "default perf.data; an old one is kept as FILE.old",
	  .take = take_output },
	{ .group = file_option_table },
	{ "quiet", 'q', .help = "print no summary", .set = &quiet },
	{ 0 },
};

static int take_file(char *path)
{
	if (merging.mirror_path)
		return usage_error("'%s' is one file too many; name the output with -o", path);
	if (merging.perf_path)
		merging.mirror_path = path;
	else
		merging.perf_path = path;
	return 0;
}

static int run(void)
{
	if (!merging.mirror_path)
		return usage_error("give two files: perf's, and then perfmirror's");
	if (!file_options.output.path)
		return usage_error("the output of a merge must be a file, not -o -");
	signal(SIGXFSZ, SIG_IGN);
	return merge_files(&merging);
}

const struct command cmd_merge = {
	.name = "merge",
	.summary = "put the side-band of such a file into one of perf's",
	.usage = "Usage: perfmirror merge [OPTION]... PERF_FILE MIRROR_FILE\n"
		 "Write perf's samples and perfmirror's side-band to one perf.data file. The two\n"
		 "must have been recorded at the same time and on the same clock.\n",
	.examples =
		"  perfmirror record -o ours.data -- perf record -k mono -o theirs.data -- make\n"
		"  perfmirror merge theirs.data ours.data\n"
		"  perfmirror merge perf.data.perf-part perf.data.mirror-part\n",
	.options = options,
	.init = file_options_init,
	.take_operand = take_file,
	.operands_are_files = true,
	.run = run,
};
