// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes several buffers in order, and resumes after a short write. */
#include <poll.h>

#include "io/io_loop.h"

static bool is_done(const struct write_request *request)
{
	return !request->iov[0].iov_len && !request->iov[1].iov_len;
}

void perfmirror__write_request_advance(struct write_request *request, size_t bytes)
{
	if (request->offset >= 0)
		request->offset += bytes;
	for (size_t i = 0; i < ARRAY_SIZE(request->iov) && bytes; i++) {
		struct iovec *iov = &request->iov[i];
		const size_t step = min_size(bytes, iov->iov_len);

		if (!step)
			continue;
		iov->iov_base = (char *)iov->iov_base + step;
		iov->iov_len -= step;
		bytes -= step;
	}
}

static void write_directly(int fd, struct write_request *request)
{
	if (request->offset < 0)
		request->result = writev(fd, request->iov, ARRAY_SIZE(request->iov));
	else
		request->result = pwritev(fd, request->iov, ARRAY_SIZE(request->iov),
					  request->offset);
	if (request->result < 0)
		request->result = -errno;
}

/*
 * io_uring hands most writes to a worker thread, and cancels them if it cannot start
 * one, as under RLIMIT_NPROC or pids.max. Nothing else cancels the first of a chain.
 */
static int write_through_loop(struct io_loop *loop, int fd, struct write_request *requests,
			      size_t count)
{
	const int err = loop->ops->write(loop, fd, requests, count);

	loop->cannot_write = requests[0].result == -ECANCELED;
	return err;
}

/* Advances @request by what was written. Returns an error if trying again would not help. */
static int apply_result(int fd, struct write_request *request)
{
	struct pollfd writable = { .fd = fd, .events = POLLOUT };

	switch (request->result) {
	case -EAGAIN:
		poll(&writable, 1, -1);
		return 0;
	case -ECANCELED:
	case -EINTR:
		return 0;
	case 0:
		return is_done(request) ? 0 : -ENOSPC;
	default:
		if (request->result < 0)
			return request->result;
		perfmirror__write_request_advance(request, request->result);
		return 0;
	}
}

/* No request starts before the previous one is complete. @loop may be NULL. */
int perfmirror__write_in_order(struct io_loop *loop, int fd, struct write_request *requests,
			       size_t count)
{
	int err = 0;

	while (count && !err) {
		for (size_t i = 0; i < count; i++)
			requests[i].result = -ECANCELED;
		if (loop && loop->ops->write && !loop->cannot_write)
			err = write_through_loop(loop, fd, requests, count);
		else
			write_directly(fd, requests);

		for (; count && !err; requests++, count--) {
			err = apply_result(fd, requests);
			if (!is_done(requests))
				break;
		}
	}
	return err;
}
