// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * The loop built on io_uring. The kernel reads the device into provided buffers, even
 * while we wait for a write. A buffer is written out without being copied.
 */
#include <liburing.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/io_loop.h"

/* IORING_OP_READ_MULTISHOT, which liburing 2.3 does not name. */
#define OP_READ_MULTISHOT 49

#define NR_BUFFERS   4
#define BUFFER_GROUP 0
/* Room for a read, a cancellation, and all polls and writes at once. */
#define QUEUE_DEPTH 16

/* The upper half of a request's user_data. The lower half is an index or a descriptor. */
enum request_kind {
	REQUEST_READ,
	REQUEST_WAKE_FD,
	REQUEST_WRITE,
	REQUEST_CANCEL,
};

struct filled_buffer {
	unsigned int id;
	size_t size;
};

struct uring_loop {
	struct io_loop loop;
	struct io_uring ring;
	/* One mapping: the buffers, then a page for the ring that provides them. */
	char *memory;
	size_t memory_size;
	struct io_uring_buf_ring *provided;

	/* A queue of the buffers that the kernel has filled. */
	struct filled_buffer filled[NR_BUFFERS];
	unsigned int first_filled;
	unsigned int nr_filled;
	/* The caller is using the first of them as its batch. */
	bool first_in_use;

	bool reading;
	/* A read returned 0 or an error. That is reported after the filled buffers. */
	bool ended;
	int end_result;

	int woken[LOOP_MAX_WAKE_FDS];
	unsigned int nr_woken;

	struct write_request *writes;
	unsigned int nr_writing;
};

static char *buffer_of(const struct uring_loop *self, unsigned int id)
{
	return self->memory + (size_t)id * LOOP_BUFFER_SIZE;
}

static void provide_buffer(struct uring_loop *self, unsigned int id)
{
	io_uring_buf_ring_add(self->provided, buffer_of(self, id), LOOP_BUFFER_SIZE, id,
			      io_uring_buf_ring_mask(NR_BUFFERS), 0);
	io_uring_buf_ring_advance(self->provided, 1);
}

static void set_user_data(struct io_uring_sqe *sqe, enum request_kind kind, __u32 value)
{
	io_uring_sqe_set_data64(sqe, (__u64)kind << 32 | value);
}

static void keep_reading(struct uring_loop *self)
{
	struct io_uring_sqe *sqe;

	if (self->reading || self->ended || self->nr_filled == NR_BUFFERS)
		return;
	sqe = io_uring_get_sqe(&self->ring);
	if (self->loop.kind == PERFMIRROR_IO_MULTISHOT)
		io_uring_prep_rw(OP_READ_MULTISHOT, sqe, self->loop.device, NULL, 0, -1);
	else
		io_uring_prep_read(sqe, self->loop.device, NULL, LOOP_BUFFER_SIZE, -1);
	sqe->flags |= IOSQE_BUFFER_SELECT;
	sqe->buf_group = BUFFER_GROUP;
	set_user_data(sqe, REQUEST_READ, 0);
	self->reading = true;
}

static void complete_read(struct uring_loop *self, const struct io_uring_cqe *cqe)
{
	const unsigned int id = cqe->flags >> IORING_CQE_BUFFER_SHIFT;

	self->reading = cqe->flags & IORING_CQE_F_MORE;
	if (cqe->res > 0) {
		const unsigned int slot = (self->first_filled + self->nr_filled++) % NR_BUFFERS;

		self->filled[slot] = (struct filled_buffer){ id, cqe->res };
		return;
	}
	if (cqe->flags & IORING_CQE_F_BUFFER)
		provide_buffer(self, id);

	switch (cqe->res) {
	case -ENOBUFS:
	case -EAGAIN:
	case -EINTR:
	case -ECANCELED: /* the thread that submitted it has exited */
		break;
	default:
		self->ended = true;
		self->end_result = cqe->res;
	}
}

static void complete(struct uring_loop *self, const struct io_uring_cqe *cqe)
{
	const __u32 value = cqe->user_data;

	switch (cqe->user_data >> 32) {
	case REQUEST_READ:
		complete_read(self, cqe);
		break;
	case REQUEST_WAKE_FD:
		self->woken[self->nr_woken++] = value;
		break;
	case REQUEST_WRITE:
		if (self->writes)
			self->writes[value].result = cqe->res;
		self->nr_writing--;
		break;
	}
}

/* One system call submits all that is queued and waits for @count completions. */
static int submit_and_wait(struct uring_loop *self, unsigned int count)
{
	const int ret = io_uring_submit_and_wait(&self->ring, count);
	struct io_uring_cqe *cqe;

	if (ret < 0 && ret != -EINTR && ret != -EBUSY)
		return ret;
	while (!io_uring_peek_cqe(&self->ring, &cqe)) {
		complete(self, cqe);
		io_uring_cqe_seen(&self->ring, cqe);
	}
	return 0;
}

static bool has_news(const struct uring_loop *self)
{
	return self->nr_woken || self->nr_filled || self->ended;
}

