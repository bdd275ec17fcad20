/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Gives record's exit statuses where perf has others. */
#ifndef CLI_PERF_STATUS_H
#define CLI_PERF_STATUS_H

#include "record/options.h"
#include "record/perf_part.h"

#define PERF_EXIT_USAGE 129

/* Both return 0 if the command, if any, can be run; else an exit status after a message. */
int check_command(void);
/* It has passed the check above, but perf has ended with @perf_status. */
int check_command_started(int perf_status);

/* Whether "perf record ..." finds a mistake in the options of @argv. It records nothing. */
bool perf_refuses_options(const struct name_list *argv);
/* For a perf that has failed, for another cause than the command. Never 0. */
int status_of_failure(int perf_status);
/*
 * For a perf that has not finished its part. Returns 0 if that is worth keeping.
 * Otherwise removes the parts, says why, and returns the exit status.
 */
int discard_if_useless(const struct part_names *parts, int perf_status);
/* Whether perf has ended the command with @signal since @part was full. That is a success. */
bool ended_at_max_size(const char *part, int signal);

#endif /* CLI_PERF_STATUS_H */
