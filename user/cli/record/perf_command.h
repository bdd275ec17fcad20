/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The command line of the perf record that takes a recording's samples. */
#ifndef CLI_PERF_COMMAND_H
#define CLI_PERF_COMMAND_H

#include "record/options.h"

/*
 * With @alone, perf's file is the result, and is not merged. Returns 0, or an exit status
 * after a message. The caller frees @argv in both cases.
 */
int perf_command_build(struct name_list *argv, const struct record_options *options,
		       const char *output, bool alone);
/* Whether perf writes data mappings without being asked for them. */
bool implies_data_mmap(const struct record_options *options);

#endif /* CLI_PERF_COMMAND_H */
