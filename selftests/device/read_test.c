// SPDX-License-Identifier: GPL-2.0-only
/* read(): order, whole records, wrap-around and bad buffers. Each log checks time and padding. */
#include <semaphore.h>
#include <sys/uio.h>

#include "harness.h"

static bool has_marks_in_order(const struct log *log, long count)
{
	long next = 0;

	for (size_t i = 0; i < log->nr; i++)
		if (log->at[i].type == PERF_RECORD_COMM && !is_mark(&log->at[i], next++))
			return false;
	return next == count;
}

static void read_in_odd_pieces(struct stream *stream)
{
	uint64_t seed = 1;

	while (stream_read_next(stream, MARK_SIZE + 8 + random_below(&seed, 1000)))
		;
	stream_read_to_end(stream);
}

static sem_t turns[2];
static long rallies;

static void *play_side(void *arg)
{
	long side = (long)arg;

	pin(side);
	for (long i = side; i < rallies; i += 2) {
		must(sem_wait(&turns[side]));
		mark(i);
		must(sem_post(&turns[!side]));
	}
	return NULL;
}

static long ping_pong(long count)
{
	pthread_t other;

	rallies = count;
	sem_init(&turns[0], 0, 1);
	sem_init(&turns[1], 0, 0);
	other = start_thread(play_side, (void *)1);
	play_side(NULL);
	pthread_join(other, NULL);
	_exit(0);
}

TEST(cause_comes_before_effect_on_another_cpu)
{
	struct perf_event_attr wall = ATTR(.comm = 1, .inherit = 1);
	struct actor actor = actor_start();
	long count = scaled(2000);
	struct stream streams[3];

	streams[0] = stream_watch(actor.pid, wall, CONFIG());
	streams[1] = stream_watch(actor.pid, BARE_ATTR(.comm = 1, .inherit = 1), CONFIG());
	wall.clockid = CLOCK_REALTIME;
	streams[2] = stream_watch(actor.pid, wall, CONFIG());
	actor_post(&actor, ping_pong, count);
	for (int i = 0; i < 3; i++) {
		read_in_odd_pieces(&streams[i]);
		EXPECT_TRUE(has_marks_in_order(&streams[i].log, count));
	}
	EXPECT_EQ(count / 2, COUNT(&streams[0].log, r->type == PERF_RECORD_COMM && r->sample.cpu));
	reap(actor.pid);
}

TEST(order_while_every_cpu_writes)
{
	struct stream stream = stream_open(ATTR(.comm = 1), CONFIG(.ring_size = 2 << 20));
	long count = scaled(10000);
	struct actor actors[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		actors[cpu] = actor_start();
		actor_call(&actors[cpu], pin, cpu);
		stream_hook(&stream, PERFMIRROR_TARGET_THREAD, actors[cpu].pid);
	}
	for (int cpu = 0; cpu < 2; cpu++)
		actor_post(&actors[cpu], marks_and_exit, count);
	read_in_odd_pieces(&stream);
	for (__u32 cpu = 0; cpu < 2; cpu++) {
		long next = 0;

		EXPECT_EQ(count, COUNT(&stream.log, r->sample.cpu == cpu && is_mark(r, next++)));
		reap(actors[cpu].pid);
	}
}

static struct stream stream_with_marks(long count)
{
	struct stream stream = stream_watch(0, ATTR(.comm = 1), CONFIG());

	marks(count);
	return stream;
}

TEST(buffer_smaller_than_a_record)
{
	struct stream stream = stream_with_marks(3);

	EXPECT_EQ(-EMSGSIZE, stream_read(&stream, 1));
	EXPECT_EQ(-EMSGSIZE, stream_read(&stream, MARK_SIZE - 1));
	EXPECT_EQ(MARK_SIZE, stream_read(&stream, MARK_SIZE));
	EXPECT_EQ(MARK_SIZE, stream_read(&stream, 2 * MARK_SIZE - 1));
	stream_ioctl(&stream, PERFMIRROR_IOC_STOP, 0);
	EXPECT_EQ(-EMSGSIZE, stream_read(&stream, 8));
	stream_read_to_end(&stream);
	EXPECT_TRUE(has_marks_in_order(&stream.log, 3));
}

/* Reads into a buffer with a hole after @room bytes. */
static ssize_t read_before_hole(struct stream *stream, size_t room)
{
	char *pages = map(2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0);
	ssize_t got;

	must(mprotect(pages + PAGE, PAGE, PROT_NONE));
	got = read(stream->fd, pages + PAGE - room, PAGE);
	if (got < 0)
		return -errno;
	log_append(&stream->log, pages + PAGE - room, got);
	return got;
}

