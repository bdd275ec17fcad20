// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes several buffers in order, and resumes after a short write. */
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* The pages are made writable now, so that writing to them takes no fault. */
static bool map_place(int fd, const struct write_request *request, struct iovec *mapping,
		      struct iovec *place)
{
	const size_t skipped = request->offset % sysconf(_SC_PAGESIZE);

	place->iov_len = request->iov[0].iov_len + request->iov[1].iov_len;
	mapping->iov_len = skipped + place->iov_len;
	mapping->iov_base = mmap(NULL, mapping->iov_len, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
				 request->offset - skipped);
	if (mapping->iov_base == MAP_FAILED) {
		mapping->iov_len = 0;
		return false;
	}
	place->iov_base = (char *)mapping->iov_base + skipped;
	return !madvise(mapping->iov_base, mapping->iov_len, MADV_POPULATE_WRITE);
}

/*
 * Overwrites two small parts of a file so that not even SIGKILL comes between them. No write
 * can do that, but one read from a pipe into mappings of the file can. Returns false if
 * the file cannot be mapped, and may then have written some of it.
 */
bool perfmirror__write_both(int fd, const struct write_request requests[2])
{
	struct iovec mappings[2] = {}, places[2] = {};
	bool ok = true;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return false;
	for (size_t i = 0; i < 2 && ok; i++)
		ok = map_place(fd, &requests[i], &mappings[i], &places[i]) &&
		     writev(ends[1], requests[i].iov, 2) == (ssize_t)places[i].iov_len;
	ok = ok && readv(ends[0], places, 2) == (ssize_t)(places[0].iov_len + places[1].iov_len);
	for (size_t i = 0; i < 2 && mappings[i].iov_len; i++)
		munmap(mappings[i].iov_base, mappings[i].iov_len);
	close(ends[0]);
	close(ends[1]);
	return ok;
}
