// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to a process that does not hold still, against /proc. */
/* test-runs: twice */
#include <linux/userfaultfd.h>
#include <semaphore.h>

#include "harness.h"
#include "picture.h"

#define PROCESS	   PERFMIRROR_TARGET_PROCESS
#define INHERITING ATTR(ALL_STATE, .inherit = 1)
#define RX	   (PROT_READ | PROT_EXEC)
/* Their records fill far more than the module stages at a time. */
#define MAPPINGS 3000

/* A snapshot of which the reader has taken only the start. */
FIXTURE(midway)
{
	struct actor actor;
	struct stream stream;
	long region;
};

FIXTURE_SETUP(midway)
{
	self->actor = actor_start();
	self->region = actor_call(&self->actor, map_many, MAPPINGS);
	self->stream = stream_attach(PROCESS, self->actor.pid, INHERITING, CONFIG());
	while (!COUNT(&self->stream.log, r->addr > self->region + 10 * PAGE))
		ASSERT_LT(0, stream_read_next(&self->stream, PAGE));
}

/* The actor ends with its parent. */
FIXTURE_TEARDOWN(midway)
{
}

TEST_F(midway, the_reader_sets_the_pace)
{
	actor_call(&self->actor, mark, 1);
	EXPECT_GT(MAPPINGS / 2, stream_stats(&self->stream).produced[PERF_RECORD_MMAP2]);
	EXPECT_EQ(POLLIN, stream_poll(&self->stream, 0));
	stream_read_snapshot(&self->stream, 0);
	/* A live record need not wait for the snapshot's end. */
	EXPECT_GT(MAPPINGS / 2, FIND(&self->stream.log, is_mark(r, 1)) - self->stream.log.at);
}

static long change_every_third(long region)
{
	for (long i = 0; i < MAPPINGS; i += 3)
		must(mprotect((char *)region + i * PAGE, PAGE, i % 2 ? RX : PROT_NONE));
	must(munmap((char *)region + (MAPPINGS - 10) * PAGE, 10 * PAGE));
	return mark(1);
}

TEST_F(midway, changes_before_and_behind_the_snapshot_win)
{
	__u64 unmapped = self->region + (MAPPINGS - 5) * PAGE;

	actor_call(&self->actor, change_every_third, self->region);
	stream_finish(&self->stream);
	EXPECT_EQ(0, self->stream.log.lost);
	EXPECT_EQ(0, wrong_in_picture(&self->stream.log, self->actor.pid));
	EXPECT_EQ(0, COUNT(&self->stream.log, is_from_snapshot(r) && unmapped - r->addr < r->len));
}

TEST_F(midway, child_inherits_a_picture_that_is_not_whole)
{
	pid_t child = actor_call(&self->actor, fork_sleeper, 0);

	wait_until_blocked(child, PAUSE_CALL);
	stream_finish(&self->stream);
	EXPECT_EQ(0, wrong_in_picture(&self->stream.log, child));
}

TEST_F(midway, target_exits)
{
	struct log *log = &self->stream.log;
	const struct record *exit;

	actor_finish(&self->actor, NULL, 0);
	stream_read_to_end(&self->stream);
	exit = FIND(log, is_exit(r, self->actor.pid));
	EXPECT_EQ(0, COUNT(log, r > exit && r->pid == self->actor.pid));
	EXPECT_EQ(PERFMIRROR_SNAPSHOT_FULL, FIND(log, is_snapshot_end(r))->flags);
}

static long exec_sleep(long unused __attribute__((unused)))
{
	return must(execlp("sleep", "sleep", "1000", NULL));
}

TEST_F(midway, target_execs)
{
	struct log *log = &self->stream.log;
	const struct record *exec;

	actor_post(&self->actor, exec_sleep, 0);
	wait_until_blocked(self->actor.pid, SYS_clock_nanosleep);
	stream_finish(&self->stream);
	exec = FIND(log, is_exec(r));
	EXPECT_EQ(0, COUNT(log, r > exec && is_from_snapshot(r) && r->prot == RX &&
					is_mapping_of(r, "//anon")));
	EXPECT_EQ(0, wrong_in_picture(log, self->actor.pid));
}

TEST_F(midway, stop_drains_it)
{
	stream_finish(&self->stream);
	EXPECT_EQ(PERFMIRROR_SNAPSHOT_FULL, FIND(&self->stream.log, is_snapshot_end(r))->flags);
	EXPECT_EQ(0, wrong_in_picture(&self->stream.log, self->actor.pid));
}