TEST(fault_loses_nothing)
{
	struct stream stream = stream_with_marks(100);

	for (size_t room = 0; room < 3 * MARK_SIZE; room += 8)
		EXPECT_EQ(room < MARK_SIZE ? -EFAULT : (ssize_t)(room - room % MARK_SIZE),
			  read_before_hole(&stream, room));
	stream_finish(&stream);
	EXPECT_TRUE(has_marks_in_order(&stream.log, 100));
}

TEST(fault_or_small_buffer_loses_nothing_of_a_snapshot)
{
	struct actor actor = actor_start();
	struct stream calm, troubled;
	size_t room = 0;
	ssize_t got;

	calm = stream_attach(PERFMIRROR_TARGET_PROCESS, actor.pid, ATTR(ALL_STATE), CONFIG());
	troubled = stream_attach(PERFMIRROR_TARGET_PROCESS, actor.pid, ATTR(ALL_STATE), CONFIG());
	stream_finish(&calm);
	stream_ioctl(&troubled, PERFMIRROR_IOC_STOP, 0);
	while ((got = stream_read(&troubled, 8))) {
		ASSERT_EQ(-EMSGSIZE, got);
		room = (room + 56) % 512;
		got = read_before_hole(&troubled, room);
		ASSERT_TRUE(got > 0 || got == -EFAULT);
	}
	stream_read_to_end(&troubled);
	ASSERT_LT(10, calm.log.nr);
	ASSERT_EQ(calm.log.nr, troubled.log.nr);
	for (size_t i = 0; i < calm.log.nr; i++)
		EXPECT_EQ(calm.log.at[i].addr, troubled.log.at[i].addr);
	actor_kill(&actor);
}

TEST(scattered_buffer)
{
	struct stream stream = stream_with_marks(3);
	__u64 buffer[3 * MARK_SIZE / 8];
	struct iovec pieces[] = { { buffer, 5 }, { (char *)buffer + 5, sizeof(buffer) - 5 } };

	ASSERT_EQ(sizeof(buffer), readv(stream.fd, pieces, 2));
	log_append(&stream.log, buffer, sizeof(buffer));
	EXPECT_TRUE(has_marks_in_order(&stream.log, 3));
}

/* Opens a file whose path, which is left in @path, has @length bytes. */
static int open_path_of_length(char *path, size_t length)
{
	size_t at = strlen(getcwd(path, PATH_MAX));

	for (;;) {
		size_t part = length - at > 250 ? 200 : length - at - 1;

		path[at++] = '/';
		memset(path + at, (at + part < length ? 'A' : 'a') + (int)(length % 26), part);
		at += part;
		path[at] = 0;
		if (at == length)
			return must(open(path, O_RDONLY | O_CREAT, 0755));
		require(!mkdir(path, 0755) || errno == EEXIST);
	}
}

/*
 * Names of all lengths, up to the greatest, go through the smallest ring that
 * holds them. So they wrap at all offsets, and land on bytes that are not zero.
 */
TEST(wrap_around_leaves_no_old_bytes)
{
	struct stream timed, untimed;
	struct stream *streams[] = { &timed, &untimed };
	char path[PATH_MAX];
	uint64_t seed = 1;

	pin(0);
	enter_scratch("/tmp");
	timed = stream_watch(0, ATTR(.mmap = 1, .mmap2 = 1, .comm = 1),
			     CONFIG(.ring_size = 2 * PAGE));
	untimed = stream_watch(0, BARE_ATTR(.mmap = 1, .comm = 1), CONFIG(.ring_size = 2 * PAGE));
	for (long i = 0; i < scaled(600); i++) {
		size_t length = i % 4 ? 30 + random_below(&seed, 1000) : PATH_MAX - 9;
		int fd = open_path_of_length(path, length);

		munmap(map(PAGE, PROT_EXEC, MAP_PRIVATE, fd, 0), PAGE);
		close(fd);
		mark(i);
		for (int s = 0; s < 2; s++) {
			stream_drain(streams[s]);
			ASSERT_EQ(2, streams[s]->log.nr);
			ASSERT_STREQ(path, streams[s]->log.at[0].name);
			ASSERT_TRUE(is_mark(&streams[s]->log.at[1], i));
			log_clear(&streams[s]->log);
		}
	}
}

TEST(record_larger_than_the_ring_is_lost)
{
	struct stream stream = stream_watch(0, ATTR(.mmap = 1, .comm = 1),
					    CONFIG(.ring_size = PAGE));
	char path[PATH_MAX];

	if (PAGE > PATH_MAX)
		SKIP(return, "the longest path fits in the smallest ring");
	pin(0);
	enter_scratch("/tmp");
	map(PAGE, PROT_EXEC, MAP_PRIVATE, open_path_of_length(path, PATH_MAX - 9), 0);
	mark(1);
	stream_finish(&stream);
	ASSERT_EQ(2, stream.log.nr);
	EXPECT_EQ(1, stream.log.at[0].lost);
	EXPECT_TRUE(is_mark(&stream.log.at[1], 1));
}

TEST_HARNESS_MAIN
