/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A merge, for the commands record and merge. */
#ifndef CLI_MERGING_H
#define CLI_MERGING_H

#include "record/file_options.h"

/*
 * Prints its warnings and a summary, and returns the exit status. With @is_recording the two
 * files have just been recorded, so the summary can give advice.
 */
int merge_files(const char *perf_path, const char *mirror_path, pid_t perf_pid, bool is_recording);

#endif /* CLI_MERGING_H */
