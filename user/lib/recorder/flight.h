/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A flight recorder keeps the stream in a window, and dumps that to a file when it is asked
 * to, and at the end. Between dumps, an empty file holds the output's name.
 */
#ifndef LIB_FLIGHT_H
#define LIB_FLIGHT_H

#include "recorder/notices.h"
#include "recorder/requests.h"
#include "recorder/run_file.h"

struct flight;

/* @file, @requests and @notices must outlive it. */
int perfmirror__flight_open(struct run_file *file, struct requests *requests,
			    struct notices *notices, const struct perfmirror_recorder_opts *opts,
			    struct flight **flight);
/*
 * Reads a batch, or writes one. Returns PERFMIRROR_STEP_RECORD if the caller of the
 * recorder has nothing to act on, and else what perfmirror_recorder_run() does.
 */
int perfmirror__flight_step(struct flight *flight);
/* Whether the stream goes on, and no dump is under way. */
bool perfmirror__flight_is_reading(const struct flight *flight);
void perfmirror__flight_close(struct flight *flight);

#endif /* LIB_FLIGHT_H */
