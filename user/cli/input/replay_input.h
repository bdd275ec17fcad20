/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Feeds a whole file, run by run, to what maps, shared, tree or timeline builds. */
#ifndef CLI_REPLAY_INPUT_H
#define CLI_REPLAY_INPUT_H

#include "input/input_file.h"

/* Each returns 0, or a negative errno with the library's message set. */
struct consumer {
	int (*begin_run)(void *context, __u64 stream_flags);
	int (*feed)(void *context, const struct perfmirror_record *record);
	void *context;
};

/*
 * Returns 0, or an exit status after a message. If *@damaged is set, the caller should
 * still print its answer, but must exit with a failure.
 */
int consume_file(const char *path, const struct consumer *consumer, bool *damaged);

#endif /* CLI_REPLAY_INPUT_H */
