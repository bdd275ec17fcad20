/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The perf.data file that a subcommand reads. */
#ifndef CLI_INPUT_FILE_H
#define CLI_INPUT_FILE_H

#include "common/cli.h"

#define INPUT_HELP                                                                      \
	"  -i, --input FILE        - for standard input; by default that, if it is a\n" \
	"                          pipe, and else perf.data\n"

struct input_file {
	const char *name;
	struct perfmirror_reader *reader;
};

/* Returns 0, or an exit status after a message. @path is NULL if -i was not given. */
int input_file_open(struct input_file *input, const char *path);
/* Reports skipped records and damage. Takes the exit status so far, and returns the new one. */
int input_file_close(struct input_file *input, int status);

#endif /* CLI_INPUT_FILE_H */
