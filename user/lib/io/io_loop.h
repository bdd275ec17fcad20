/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The loop in which a stream waits: for records, for the caller's other descriptors,
 * and for writes to the output. It has two implementations, one on io_uring and one on
 * poll().
 */
#ifndef LIB_IO_LOOP_H
#define LIB_IO_LOOP_H

#include <sys/uio.h>

#include "base/base.h"

/* Large enough that writes are rare, and small enough to stay in the CPU's cache. */
#define LOOP_BUFFER_SIZE  (256 * 1024)
#define LOOP_MAX_WAKE_FDS 8
#define LOOP_MAX_WRITES	  4

/* Whole records, which the caller may change in place. */
struct batch {
	char *data;
	size_t size;
};

/* Whether the read that gave @batch had room for more. */
static inline bool has_caught_up(const struct batch *batch)
{
	return LOOP_BUFFER_SIZE - batch->size >= PERFMIRROR_MAX_RECORD_SIZE;
}

struct write_request {
	struct iovec iov[2];
	/* -1 writes at the descriptor's current position. */
	off_t offset;
	/* Bytes written or a negative errno; -ECANCELED if it was not tried. */
	ssize_t result;
};

struct io_loop {
	const struct io_loop_ops *ops;
	enum perfmirror_io kind;
	int device;
	/* The caller's descriptors that are being waited for, and the last that was ready. */
	unsigned int nr_wake_fds;
	int woken_by;
	/* The caller has other work, so next() returns PERFMIRROR_STEP_IDLE instead of waiting. */
	bool is_busy;
	/* ops->write() could not start a write, and is not used again. */
	bool cannot_write;
};

/* These return a negative errno on failure, and leave the message to the caller. */
struct io_loop_ops {
	/*
	 * Releases the previous batch and waits. Returns PERFMIRROR_STEP_RECORD with a
	 * new batch, PERFMIRROR_STEP_END or PERFMIRROR_STEP_WOKEN. With PERFMIRROR_IO_NONBLOCK
	 * it returns PERFMIRROR_STEP_IDLE instead of waiting.
	 */
	int (*next)(struct io_loop *loop, struct batch *batch);
	/* Makes next() return PERFMIRROR_STEP_WOKEN, once, when @fd becomes readable. */
	void (*add_wake_fd)(struct io_loop *loop, int fd);
	/* Optional. Tries the requests in order, until one falls short, and sets their results. */
	int (*write)(struct io_loop *loop, int fd, struct write_request *requests, size_t count);
	void (*close)(struct io_loop *loop);
};

int perfmirror__uring_loop_open(int device, enum perfmirror_io kind, struct io_loop **loop);
int perfmirror__poll_loop_open(int device, enum perfmirror_io kind, struct io_loop **loop);

int perfmirror__write_in_order(struct io_loop *loop, int fd, struct write_request *requests,
			       size_t count);
bool perfmirror__write_both(int fd, const struct write_request requests[2]);
void perfmirror__write_request_advance(struct write_request *request, size_t bytes);

#endif /* LIB_IO_LOOP_H */