static int uring_next(struct io_loop *loop, struct batch *batch)
{
	struct uring_loop *self = (struct uring_loop *)loop;
	const struct filled_buffer *first;
	int err;

	if (self->first_in_use) {
		provide_buffer(self, self->filled[self->first_filled].id);
		self->first_filled = (self->first_filled + 1) % NR_BUFFERS;
		self->nr_filled--;
		self->first_in_use = false;
	}
	while (!has_news(self)) {
		keep_reading(self);
		err = submit_and_wait(self, loop->is_busy ? 0 : 1);
		if (err)
			return err;
		if (loop->is_busy && !has_news(self))
			return PERFMIRROR_STEP_IDLE;
	}

	if (self->nr_woken) {
		loop->woken_by = self->woken[--self->nr_woken];
		loop->nr_wake_fds--;
		return PERFMIRROR_STEP_WOKEN;
	}
	if (!self->nr_filled) {
		/* A new target can make the stream go on, so the next call reads again. */
		self->ended = false;
		return self->end_result;
	}
	first = &self->filled[self->first_filled];
	*batch = (struct batch){ buffer_of(self, first->id), first->size };
	self->first_in_use = true;
	return PERFMIRROR_STEP_RECORD;
}

static void uring_add_wake_fd(struct io_loop *loop, int fd)
{
	struct uring_loop *self = (struct uring_loop *)loop;
	struct io_uring_sqe *sqe = io_uring_get_sqe(&self->ring);

	io_uring_prep_poll_add(sqe, fd, POLLIN);
	set_user_data(sqe, REQUEST_WAKE_FD, fd);
	loop->nr_wake_fds++;
}

static int uring_write(struct io_loop *loop, int fd, struct write_request *requests, size_t count)
{
	struct uring_loop *self = (struct uring_loop *)loop;
	int err = 0;

	/* A short write breaks the chain, as an error does. */
	for (size_t i = 0; i < count; i++) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&self->ring);

		io_uring_prep_writev(sqe, fd, requests[i].iov, ARRAY_SIZE(requests[i].iov),
				     requests[i].offset);
		if (i + 1 < count)
			sqe->flags |= IOSQE_IO_LINK;
		set_user_data(sqe, REQUEST_WRITE, i);
	}
	self->writes = requests;
	self->nr_writing = count;
	while (self->nr_writing && !err) {
		keep_reading(self);
		err = submit_and_wait(self, self->nr_writing);
	}
	self->writes = NULL;
	return err;
}

/* The kernel tears a closed ring down later. Until then, a read could still fill a buffer. */
static void cancel_read(struct uring_loop *self)
{
	while (self->reading) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&self->ring);

		if (!sqe)
			return;
		io_uring_prep_cancel64(sqe, (__u64)REQUEST_READ << 32, 0);
		set_user_data(sqe, REQUEST_CANCEL, 0);
		if (submit_and_wait(self, 1))
			return;
	}
}

static void uring_close(struct io_loop *loop)
{
	struct uring_loop *self = (struct uring_loop *)loop;

	cancel_read(self);
	io_uring_queue_exit(&self->ring);
	if (self->memory)
		munmap(self->memory, self->memory_size);
	free(self);
}

static const struct io_loop_ops uring_ops = {
	.next = uring_next,
	.add_wake_fd = uring_add_wake_fd,
	.write = uring_write,
	.close = uring_close,
};

static int set_up_buffers(struct uring_loop *self)
{
	struct io_uring_buf_reg registration = { .ring_entries = NR_BUFFERS, .bgid = BUFFER_GROUP };
	void *memory;
	int err;

	self->memory_size = NR_BUFFERS * LOOP_BUFFER_SIZE + sysconf(_SC_PAGESIZE);
	/* Page faults would slow the reader down just when the first burst of records comes. */
	memory = mmap(NULL, self->memory_size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (memory == MAP_FAILED)
		return -errno;
	self->memory = memory;
	self->provided = (struct io_uring_buf_ring *)buffer_of(self, NR_BUFFERS);
	io_uring_buf_ring_init(self->provided);
	registration.ring_addr = (uintptr_t)self->provided;
	err = io_uring_register_buf_ring(&self->ring, &registration, 0);
	if (err)
		return err;
	for (unsigned int id = 0; id < NR_BUFFERS; id++)
		provide_buffer(self, id);
	return 0;
}

static int choose_read_kind(struct uring_loop *self, enum perfmirror_io wanted)
{
	struct io_uring_probe *probe;
	bool multishot;

	self->loop.kind = PERFMIRROR_IO_REARM;
	if (wanted == PERFMIRROR_IO_REARM)
		return 0;
	probe = io_uring_get_probe_ring(&self->ring);
	multishot = probe && io_uring_opcode_supported(probe, OP_READ_MULTISHOT);
	io_uring_free_probe(probe);
	if (multishot)
		self->loop.kind = PERFMIRROR_IO_MULTISHOT;
	return multishot || wanted == PERFMIRROR_IO_AUTO ? 0 : -EOPNOTSUPP;
}

int perfmirror__uring_loop_open(int device, enum perfmirror_io kind, struct io_loop **loop)
{
	struct uring_loop *self = calloc(1, sizeof(*self));
	int err;

	if (!self)
		return -ENOMEM;
	/* We make a system call soon anyway, so a completion need not interrupt us. */
	err = io_uring_queue_init(QUEUE_DEPTH, &self->ring, IORING_SETUP_COOP_TASKRUN);
	if (err) {
		free(self);
		return err;
	}
	self->loop.ops = &uring_ops;
	self->loop.device = device;
	err = choose_read_kind(self, kind);
	if (!err)
		err = set_up_buffers(self);
	if (err) {
		uring_close(&self->loop);
		return err;
	}
	*loop = &self->loop;
	return 0;
}
