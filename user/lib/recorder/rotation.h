/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Switches from one file to the next, at the start of a full snapshot. */
#ifndef LIB_ROTATION_H
#define LIB_ROTATION_H

#include "recorder/requests.h"
#include "recorder/run_file.h"

struct rotation;

/* @size is that at which a file is full, or 0. @file and @requests must outlive it. */
int perfmirror__rotation_open(struct run_file *file, struct requests *requests, __u64 size,
			      struct rotation **rotation);
/* Call this before @notice is written. Returns 0, PERFMIRROR_STEP_SWITCHED or an error. */
int perfmirror__rotation_see(struct rotation *rotation, const struct perfmirror_synth *notice);
/* The file has grown by @size bytes of the stream, after any compression. */
void perfmirror__rotation_count(struct rotation *rotation, __u64 size);
void perfmirror__rotation_close(struct rotation *rotation);

#endif /* LIB_ROTATION_H */
