/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options of record. */
#ifndef CLI_RECORD_OPTIONS_H
#define CLI_RECORD_OPTIONS_H

#include "session/live_options.h"
#include "record/file_options.h"

/* One option on the command line. */
struct given_option {
	const struct cli_option *option;
	const char *value;
};

extern struct record_options {
	bool appending;
	bool switching;
	struct switch_rule rule;
	__u64 max_files;
	__u64 max_size;
	/* What a flight recorder keeps. Its bytes are 0 for any other. */
	struct switch_rule window;
	bool caches_all;

	/* The command line, without the options that a later one has taken back. */
	struct given_option *given;
	size_t nr_given;
} record_options;

extern const struct cli_option record_option_table[], perf_option_table[];

/* These return 0, or an exit status after a message. */
int record_options_init(void);
/* Only adds to @given. */
int record_options_note(const struct cli_option *option, const char *value);
/* With @side_band_only, it leaves out the options that are for perf's sampler. */
int record_options_apply(bool side_band_only);
int record_options_finish(void);

/* Returns the last time that the option @name was given, or NULL. */
const struct given_option *find_given(const char *name);
bool is_option(const struct given_option *given, const char *name);
/* Whether it is an -m that also has the size of an AUX area. */
bool has_aux_size(const struct given_option *given);

#endif /* CLI_RECORD_OPTIONS_H */
