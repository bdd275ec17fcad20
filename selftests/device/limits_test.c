// SPDX-License-Identifier: GPL-2.0-only
/* The limits on streams, tasks and memory. */
#include "harness.h"

#define WATCH_CACHE "perfmirror_watch"
#define INHERITING  ATTR(.comm = 1, .inherit = 1)
#define NOTICES	    CONFIG(.flags = PERFMIRROR_F_NOTICES)

FIXTURE(limits)
{
	struct perfmirror_info original;
};

FIXTURE_SETUP(limits)
{
	self->original = device_info();
}

FIXTURE_TEARDOWN_PARENT(limits)
{
	write_text(PARAMETERS "max_streams", format("%u", self->original.max_streams));
	write_text(PARAMETERS "max_tasks", format("%u", self->original.max_tasks));
	failslab_configure(0, WATCH_CACHE);
}

TEST_F(limits, max_streams)
{
	int fd = -1;

	/* io_uring lets go of an earlier test's stream some time after that has ended. */
	wait_until(!read_number("/sys/module/perfmirror/refcnt"));
	for (__u32 i = 0; i < self->original.max_streams; i++)
		fd = device_open();
	EXPECT_EQ(EUSERS, errno_of(open(PERFMIRROR_DEVICE, O_RDONLY)));
	close(fd);
	EXPECT_EQ(0, errno_of(open(PERFMIRROR_DEVICE, O_RDONLY)));

	write_text(PARAMETERS "max_streams", format("%u", self->original.max_streams + 1));
	EXPECT_EQ(0, errno_of(open(PERFMIRROR_DEVICE, O_RDONLY)));
	EXPECT_EQ(EUSERS, errno_of(open(PERFMIRROR_DEVICE, O_RDONLY)));
}

TEST_F(limits, max_tasks_at_a_hook)
{
	struct stream stream = stream_open(INHERITING, CONFIG());
	struct actor actor = actor_start();

	actor_call(&actor, start_sleepers, 3);
	write_text(PARAMETERS "max_tasks", "3");
	EXPECT_EQ(ENOSPC, try_hook(stream.fd, PERFMIRROR_TARGET_PROCESS, actor.pid));
	EXPECT_EQ(3, stream_stats(&stream).tasks);
	write_text(PARAMETERS "max_tasks", "4");
	EXPECT_EQ(0, try_hook(stream.fd, PERFMIRROR_TARGET_PROCESS, actor.pid));
	EXPECT_EQ(ENOSPC, try_hook(stream.fd, PERFMIRROR_TARGET_THREAD, 0));
	EXPECT_EQ(4, stream_stats(&stream).tasks);

	/* The limit is for each stream, and an exit makes room. */
	stream_watch(0, INHERITING, CONFIG());
	actor_kill(&actor);
	EXPECT_EQ(0, try_hook(stream.fd, PERFMIRROR_TARGET_THREAD, 0));
}

static void expect_missed(struct __test_metadata *_metadata, struct stream *stream, pid_t child,
			  __u32 error)
{
	const struct record *notice;

	stream_finish(stream);
	EXPECT_EQ(1, stream_stats(stream).missed_tasks);
	EXPECT_EQ(0, COUNT(&stream->log, r->sample.tid == child));
	notice = FIND(&stream->log, r->subtype == PERFMIRROR_SYNTH_MISSED_TASK);
	EXPECT_EQ(FIND(&stream->log, is_fork(r, child)) + 1, notice);
	EXPECT_EQ(child, notice->pid);
	EXPECT_EQ(child, notice->tid);
	EXPECT_EQ(error, notice->error);
	EXPECT_EQ(ACTOR_CPU, notice->cpu);
	EXPECT_EQ(stream_id(stream, ACTOR_CPU), notice->id);
	EXPECT_EQ(notice->sample.time, notice->time);
	/* The next child was watched as usual. */
	EXPECT_EQ(1, COUNT(&stream->log, is_mark(r, 2)));
}

TEST_F(limits, max_tasks_at_a_fork)
{
	struct actor actor = actor_start();
	struct stream with_notices = stream_watch(actor.pid, INHERITING, NOTICES);
	struct stream without_notices = stream_watch(actor.pid, INHERITING, CONFIG());
	pid_t child;

	write_text(PARAMETERS "max_tasks", "1");
	child = actor_call(&actor, fork_and_mark, 1);
	write_text(PARAMETERS "max_tasks", "2");
	actor_finish(&actor, fork_and_mark, 2);
	expect_missed(_metadata, &with_notices, child, ENOSPC);

	stream_read_to_end(&without_notices);
	EXPECT_EQ(1, stream_stats(&without_notices).missed_tasks);
	EXPECT_EQ(0, without_notices.log.seen[PERFMIRROR_STATS_SYNTH]);
}

