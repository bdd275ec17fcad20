/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Feeding a whole file, run by run, to a replay. */
#ifndef CLI_REPLAY_INPUT_H
#define CLI_REPLAY_INPUT_H

#include "input_file.h"

/* Each returns 0, or a negative errno with the library's message set. */
struct consumer {
	int (*begin_run)(void *context, __u64 stream_flags);
	int (*feed)(void *context, const struct perfmirror_record *record);
	void *context;
};

/*
 * Gives 0, or an exit status after a message. A file that is *@damaged still
 * has an answer to give, but the exit status after it must be a failure.
 */
int consume_file(const char *path, const struct consumer *consumer, bool *damaged);

#endif /* CLI_REPLAY_INPUT_H */
