/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Starts and stops the samples at the times of --delay. */
#ifndef CLI_DELAY_H
#define CLI_DELAY_H

#include "session/live_options.h"

struct delay_timer {
	/* -1 until it is started. */
	int fd;
	__u64 start;
	/* How many of the times have passed. */
	size_t passed;
};

/* These return 0, or an exit status after a message. Without --delay they do nothing. */
int delay_prepare(struct perfmirror_stream *stream);
int delay_start(struct delay_timer *timer, struct perfmirror_stream *stream);
/* For when @timer->fd is readable. */
int delay_expired(struct delay_timer *timer, struct perfmirror_stream *stream);

#endif /* CLI_DELAY_H */
