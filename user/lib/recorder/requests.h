/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The requests for a file that have not been served. Each asks for a full snapshot. Once
 * that begins, all records from before the request have been read.
 */
#ifndef LIB_REQUESTS_H
#define LIB_REQUESTS_H

#include "recorder/moment.h"

/* The first and the last moment of something, or zeros. */
struct period {
	__u64 first, last;
};

struct requests {
	struct perfmirror_stream *stream;
	/* Signal handlers and other threads write this, with atomic operations. */
	struct period made;
	struct period waiting;
};

/* Safe in a signal handler. */
int perfmirror__requests_add(struct requests *requests);
/* When the oldest request was made, or 0 if there is none. */
__u64 perfmirror__requests_oldest(struct requests *requests);
/* Takes those that were made up to @moment. */
struct period perfmirror__requests_take(struct requests *requests, __u64 moment);
/* After a snapshot that left requests waiting. It may be theirs, if the clock was stepped. */
void perfmirror__requests_renew(struct requests *requests);

#endif /* LIB_REQUESTS_H */
