// SPDX-License-Identifier: GPL-2.0-only
/* When a stream is ready, and when it has ended. */
#include <liburing.h>

#include "harness.h"

#define AT_TEN_MARKS ATTR(.comm = 1, .watermark = 1, .wakeup_watermark = 10 * MARK_SIZE)

static bool becomes_ready(struct stream *stream)
{
	return stream_poll(stream, PATIENCE_SECONDS * 1000) == POLLIN;
}

static bool stays_quiet(struct stream *stream)
{
	return !stream_poll(stream, 30);
}

FIXTURE(wakeup)
{
	struct actor actor;
	struct stream stream;
	pid_t reader;
	ssize_t got;
};

FIXTURE_SETUP(wakeup)
{
	self->actor = actor_start();
	self->stream = stream_watch(self->actor.pid, AT_TEN_MARKS, CONFIG(.ring_size = PAGE));
}

/* The actor ends with its parent. */
FIXTURE_TEARDOWN(wakeup)
{
}

TEST_F(wakeup, at_each_record_without_a_watermark)
{
	struct stream stream = stream_watch(self->actor.pid, ATTR(.comm = 1), CONFIG());

	for (int i = 0; i < 3; i++) {
		EXPECT_TRUE(stays_quiet(&stream));
		EXPECT_EQ(-EAGAIN, stream_read(&stream, PAGE));
		actor_call(&self->actor, mark, i);
		ASSERT_TRUE(becomes_ready(&stream));
		EXPECT_EQ(MARK_SIZE, stream_read(&stream, PAGE));
	}
}

TEST_F(wakeup, at_the_watermark_and_until_all_is_read)
{
	for (int round = 0; round < 2; round++) {
		actor_call(&self->actor, marks, 9);
		EXPECT_TRUE(stays_quiet(&self->stream));
		actor_call(&self->actor, marks, 1);
		for (int i = 0; i < 10; i++) {
			ASSERT_TRUE(becomes_ready(&self->stream));
			EXPECT_EQ(MARK_SIZE, stream_read(&self->stream, MARK_SIZE));
		}
		EXPECT_TRUE(stays_quiet(&self->stream));
	}
}

TEST_F(wakeup, watermark_is_for_one_ring)
{
	actor_call(&self->actor, marks, 9);
	actor_call(&self->actor, pin, 0);
	actor_call(&self->actor, marks, 9);
	EXPECT_TRUE(stays_quiet(&self->stream));
	/* A read with O_NONBLOCK ignores the watermark. */
	EXPECT_EQ(18 * MARK_SIZE, stream_read(&self->stream, PAGE));
}

TEST_F(wakeup, watermark_of_0_is_half_the_ring)
{
	struct stream stream = stream_watch(self->actor.pid, ATTR(.comm = 1, .watermark = 1),
					    CONFIG(.ring_size = PAGE));

	actor_call(&self->actor, marks, PAGE / 2 / MARK_SIZE);
	EXPECT_TRUE(stays_quiet(&stream));
	actor_call(&self->actor, marks, 1);
	EXPECT_TRUE(becomes_ready(&stream));
}

TEST_F(wakeup, at_a_loss_below_the_watermark)
{
	struct stream stream =
		stream_watch(self->actor.pid,
			     ATTR(.comm = 1, .watermark = 1, .wakeup_watermark = PAGE),
			     CONFIG(.ring_size = PAGE));

	actor_call(&self->actor, marks, PAGE / MARK_SIZE + 1);
	EXPECT_TRUE(becomes_ready(&stream));
}

TEST_F(wakeup, after_max_latency)
{
	struct stream stream = stream_watch(self->actor.pid, AT_TEN_MARKS,
					    CONFIG(.max_latency_ms = 10));

	for (int i = 0; i < 3; i++) {
		EXPECT_TRUE(stays_quiet(&stream));
		actor_call(&self->actor, mark, i);
		ASSERT_TRUE(becomes_ready(&stream));
		EXPECT_EQ(MARK_SIZE, stream_read(&stream, PAGE));
	}
	EXPECT_TRUE(stays_quiet(&self->stream));
}

static void *read_blocking(void *arg)
{
	FIXTURE_DATA(wakeup) *self = arg;

	__atomic_store_n(&self->reader, gettid(), __ATOMIC_RELEASE);
	self->got = stream_read(&self->stream, PAGE);
	return NULL;
}

/* Returns once a thread is asleep in read(), with one record in the ring. */
static pthread_t block_a_reader(FIXTURE_DATA(wakeup) * self)
{
	pthread_t thread;

	actor_call(&self->actor, mark, 0);
	must(fcntl(self->stream.fd, F_SETFL, 0));
	thread = start_thread(read_blocking, self);
	wait_until(__atomic_load_n(&self->reader, __ATOMIC_ACQUIRE));
	wait_until_blocked(self->reader, SYS_read);
	return thread;
}