TEST_F(midway, a_second_stop_abandons_it)
{
	struct log *log = &self->stream.log;

	actor_call(&self->actor, mark, 1);
	stream_ioctl(&self->stream, PERFMIRROR_IOC_STOP, 0);
	stream_ioctl(&self->stream, PERFMIRROR_IOC_STOP, PERFMIRROR_STOP_ABANDON);
	stream_read_to_end(&self->stream);
	EXPECT_TRUE(FIND(log, is_snapshot_end(r))->flags & PERFMIRROR_SNAPSHOT_ABANDONED);
	EXPECT_GT(MAPPINGS / 2, log->nr);
	EXPECT_EQ(1, COUNT(log, is_mark(r, 1)));
}

struct stuck_read {
	int fd;
	char *buffer;
	ssize_t got;
};

#define STUCK_SIZE (64 * PAGE)

static void *read_into_the_trap(void *arg)
{
	struct stuck_read *stuck = arg;

	stuck->got = read(stuck->fd, stuck->buffer, STUCK_SIZE);
	return NULL;
}

TEST_F(midway, no_mmap_lock_is_held_while_the_reader_faults)
{
	struct stuck_read stuck = {
		.fd = self->stream.fd,
		.buffer = map(STUCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0),
	};
	/* Far enough in that the read has had to make new records. */
	struct uffdio_register trap = {
		.range = { (uintptr_t)stuck.buffer + STUCK_SIZE / 2, PAGE },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	int faults = must(syscall(SYS_userfaultfd, 0));
	struct uffd_msg message;
	pthread_t reader;

	must(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	must(ioctl(faults, UFFDIO_REGISTER, &trap));
	reader = start_thread(read_into_the_trap, &stuck);
	ASSERT_EQ(sizeof(message), read(faults, &message, sizeof(message)));
	/* This takes the lock for writing. */
	actor_call(&self->actor, map_path, (long)"/usr/bin/true");
	close(faults);
	pthread_join(reader, NULL);

	ASSERT_LT(STUCK_SIZE / 2, stuck.got);
	log_append(&self->stream.log, stuck.buffer, stuck.got);
	stream_finish(&self->stream);
	EXPECT_EQ(0, wrong_in_picture(&self->stream.log, self->actor.pid));
}

TEST(target_exits_between_hook_and_enable)
{
	struct actor actor = actor_start();
	struct stream stream = stream_open(ATTR(ALL_STATE, .disabled = 1),
					   CONFIG(.flags = PERFMIRROR_F_SNAPSHOT));

	stream_hook(&stream, PROCESS, actor.pid);
	actor_finish(&actor, NULL, 0);
	stream_ioctl(&stream, PERFMIRROR_IOC_ENABLE, 0);
	stream_read_to_end(&stream);
	EXPECT_EQ(0, stream.log.nr);
}

TEST(target_exits_during_the_hook)
{
	struct stream stream = stream_open(INHERITING, CONFIG());
	uint64_t seed = 1;

	pin(0);
	for (long i = 0; i < scaled(50); i++) {
		struct actor actor = actor_start();
		int err;

		actor_call(&actor, start_sleepers, 10);
		must(kill(actor.pid, SIGKILL));
		for (int64_t end = now(CLOCK_MONOTONIC) + random_below(&seed, 3 * MSEC);
		     now(CLOCK_MONOTONIC) < end;)
			;
		err = try_hook(stream.fd, PROCESS, actor.pid);
		EXPECT_TRUE(!err || err == ESRCH);
		actor_kill(&actor);
		/* A watch that began after its thread's exit would never end. */
		ASSERT_EQ(0, stream_stats(&stream).tasks);
	}
	stream_finish(&stream);
}

/* The target changes once for each credit, so no ring can overflow however slow the reader. */
static struct churn {
	sem_t credits, roll_call;
	long steps, answers;
} * churn;

#define CHAINS		 4
#define ATTACHES	 8
#define STEPS_PER_ATTACH 48

static long get(const long *counter)
{
	return __atomic_load_n(counter, __ATOMIC_SEQ_CST);
}

static long count_one(long *counter)
{
	return __atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST);
}

static struct actor start_churning(action function)
{
	struct actor actor;

	churn = shared_memory(sizeof(*churn));
	sem_init(&churn->credits, 1, 0);
	sem_init(&churn->roll_call, 1, 0);
	actor = actor_start();
	actor_call(&actor, function, 0);
	pin(0);
	return actor;
}

static void grant(long steps)
{
	while (steps--)
		must(sem_post(&churn->credits));
}

static void attach_during_churn(struct stream *streams, pid_t pid)
{
	for (long i = 0; i < ATTACHES; i++) {
		struct stream *stream = &streams[i];
		struct perf_event_attr attr = INHERITING;

		attr.disabled = 1;
		*stream = stream_open(attr, CONFIG(.flags = PERFMIRROR_F_SNAPSHOT |
							    PERFMIRROR_F_NOTICES));
		grant(STEPS_PER_ATTACH / 2);
		while (get(&churn->steps) == i * STEPS_PER_ATTACH)
			sched_yield();
		stream_hook(stream, PROCESS, pid);
		stream_ioctl(stream, PERFMIRROR_IOC_ENABLE, 0);
		/* The other half of the target's changes come while the snapshot is read. */
		for (int step = 0; step < STEPS_PER_ATTACH / 2; step++) {
			grant(1);
			stream_read(stream, 2 * PAGE);
		}
		stream_read_snapshot(stream, 0);
		wait_until(get(&churn->steps) == (i + 1) * STEPS_PER_ATTACH);
	}
}

/* Starts its successor, and then ends, or one time in four lives on. */
static void *link_of_chain(void *arg)
{
	long number = (long)arg;

	must(sem_wait(&churn->credits));
	pthread_detach(start_thread(link_of_chain, (void *)(number + 1)));
	mark(number);
	if (count_one(&churn->steps) % 4)
		return NULL;
	must(sem_wait(&churn->roll_call));
	mark(-1);
	count_one(&churn->answers);
	pause();
	return NULL;
}

static long start_chains(long unused __attribute__((unused)))
{
	for (long i = 0; i < CHAINS; i++)
		start_thread(link_of_chain, (void *)(1000 * i));
	return 0;
}

TEST(threads_come_and_go)
{
	const long survivors = ATTACHES * STEPS_PER_ATTACH / 4, threads = 1 + CHAINS + survivors;
	struct actor actor = start_churning(start_chains);
	struct stream streams[ATTACHES];

	attach_during_churn(streams, actor.pid);
	wait_until(count_threads(actor.pid) == threads);
	for (int i = 0; i < ATTACHES; i++) {
		stream_drain(&streams[i]);
		EXPECT_EQ(threads, stream_stats(&streams[i]).tasks);
		EXPECT_EQ(0, wrong_threads(&streams[i].log, actor.pid));
	}

	for (long i = 0; i < survivors; i++)
		must(sem_post(&churn->roll_call));
	wait_until(get(&churn->answers) == survivors);
	for (int i = 0; i < ATTACHES; i++) {
		stream_finish(&streams[i]);
		EXPECT_EQ(0, streams[i].log.lost);
		EXPECT_EQ(survivors, COUNT(&streams[i].log, is_mark(r, -1)));
		EXPECT_EQ(0, wrong_in_picture(&streams[i].log, actor.pid));
	}
	actor_kill(&actor);
}

#define CHURNED_PAGES 1000

static void *remap_at_random(void *region)
{
	int fd = must(open("/usr/bin/true", O_RDONLY));
	uint64_t seed = gettid();

	while (!sem_wait(&churn->credits)) {
		for (int i = 0; i < 4; i++) {
			char *start = (char *)region +
				      random_below(&seed, CHURNED_PAGES - 4) * PAGE;
			size_t size = (1 + random_below(&seed, 4)) * PAGE;
			int prot = random_below(&seed, 2) ? RX : PROT_READ;

			if (i % 2)
				must(mprotect(start, size, prot));
			else
				must(mmap(start, size, prot, MAP_PRIVATE | MAP_FIXED, fd,
					  random_below(&seed, 100) * PAGE));
		}
		count_one(&churn->steps);
	}
	return NULL;
}

static long start_remappers(long unused __attribute__((unused)))
{
	void *region = (void *)map_many(CHURNED_PAGES);

	start_thread(remap_at_random, region);
	start_thread(remap_at_random, region);
	return 0;
}

TEST(mappings_come_and_go)
{
	struct actor actor = start_churning(start_remappers);
	struct stream streams[ATTACHES];

	attach_during_churn(streams, actor.pid);
	for (int i = 0; i < ATTACHES; i++) {
		stream_finish(&streams[i]);
		EXPECT_EQ(0, streams[i].log.lost);
		EXPECT_LT(0, COUNT(&streams[i].log, is_mapping(r) && !is_from_snapshot(r)));
		EXPECT_EQ(0, wrong_in_picture(&streams[i].log, actor.pid));
	}
	actor_kill(&actor);
}

TEST_HARNESS_MAIN
