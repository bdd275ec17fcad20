/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The perf.data file that a subcommand reads. */
#ifndef CLI_INPUT_FILE_H
#define CLI_INPUT_FILE_H

#include "options/command.h"

extern const struct cli_option input_option_table[];

struct input_file {
	const char *name;
	struct perfmirror_reader *reader;
};

/* Returns 0, or an exit status after a message. */
int input_file_open(struct input_file *input);
/* Reports skipped records and damage. Takes the exit status so far, and returns the new one. */
int input_file_close(struct input_file *input, int status);

/* Each returns 0, or a negative errno with the library's message set. */
struct consumer {
	int (*begin_run)(void *context, __u64 stream_flags);
	int (*feed)(void *context, const struct perfmirror_record *record);
	void *context;
};

/*
 * Reads the whole file. Returns 0, or an exit status after a message. If *@damaged is set, the
 * caller should still print its answer, but must exit with a failure.
 */
int consume_input(const struct consumer *consumer, bool *damaged);

#endif /* CLI_INPUT_FILE_H */