TEST_F(wakeup, blocked_reader_by_the_watermark)
{
	pthread_t thread = block_a_reader(self);

	actor_call(&self->actor, marks, 9);
	pthread_join(thread, NULL);
	EXPECT_EQ(10 * MARK_SIZE, self->got);
}

TEST_F(wakeup, blocked_reader_by_flush)
{
	pthread_t thread = block_a_reader(self);

	stream_ioctl(&self->stream, PERFMIRROR_IOC_FLUSH, 0);
	pthread_join(thread, NULL);
	EXPECT_EQ(MARK_SIZE, self->got);
	EXPECT_TRUE(stays_quiet(&self->stream));
}

TEST_F(wakeup, blocked_reader_by_stop)
{
	pthread_t thread = block_a_reader(self);

	stream_ioctl(&self->stream, PERFMIRROR_IOC_STOP, 0);
	pthread_join(thread, NULL);
	EXPECT_EQ(MARK_SIZE, self->got);
	actor_call(&self->actor, mark, 1);
	EXPECT_EQ(POLLIN | POLLHUP, stream_poll(&self->stream, 0));
	EXPECT_EQ(0, stream_read(&self->stream, PAGE));
}

TEST_F(wakeup, blocked_reader_by_the_last_exit)
{
	pthread_t thread = block_a_reader(self);

	actor_finish(&self->actor, NULL, 0);
	pthread_join(thread, NULL);
	EXPECT_LT(MARK_SIZE, self->got);
	EXPECT_EQ(1, COUNT(&self->stream.log, is_exit(r, self->actor.pid)));
	EXPECT_EQ(0, stream_read(&self->stream, PAGE));
}

static void do_nothing(int signal __attribute__((unused)))
{
}

TEST_F(wakeup, blocked_reader_by_a_signal)
{
	pthread_t thread = block_a_reader(self);

	must(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = do_nothing }, NULL));
	pthread_kill(thread, SIGUSR1);
	pthread_join(thread, NULL);
	EXPECT_EQ(-EINTR, self->got);
	stream_finish(&self->stream);
	EXPECT_EQ(1, self->stream.log.nr);
}

TEST_F(wakeup, io_uring_waits_for_the_watermark_without_a_worker)
{
	struct io_uring_cqe *cqe;
	struct io_uring ring;
	char buffer[PAGE];
	struct stat tasks;

	must(fcntl(self->stream.fd, F_SETFL, 0));
	actor_call(&self->actor, marks, 9);
	ASSERT_EQ(0, io_uring_queue_init(2, &ring, 0));
	io_uring_prep_read(io_uring_get_sqe(&ring), self->stream.fd, buffer, PAGE, -1);
	ASSERT_EQ(1, io_uring_submit(&ring));
	EXPECT_EQ(-EAGAIN, io_uring_peek_cqe(&ring, &cqe));

	actor_call(&self->actor, marks, 1);
	ASSERT_EQ(0, io_uring_wait_cqe(&ring, &cqe));
	EXPECT_EQ(10 * MARK_SIZE, cqe->res);
	must(stat("/proc/self/task", &tasks));
	EXPECT_EQ(2 + 1, tasks.st_nlink);
}

TEST(ends_with_the_last_task_and_resumes_at_a_hook)
{
	struct stream stream = stream_open(ATTR(.inherit = 1), CONFIG());
	struct actor first = actor_start(), second = actor_start();

	EXPECT_TRUE(stays_quiet(&stream));
	EXPECT_EQ(-EAGAIN, stream_read(&stream, PAGE));
	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, first.pid);
	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, second.pid);
	actor_finish(&first, NULL, 0);
	EXPECT_TRUE(stays_quiet(&stream));
	actor_kill(&second);
	EXPECT_EQ(POLLIN | POLLHUP, stream_poll(&stream, 0));
	EXPECT_EQ(0, stream_read(&stream, PAGE));
	EXPECT_EQ(0, stream_read(&stream, PAGE));

	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, 0);
	EXPECT_EQ(-EAGAIN, stream_read(&stream, PAGE));
	EXPECT_TRUE(stays_quiet(&stream));
}

static long leave_an_orphan(long unused __attribute__((unused)))
{
	pid_t child = must(fork());

	if (!child)
		_exit(pause());
	return child;
}

TEST(an_orphan_keeps_the_stream_going)
{
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, ATTR(.task = 1, .inherit = 1), CONFIG());
	pid_t orphan = actor_call(&actor, leave_an_orphan, 0);

	actor_finish(&actor, NULL, 0);
	stream_drain(&stream);
	EXPECT_EQ(-EAGAIN, stream_read(&stream, PAGE));
	must(kill(orphan, SIGKILL));
	stream_read_to_end(&stream);
	EXPECT_EQ(1, COUNT(&stream.log, is_exit(r, orphan)));
}

TEST_HARNESS_MAIN
