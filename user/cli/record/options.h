/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options of record. */
#ifndef CLI_RECORD_OPTIONS_H
#define CLI_RECORD_OPTIONS_H

#include "options/live_options.h"
#include "record/file_options.h"

enum record_option {
	OPT_BUILDID_ALL = OPT_LIVE_END,
	OPT_MAX_SIZE,
	OPT_OVERWRITE,
	OPT_SAMPLER,
	OPT_SWITCH_MAX_FILES,
	OPT_SWITCH_OUTPUT,
};

enum sampler {
	SAMPLER_AUTO,
	SAMPLER_MODULE,
	SAMPLER_PERF,
};

/* One option on the command line. @name is NULL for -g, which has no long one. */
struct given_option {
	int option;
	const char *name;
	const char *value;
};

struct record_options {
	struct live_options live;
	struct file_options file;
	bool wants_help;
	bool appending;
	bool switching;
	struct switch_rule rule;
	__u64 max_files;
	__u64 max_size;
	/* What a flight recorder keeps. Its bytes are 0 for any other. */
	struct switch_rule window;
	bool caches_all;

	struct given_option *given;
	size_t nr_given;
	char **operands;
	enum sampler sampler;
};

/* These return 0, or an exit status after a message. The first only reads the command line. */
int record_options_scan(struct record_options *options, int argc, char **argv);
/* With @side_band_only, it leaves out the options that are for perf's sampler. */
int record_options_take(struct record_options *options, bool side_band_only);
int record_options_finish(struct record_options *options);
void record_options_free(struct record_options *options);
/* Returns the last time that @option was given, or NULL. */
const struct given_option *record_options_find(const struct record_options *options, int option);

#endif /* CLI_RECORD_OPTIONS_H */
