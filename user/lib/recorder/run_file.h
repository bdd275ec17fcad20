/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The file that a recorder is writing. The same structure serves for one file after another. */
#ifndef LIB_RUN_FILE_H
#define LIB_RUN_FILE_H

#include "naming/pipeline.h"
#include "recorder/append.h"
#include "recorder/series.h"

struct run_file {
	/* The caller sets this, and zeroes the rest. */
	struct series *series;
	struct pipeline pipeline;
	/* The last CLOCK_DATA in this file, from which stock perf gets the time of day. */
	struct perfmirror_wall_clock clock;
	struct kernel_maps kernel_maps;
	bool has_records;
	bool fork_due;
	/* Outlives the pipeline's descriptor, and so keeps the file alive until it has its name. */
	int last_fd;
	bool has_last_fd;
};

/* Opens the first file. @append is NULL for a new one. */
int perfmirror__run_file_open(struct run_file *file, struct perfmirror_append *append);
/* Opens a later file, once the one before is finished or discarded. */
int perfmirror__run_file_open_next(struct run_file *file);
/*
 * Writes the first record of @batch and those that follow it, up to the next notice, and
 * takes them off @batch. @caught_up says that the stream had no more than @batch.
 */
int perfmirror__run_file_write(struct run_file *file, struct batch *batch, bool caught_up);
/* With @stamp, the file is renamed to PATH.<timestamp>. No file follows one that @is_last. */
int perfmirror__run_file_finish(struct run_file *file, bool stamp, bool is_last);
/* Removes the file, unless it was finished. */
void perfmirror__run_file_discard(struct run_file *file);
/* Leaves the file as it is. May be called at any time, and again. */
void perfmirror__run_file_close(struct run_file *file);

#endif /* LIB_RUN_FILE_H */
