/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A merge, for the commands record and merge. */
#ifndef CLI_MERGING_H
#define CLI_MERGING_H

#include "record/file_options.h"

struct merging {
	const char *perf_path;
	const char *mirror_path;
	pid_t perf_pid;
	/* The two files have just been recorded, so the summary can give advice. */
	bool is_recording;
};

/* Prints its warnings and a summary. Returns the exit status. */
int merge_files(const struct merging *merging);

#endif /* CLI_MERGING_H */