static long fork_without_memory(long number)
{
	pid_t child;

	failslab_this_task(true);
	child = fork_and_mark(number);
	failslab_this_task(false);
	return child;
}

TEST_F(limits, no_memory_for_a_hook)
{
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, INHERITING, NOTICES);
	pid_t child;

	if (!failslab_configure(100, WATCH_CACHE))
		SKIP(return, "the kernel has no failslab");
	failslab_this_task(true);
	EXPECT_EQ(ENOMEM, try_hook(stream.fd, PERFMIRROR_TARGET_THREAD, 0));
	failslab_this_task(false);
	child = actor_call(&actor, fork_without_memory, 1);
	actor_finish(&actor, fork_and_mark, 2);
	expect_missed(_metadata, &stream, child, ENOMEM);
}

static long memory_of(const char *cgroup)
{
	return read_number(format("%s/memory.current", cgroup));
}

TEST(rings_are_charged_to_the_cgroup_of_the_opener)
{
	const long ring_size = 8 << 20, total = ring_size * sysconf(_SC_NPROCESSORS_CONF);
	char *opener, *configurer;
	int fd;

	enable_cgroup_controllers();
	opener = make_cgroup(NULL);
	configurer = make_cgroup(NULL);
	join_cgroup(opener, 0);
	fd = device_open();
	EXPECT_GT(ring_size, memory_of(opener));

	join_cgroup(configurer, 0);
	EXPECT_EQ(0, try_configure(fd, ATTR(), CONFIG(.ring_size = ring_size)));
	join_cgroup(NULL, 0);
	EXPECT_LE(total, memory_of(opener));
	/* All else that a stream has is less than one more ring. */
	EXPECT_GT(total + ring_size, memory_of(opener));
	EXPECT_GT(ring_size, memory_of(configurer));

	close(fd);
	wait_until(memory_of(opener) < ring_size);
	must(rmdir(opener));
	must(rmdir(configurer));
	free(opener);
	free(configurer);
}

#define LATE_RING (8L << 20)

/* A stream that was opened in @cgroup and configured while CPU 1 was offline. */
FIXTURE(late_cpu)
{
	char *cgroup;
	struct stream stream;
	long before;
};

FIXTURE_SETUP(late_cpu)
{
	enable_cgroup_controllers();
	self->cgroup = make_cgroup(NULL);
	set_cpu_online(1, false);
	join_cgroup(self->cgroup, 0);
	self->stream = stream_watch(0, ATTR(.comm = 1), CONFIG(.ring_size = LATE_RING));
	join_cgroup(NULL, 0);
	self->before = memory_of(self->cgroup);
}

FIXTURE_TEARDOWN(late_cpu)
{
	set_cpu_online(1, true);
	must(rmdir(self->cgroup));
}

TEST_F(late_cpu, gets_its_ring_when_it_comes_online)
{
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_ONLN), self->before / LATE_RING);
	set_cpu_online(1, true);
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_ONLN), memory_of(self->cgroup) / LATE_RING);

	pin(1);
	marks(3);
	pin(0);
	/* What it wrote is still there to be read. */
	set_cpu_online(1, false);
	stream_finish(&self->stream);
	EXPECT_EQ(3, COUNT(&self->stream.log, r->type == PERF_RECORD_COMM && r->sample.cpu == 1));
	EXPECT_EQ(0, stream_stats(&self->stream).missing_rings);
}

TEST_F(late_cpu, loses_its_records_if_there_is_no_memory)
{
	write_text(format("%s/memory.max", self->cgroup),
		   format("%ld", self->before + LATE_RING / 2));
	set_cpu_online(1, true);
	EXPECT_EQ(1, stream_stats(&self->stream).missing_rings);
	pin(1);
	marks(3);
	pin(0);

	write_text(format("%s/memory.max", self->cgroup), "max");
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	EXPECT_EQ(0, stream_stats(&self->stream).missing_rings);
	pin(1);
	marks(2);
	stream_finish(&self->stream);
	EXPECT_EQ(3, stream_stats(&self->stream).lost[PERF_RECORD_COMM]);
	EXPECT_EQ(2, COUNT(&self->stream.log, r->type == PERF_RECORD_COMM));
}

TEST_HARNESS_MAIN
