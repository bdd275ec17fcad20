/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options that record and merge share: where the file goes, and what it holds for perf. */
#ifndef CLI_FILE_OPTIONS_H
#define CLI_FILE_OPTIONS_H

#include "options/command.h"

extern struct file_options {
	struct perfmirror_output_opts output;
	bool no_build_ids;
	bool no_cache;
	__u64 compression_level;
} file_options;

/* All but -o, whose help differs. */
extern const struct cli_option file_option_table[];

int file_options_init(char **argv);
int take_output(const char *value);
/* The PERFMIRROR_RECORDER_* bits for a file with samples. */
__u64 file_options_flags(void);
void warn_of_cache_error(int err);

#endif /* CLI_FILE_OPTIONS_H */
