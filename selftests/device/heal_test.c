// SPDX-License-Identifier: GPL-2.0-only
/* After a loss, the reader's picture becomes right again. */
#include "harness.h"
#include "picture.h"

#define INHERITING ATTR(ALL_STATE, .inherit = 1)
#define LIBRARY	   "/usr/bin/true"

FIXTURE(heal)
{
	struct actor actor;
	struct stream stream;
	struct log *log;
};

FIXTURE_SETUP(heal)
{
	self->actor = actor_start();
	self->stream = stream_attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid, INHERITING,
				     CONFIG(.ring_size = PAGE, .flags = PERFMIRROR_F_HEAL));
	self->log = &self->stream.log;
	stream_read_snapshot(&self->stream, 0);
}

/* The actor ends with its parent. */
FIXTURE_TEARDOWN(heal)
{
}

/* Leaves less room than any record needs. */
static long fill_ring(long unused __attribute__((unused)))
{
	return marks(PAGE / MARK_SIZE + 1);
}

static void read_healing(struct stream *stream)
{
	stream_read_snapshot(stream, stream->log.nr);
}

TEST_F(heal, library_mapped_in_the_gap_appears_after_the_lost_record)
{
	struct stream unhealed = stream_attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid,
					       INHERITING, CONFIG(.ring_size = PAGE));
	const struct record *begin, *library;

	stream_read_snapshot(&unhealed, 0);
	actor_call(&self->actor, fill_ring, 0);
	actor_call(&self->actor, map_path, (long)LIBRARY);
	read_healing(&self->stream);

	begin = FIND(self->log, is_snapshot_begin(r) && r->sequence == 2);
	library = FIND(self->log, is_mapping_of(r, LIBRARY));
	EXPECT_EQ(PERFMIRROR_SNAPSHOT_HEALS, begin->flags);
	EXPECT_LT(FIND(self->log, r->type == PERF_RECORD_LOST), begin);
	EXPECT_LT(begin, library);
	EXPECT_TRUE(is_from_snapshot(library));
	EXPECT_EQ(0, wrong_in_picture(self->log, self->actor.pid));

	stream_finish(&unhealed);
	EXPECT_EQ(0, COUNT(&unhealed.log, is_mapping_of(r, LIBRARY)));
}

TEST_F(heal, tasks_that_ended_in_the_gap_are_closed)
{
	pid_t child = actor_call(&self->actor, fork_sleeper, 0);
	const struct record *exit;

	stream_drain(&self->stream);
	actor_call(&self->actor, fill_ring, 0);
	must(kill(child, SIGKILL));
	wait_until(!count_threads(child));
	read_healing(&self->stream);
	exit = FIND(self->log, is_exit(r, child));
	EXPECT_TRUE(is_from_snapshot(exit));
	EXPECT_EQ(child, exit->pid);
	EXPECT_EQ(self->actor.pid, exit->ppid);
	EXPECT_EQ(1, COUNT(self->log, r->type == PERF_RECORD_EXIT));
}

TEST_F(heal, tasks_that_began_in_the_gap_appear)
{
	pid_t child;

	actor_call(&self->actor, fill_ring, 0);
	child = actor_call(&self->actor, fork_sleeper, 0);
	wait_until_blocked(child, PAUSE_CALL);
	actor_call(&self->actor, start_sleepers, 3);
	actor_call(&self->actor, thread_and_mark, 1);
	read_healing(&self->stream);
	EXPECT_EQ(0, wrong_in_picture(self->log, self->actor.pid));
	EXPECT_EQ(0, wrong_in_picture(self->log, child));
}

TEST_F(heal, child_of_a_damaged_process_is_healed_too)
{
	pid_t child;

	actor_call(&self->actor, fill_ring, 0);
	actor_call(&self->actor, map_path, (long)LIBRARY);
	/* The other CPU's ring has room for the FORK. */
	actor_call(&self->actor, pin, 0);
	child = actor_call(&self->actor, fork_sleeper, 0);
	wait_until_blocked(child, PAUSE_CALL);
	stream_finish(&self->stream);
	EXPECT_FALSE(is_from_snapshot(FIND(self->log, is_fork(r, child))));
	EXPECT_EQ(0, wrong_in_picture(self->log, child));
}

TEST_F(heal, processes_that_lost_nothing_are_left_alone)
{
	struct actor bystander = actor_start();

	stream_hook(&self->stream, PERFMIRROR_TARGET_PROCESS, bystander.pid);
	actor_call(&self->actor, fill_ring, 0);
	read_healing(&self->stream);
	EXPECT_EQ(2, COUNT(self->log, is_fork(r, self->actor.pid)));
	EXPECT_EQ(0, COUNT(self->log, r->pid == bystander.pid));
}

TEST_F(heal, last_exit_in_the_gap)
{
	actor_finish(&self->actor, fill_ring, 0);
	stream_read_to_end(&self->stream);
	EXPECT_TRUE(is_from_snapshot(FIND(self->log, is_exit(r, self->actor.pid))));
}

TEST_F(heal, last_healing_comes_after_stop)
{
	actor_call(&self->actor, fill_ring, 0);
	read_healing(&self->stream);
	actor_call(&self->actor, fill_ring, 0);
	actor_call(&self->actor, map_path, (long)LIBRARY);
	stream_finish(&self->stream);
	EXPECT_EQ(0, wrong_in_picture(self->log, self->actor.pid));
}

TEST_F(heal, at_most_once_in_100_ms)
{
	const __u32 last = 6;

	for (__u32 sequence = 2; sequence <= last; sequence++) {
		actor_call(&self->actor, fill_ring, 0);
		read_healing(&self->stream);
	}
	for (__u32 sequence = 2; sequence < last; sequence++)
		EXPECT_LE(FIND(self->log, is_snapshot_end(r) && r->sequence == sequence)->time +
				  100 * MSEC,
			  FIND(self->log, is_snapshot_begin(r) && r->sequence > sequence)->time);
}

static long churn(long count)
{
	char *region = (char *)map_many(200);
	uint64_t seed = 1;

	for (long i = 0; i < count; i++) {
		must(mprotect(region + random_below(&seed, 200) * PAGE, PAGE,
			      random_below(&seed, 8)));
		if (i % 100 == 0)
			thread_and_mark(i);
		mark(i);
	}
	return 0;
}

TEST_F(heal, picture_is_right_after_lasting_overload)
{
	struct pollfd done = { .fd = self->actor.socket, .events = POLLIN };

	pin(0);
	actor_post(&self->actor, churn, scaled(10000));
	wait_until(stream_stats(&self->stream).lost[PERF_RECORD_MMAP2]);
	while (!poll(&done, 1, 5))
		stream_read(&self->stream, 2 * PAGE);
	actor_wait(&self->actor);
	stream_finish(&self->stream);
	EXPECT_LT(0, self->log->lost);
	EXPECT_EQ(0, wrong_in_picture(self->log, self->actor.pid));
}

TEST_HARNESS_MAIN
