/* SPDX-License-Identifier: GPL-2.0-only */
/* The reader's side of a stream. */
#ifndef MIRROR_READ_H
#define MIRROR_READ_H

#include <linux/poll.h>

#include "core/stream.h"

enum mirror_read_mode {
	/* Wait until the stream is ready. */
	MIRROR_READ_WAIT,
	/* Give -EAGAIN until it is. */
	MIRROR_READ_IF_READY,
	/* Take whatever there is. */
	MIRROR_READ_NOW,
};

ssize_t mirror_read(struct mirror_stream *stream, struct iov_iter *to, enum mirror_read_mode mode);
__poll_t mirror_read_poll(struct mirror_stream *stream);

#endif /* MIRROR_READ_H */
