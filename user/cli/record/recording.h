/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* One run of the recorder, with its timers and its summary. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "record/options.h"
#include "session/session.h"

struct recording {
	/*
	 * The caller sets this, and zeroes the rest. If not NULL, it is the file for the side-band
	 * of perf's samples; the output's name, its size, its compression and the summary are
	 * then left to perf and the merge.
	 */
	const char *part;
	/* The stream has been written to its end. */
	bool is_complete;

	struct perfmirror_append *append;
	struct session session;
	struct perfmirror_recorder *recorder;
	int progress_timer;
	int switch_timer;
	__u64 records_shown;
	/* With --switch-max-files, the names of the files that are kept, in a ring. */
	char **kept_files;
};

/* Returns the status to pass to session_exit(). */
int recording_run(struct recording *recording);
/* Whether it exists, and is not a regular file. */
bool is_special_file(const char *path);

#endif /* CLI_RECORDING_H */
