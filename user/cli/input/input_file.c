// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads the file that -i names, and at the end reports what was wrong with it. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/input_file.h"

static const char *given_path;

const struct cli_option input_option_table[] = {
	{ "input", 'i', "FILE",
	  "- for standard input; by default that, if it is a\n"
	  "pipe, and else perf.data",
	  .text = &given_path },
	{ 0 },
};

/* Like perf script: standard input if that is a pipe, and otherwise perf.data. */
static const char *default_input(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : DEFAULT_FILE;
}

int input_file_open(struct input_file *input)
{
	struct perfmirror_reader_opts opts = { .size = sizeof(opts), .fd = STDIN_FILENO };
	const char *path = given_path ?: default_input();

	opts.path = strcmp(path, "-") ? path : NULL;
	*input = (struct input_file){ .name = opts.path ?: "standard input" };
	if (!opts.path && isatty(STDIN_FILENO))
		return usage_error("standard input is a terminal; redirect it, or use -i FILE");
	return perfmirror_reader_open(&opts, &input->reader) ? library_error() : 0;
}

int input_file_close(struct input_file *input, int status)
{
	const struct perfmirror_reader_info *info;

	if (!input->reader)
		return status;

	info = perfmirror_reader_info(input->reader);
	say_skipped(info->skipped);
	if (info->truncated)
		say("warning: %s is truncated or unfinished; its whole records end at offset %llu",
		    info->truncated_in ?: input->name, info->truncated_at);
	if (info->stray_bytes)
		say("warning: %s ends in %llu byte%s that no recording accounts for", input->name,
		    info->stray_bytes, plural(info->stray_bytes));
	if (info->malformed) {
		say("%s is damaged: skipped %llu malformed record%s, the first at offset %llu",
		    info->first_malformed_in ?: input->name, info->malformed,
		    plural(info->malformed), info->first_malformed_at);
		status = EXIT_FAILURE;
	}
	perfmirror_reader_close(input->reader);
	return status;
}

int consume_input(const struct consumer *consumer, bool *damaged)
{
	const struct perfmirror_reader_info *info;
	const struct perfmirror_record *record;
	struct input_file input;
	long long run = -1;
	int step, err = input_file_open(&input);

	if (err)
		return err;
	info = perfmirror_reader_info(input.reader);
	while (!err && (step = perfmirror_reader_next(input.reader, &record)) > 0) {
		if (step != PERFMIRROR_STEP_RECORD)
			continue;
		if (run != info->run)
			err = consumer->begin_run(consumer->context, info->stream_flags);
		run = info->run;
		if (!err)
			err = consumer->feed(consumer->context, record);
	}
	*damaged = input_file_close(&input, err || step ? library_error() : EXIT_SUCCESS);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
