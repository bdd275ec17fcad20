// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Takes the options of the output file. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "record/file_options.h"

struct file_options file_options;

int file_options_init(char **argv)
{
	file_options.output = (struct perfmirror_output_opts){
		.size = sizeof(file_options.output),
		.path = DEFAULT_FILE,
		.argv = argv,
		.fd = STDOUT_FILENO,
	};
	return 0;
}

int take_output(const char *value)
{
	file_options.output.path = strcmp(value, "-") ? value : NULL;
	return *value ? 0 : usage_error("-o needs a file name");
}

static int take_level(const char *value)
{
	value = value ?: "1";
	file_options.compression_level = 0;
	if (strcmp(value, "0") &&
	    parse_count(value, PERFMIRROR_MAX_COMPRESSION_LEVEL, &file_options.compression_level))
		return usage_error("bad value '%s' for -z: the levels go from 1 to %d", value,
				   PERFMIRROR_MAX_COMPRESSION_LEVEL);
	return 0;
}

const struct cli_option file_option_table[] = {
	{ "compression-level", 'z', "[=LEVEL]", "compress with zstd; 1 (the default) to 22",
	  .take = take_level },
	{ "no-buildid", 'B', .help = "no table of build ids beside the samples",
	  .set = &file_options.no_build_ids, .use = FOR_BOTH },
	{ "no-buildid-cache", 'N', .help = "no copies of programs in perf's build-id cache",
	  .set = &file_options.no_cache, .use = FOR_BOTH },
	{ 0 },
};

__u64 file_options_flags(void)
{
	if (file_options.no_build_ids)
		return 0;
	return PERFMIRROR_RECORDER_BUILD_IDS |
	       (file_options.no_cache ? 0 : PERFMIRROR_RECORDER_CACHE);
}

void warn_of_cache_error(int err)
{
	if (err)
		say("warning: cannot fill the build-id cache (~/.debug, or perf's buildid.dir): %s; "
		    "a program that changes will have no names, and -N does without the cache",
		    err == EFBIG ? "the limit is 1 GiB for a file, and 4 GiB for a recording" :
				   strerror(err));
}
