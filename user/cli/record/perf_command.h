/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The command line of the perf record that takes a recording's samples. */
#ifndef CLI_PERF_COMMAND_H
#define CLI_PERF_COMMAND_H

#include "record/options.h"

/* Call it once. With @alone, perf's file is the result, and is not merged. */
const struct name_list *perf_command(const char *output, bool alone);
/* Whether perf writes data mappings without being asked for them. */
bool implies_data_mmap(void);

#endif /* CLI_PERF_COMMAND_H */
