/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * What perf writes, beside the output: a file, or with --threads or --kcore a folder.
 * perf is never given the output's own name, as it replaces that before it can fail.
 */
#ifndef CLI_PERF_PART_H
#define CLI_PERF_PART_H

#include <limits.h>

#include "common/cli.h"

struct part_names {
	char perf[PATH_MAX];
	char mirror[PATH_MAX];
};

/* Those that return an int return 0, or an exit status after a message. */
int name_parts(struct part_names *parts, const char *output);
void remove_parts(const struct part_names *parts);

/* Whether perf has ended in order. Only then is its exit status that of the command. */
bool perf_part_is_finished(const char *path);
bool perf_part_has_samples(const char *path);
__u64 perf_part_size(const char *path);
/* Makes it the output, and keeps what was there as @output.old. */
int perf_part_publish(const char *path, const char *output);

#endif /* CLI_PERF_PART_H */
