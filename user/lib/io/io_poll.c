// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The loop built on poll() and read(), for systems where io_uring is not available. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "io/io_loop.h"

struct poll_loop {
	struct io_loop loop;
	/* The device, and then the caller's descriptors. */
	struct pollfd fds[1 + LOOP_MAX_WAKE_FDS];
	__u64 buffer[LOOP_BUFFER_SIZE / sizeof(__u64)];
};

static bool take_ready_fd(struct poll_loop *self)
{
	struct io_loop *loop = &self->loop;

	for (unsigned int i = 1; i <= loop->nr_wake_fds; i++) {
		if (self->fds[i].revents) {
			loop->woken_by = self->fds[i].fd;
			self->fds[i] = self->fds[loop->nr_wake_fds--];
			return true;
		}
	}
	return false;
}

static int poll_next(struct io_loop *loop, struct batch *batch)
{
	struct poll_loop *self = (struct poll_loop *)loop;
	const bool waits = loop->kind != PERFMIRROR_IO_NONBLOCK && !loop->is_busy;
	ssize_t size;

	for (;;) {
		if ((waits || loop->nr_wake_fds) &&
		    TEMP_FAILURE_RETRY(poll(self->fds, 1 + loop->nr_wake_fds, waits ? -1 : 0)) < 0)
			return -errno;
		if (take_ready_fd(self))
			return PERFMIRROR_STEP_WOKEN;

		size = read(loop->device, self->buffer, sizeof(self->buffer));
		if (size >= 0) {
			*batch = (struct batch){ (char *)self->buffer, size };
			return size ? PERFMIRROR_STEP_RECORD : PERFMIRROR_STEP_END;
		}
		if (errno == EAGAIN && !waits)
			return PERFMIRROR_STEP_IDLE;
		if (errno != EAGAIN && errno != EINTR)
			return -errno;
	}
}

static void poll_add_wake_fd(struct io_loop *loop, int fd)
{
	struct poll_loop *self = (struct poll_loop *)loop;

	self->fds[++loop->nr_wake_fds] = (struct pollfd){ .fd = fd, .events = POLLIN };
}

static void poll_close(struct io_loop *loop)
{
	free(loop);
}

static const struct io_loop_ops poll_ops = {
	.next = poll_next,
	.add_wake_fd = poll_add_wake_fd,
	.close = poll_close,
};

int perfmirror__poll_loop_open(int device, enum perfmirror_io kind, struct io_loop **loop)
{
	struct poll_loop *self;

	/*
	 * A stream can poll as readable and still have no record. A blocking read
	 * would then keep us from noticing the other descriptors.
	 */
	if (fcntl(device, F_SETFL, O_NONBLOCK))
		return -errno;
	self = calloc(1, sizeof(*self));
	if (!self)
		return -ENOMEM;
	self->loop.ops = &poll_ops;
	self->loop.kind = kind == PERFMIRROR_IO_NONBLOCK ? kind : PERFMIRROR_IO_POLL;
	self->loop.device = device;
	self->fds[0] = (struct pollfd){ .fd = device, .events = POLLIN };
	*loop = &self->loop;
	return 0;
}
