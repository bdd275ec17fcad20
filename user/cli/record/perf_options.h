/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options of perf record that perfmirror does not have itself, in Linux 6.1 to 7.3. */
#ifndef CLI_PERF_OPTIONS_H
#define CLI_PERF_OPTIONS_H

#include "common/cli.h"

enum perf_option_use {
	/* perf must take the samples. */
	NEEDS_PERF,
	/* perf must write the file too, with its own side-band. */
	NEEDS_PERF_ALONE,
	/* perf does something else than record, and writes no file. */
	RECORDS_NOTHING,
	/* The module's sampler does this anyway, or has no need of it. */
	CHANGES_NOTHING,
	REFUSED,
};

struct perf_option {
	const char *name;
	char letter;
	int has_arg;
	enum perf_option_use use;
	/* Why it is refused. */
	const char *reason;
};

/* It ends in an entry without a name. */
extern const struct perf_option perf_options[];

/* What getopt_long() returns for an entry without a letter: this, plus its index. */
#define OPT_PERF_FIRST 1024

/* Returns NULL if @option, from getopt_long(), is not one of these. */
const struct perf_option *find_perf_option(int option);
/* Adds them to getopt_long()'s arguments, which must have room for PERF_OPTIONS_LIMIT more. */
void add_perf_options(struct option *long_options, char *letters);

#define PERF_OPTIONS_LIMIT 80

#endif /* CLI_PERF_OPTIONS_H */
