// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opens the input file, and at the end reports what was wrong with it. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/input_file.h"

/* Like perf script: standard input if that is a pipe, and otherwise perf.data. */
static const char *default_input(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : DEFAULT_FILE;
}

int input_file_open(struct input_file *input, const char *path)
{
	struct perfmirror_reader_opts opts = { .size = sizeof(opts), .fd = STDIN_FILENO };

	path = path ?: default_input();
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
