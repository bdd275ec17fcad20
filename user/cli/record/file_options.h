/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options that record and merge share: where the file goes, and what it holds for perf. */
#ifndef CLI_FILE_OPTIONS_H
#define CLI_FILE_OPTIONS_H

#include "common/cli.h"

struct file_options {
	struct perfmirror_output_opts output;
	bool no_build_ids;
	bool no_cache;
	__u64 compression_level;
};

#define FILE_LETTERS "BNo:z::"

/* clang-format off */
#define FILE_OPTIONS						\
	{ "compression-level", optional_argument, NULL, 'z' },	\
	{ "no-buildid", no_argument, NULL, 'B' },		\
	{ "no-buildid-cache", no_argument, NULL, 'N' },		\
	{ "output", required_argument, NULL, 'o' }

#define FILE_HELP									\
	"  -z, --compression-level[=LEVEL]\n"						\
	"                          compress with zstd; 1 (the default) to 22\n"		\
	"  -B, --no-buildid        no table of build ids beside the samples\n"		\
	"  -N, --no-buildid-cache  no copies of programs in perf's build-id cache\n"
/* clang-format on */

void file_options_init(struct file_options *options, char **argv);
/* Returns 0, or an exit status after a message; -1 if @option is none of these. */
int file_options_take(struct file_options *options, int option, const char *value);
/* The PERFMIRROR_RECORDER_* bits for a file with samples. */
__u64 file_options_flags(const struct file_options *options);
void warn_of_cache_error(int err);

#endif /* CLI_FILE_OPTIONS_H */
