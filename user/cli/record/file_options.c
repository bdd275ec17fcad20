// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Takes the options of the output file. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "options/parse.h"
#include "record/file_options.h"

void file_options_init(struct file_options *options, char **argv)
{
	*options = (struct file_options){
		.output = {
			.size = sizeof(options->output),
			.path = DEFAULT_FILE,
			.argv = argv,
			.fd = STDOUT_FILENO,
		},
	};
}

static int take_level(struct file_options *options, const char *value)
{
	options->compression_level = 0;
	if (strcmp(value, "0") &&
	    parse_count(value, PERFMIRROR_MAX_COMPRESSION_LEVEL, &options->compression_level))
		return usage_error("bad value '%s' for -z: the levels go from 1 to %d", value,
				   PERFMIRROR_MAX_COMPRESSION_LEVEL);
	return 0;
}

int file_options_take(struct file_options *options, int option, const char *value)
{
	switch (option) {
	case 'B':
		options->no_build_ids = true;
		return 0;
	case 'N':
		options->no_cache = true;
		return 0;
	case 'o':
		options->output.path = strcmp(value, "-") ? value : NULL;
		return *value ? 0 : usage_error("-o needs a file name");
	case 'z':
		return take_level(options, value ?: "1");
	default:
		return -1;
	}
}

__u64 file_options_flags(const struct file_options *options)
{
	if (options->no_build_ids)
		return 0;
	return PERFMIRROR_RECORDER_BUILD_IDS | (options->no_cache ? 0 : PERFMIRROR_RECORDER_CACHE);
}

void warn_of_cache_error(int err)
{
	if (err)
		say("warning: cannot fill the build-id cache (~/.debug, or perf's buildid.dir): %s; "
		    "a program that changes will have no names, and -N does without the cache",
		    err == EFBIG ? "the limit is 1 GiB for a file, and 4 GiB for a recording" :
				   strerror(err));
}
