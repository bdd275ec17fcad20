// SPDX-License-Identifier: GPL-2.0-only
/* The targets ALL and CGROUP, and containers. */
#include "harness.h"
#include "picture.h"
#include "twin.h"

#define ALL	   PERFMIRROR_TARGET_ALL
#define CGROUP	   PERFMIRROR_TARGET_CGROUP
#define LARGE_RING (4 << 20)

static struct stream watch_scope(__u32 kind, int id, __u32 flags, struct perf_event_attr attr,
				 struct perfmirror_config config)
{
	struct stream stream = stream_open(attr, config);

	require(!try_target(stream.fd, PERFMIRROR_IOC_HOOK, kind, flags, id));
	return stream;
}

static bool is_switch(const struct record *r)
{
	return r->type == PERF_RECORD_SWITCH_CPU_WIDE;
}

static long read_clock(long unused __attribute__((unused)))
{
	return now(CLOCK_MONOTONIC);
}

static long live_a_little(long unused __attribute__((unused)))
{
	for (int i = 0; i < 5; i++)
		usleep(5000);
	thread_and_mark(1);
	fork_and_mark(2);
	shell("ls / | sort >/dev/null");
	return 0;
}

TEST(all_against_cpu_wide_perf)
{
	struct perf_event_attr attr = ATTR(ALL_STATE, .context_switch = 1);
	struct actor actor = actor_start();
	struct twin twin = twin_of(watch_scope(ALL, 0, 0, attr, CONFIG(.ring_size = LARGE_RING)),
				   attr, -1, 0, LARGE_RING);
	struct log *log = &twin.perf;
	__u64 start, end;

	/* While the actor reads the clock, neither side is halfway through a switch there. */
	pin(0);
	start = actor_call(&actor, read_clock, 0);
	actor_call(&actor, live_a_little, 0);
	end = actor_call(&actor, read_clock, 0);
	twin_enable(&twin, false);
	twin_read(&twin);
	ASSERT_EQ(0, log->lost + twin.mirror.log.lost);
	KEEP(log, r->sample.cpu == ACTOR_CPU && r->sample.time - start < end - start);
	KEEP(&twin.mirror.log, r->sample.cpu == ACTOR_CPU && r->sample.time - start < end - start);

	EXPECT_EQ(0, twin_compare(&twin));
	EXPECT_EQ(3, COUNT(log, is_exec(r)));
	EXPECT_EQ(0, COUNT(log, r->type == PERF_RECORD_SWITCH));
	/* Switches to the idle task, of the idle task, and of a reaped thread (tid -1). */
	EXPECT_LT(0, COUNT(log, is_switch(r) && r->sample.tid == actor.pid && !r->tid));
	EXPECT_LT(0, COUNT(log, is_switch(r) && !r->sample.tid));
	EXPECT_LT(0, COUNT(log, is_switch(r) && r->sample.tid == -1));
	actor_kill(&actor);
}

TEST(all_goes_on_after_a_setuid_exec)
{
	struct perf_event_attr attr = ATTR(ALL_STATE);
	struct actor actor;
	struct twin twin;

	enter_scratch("/mnt/ext4");
	shell("cp /usr/bin/true setuid && chown 65534 setuid && chmod u+s setuid");
	actor = actor_start();
	twin = twin_of(watch_scope(ALL, 0, 0, attr, CONFIG()), attr, -1, 0, TWIN_RING_SIZE);
	actor_finish(&actor, exec_setuid, 0);
	twin_read(&twin);
	KEEP(&twin.perf, r->sample.pid == actor.pid);
	KEEP(&twin.mirror.log, r->sample.pid == actor.pid);
	EXPECT_EQ(0, twin_compare(&twin));
	EXPECT_EQ(2, COUNT(&twin.perf, is_exit(r, actor.pid)));
	EXPECT_EQ(1, COUNT(&twin.perf, is_mapping_of(r, "[vdso]")));
}

TEST(snapshot_of_all_has_everybody_but_the_idle_task)
{
	struct actor actor = actor_start();
	struct stream stream;
	struct log *log = &stream.log;

	actor_call(&actor, start_sleepers, 2);
	stream = stream_attach(ALL, 0, ATTR(ALL_STATE), CONFIG(.flags = PERFMIRROR_F_ITRACE_START));
	stream_read_snapshot(&stream, 0);
	EXPECT_EQ(0, wrong_in_picture(log, 1));
	EXPECT_EQ(0, wrong_in_picture(log, getppid()));
	EXPECT_EQ(0, wrong_in_picture(log, actor.pid));
	EXPECT_EQ(0, wrong_threads(log, 2));
	EXPECT_EQ(0, COUNT(log, is_from_snapshot(r) && !r->pid));

	/* Only STOP ends it. */
	actor_kill(&actor);
	stream_drain(&stream);
	EXPECT_EQ(0, stream_poll(&stream, 0) & POLLHUP);
	stream_finish(&stream);
	for (__u32 cpu = 0; cpu < 2; cpu++)
		EXPECT_EQ(1,
			  COUNT(log, r->type == PERF_RECORD_ITRACE_START && r->sample.cpu == cpu));
}

static bool idle_task_starts_the_trace(void)
{
	struct stream stream = watch_scope(ALL, 0, 0, ATTR(),
					   CONFIG(.flags = PERFMIRROR_F_ITRACE_START));
	bool found;

	/* Whoever is on CPU 1 has to leave it now. */
	pin(1);
	pin(0);
	stream_finish(&stream);
	found = COUNT(&stream.log, r->sample.cpu == 1 && !r->pid && !r->tid && !r->sample.tid);
	stream_close(&stream);
	return found;
}

TEST(idle_task_is_pid_0_in_itrace_start)
{
	pin(0);
	/* Now and then CPU 1 is not idle. */
	wait_until(idle_task_starts_the_trace());
}

TEST(exclude_self)
{
	struct actor actor = actor_start();
	struct stream stream =
		watch_scope(ALL, 0, PERFMIRROR_TARGET_F_EXCLUDE_SELF,
			    ATTR(ALL_STATE, .context_switch = 1),
			    CONFIG(.ring_size = LARGE_RING, .flags = PERFMIRROR_F_SNAPSHOT));
	struct log *log = &stream.log;
	pid_t self = getpid();

	pin(ACTOR_CPU);
	mark(1);
	map_code(0);
	thread_and_mark(1);
	fork_and_mark(2);
	actor_finish(&actor, mark, 3);
	stream_ioctl(&stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	stream_finish(&stream);
	EXPECT_EQ(0, COUNT(log, r->sample.pid == self));
	EXPECT_EQ(0, COUNT(log, is_mark(r, 1)));
	EXPECT_EQ(2, COUNT(log, is_mark(r, 2) || is_mark(r, 3)));
	EXPECT_LT(0, COUNT(log, is_switch(r) && r->pid == self));
}

FIXTURE(cgroup)
{
	char *top, *below, *beside;
	struct actor in_top, in_below, outsider;
	int fd;
};

FIXTURE_SETUP(cgroup)
{
	/* New cgroups get the perf_event controller only after a first write to this file. */
	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	self->top = make_cgroup(NULL);
	self->below = make_cgroup(self->top);
	self->beside = make_cgroup(NULL);
	self->in_top = actor_start();
	self->in_below = actor_start();
	self->outsider = actor_start();
	join_cgroup(self->top, self->in_top.pid);
	join_cgroup(self->below, self->in_below.pid);
	join_cgroup(self->beside, self->outsider.pid);
	self->fd = must(open(self->top, O_RDONLY));
}

FIXTURE_TEARDOWN(cgroup)
{
	actor_kill(&self->in_top);
	actor_kill(&self->in_below);
	actor_kill(&self->outsider);
	remove_cgroup(self->below);
	remove_cgroup(self->top);
	remove_cgroup(self->beside);
}

TEST_F(cgroup, with_descendants_against_perf)
{
	struct perf_event_attr attr = ATTR(ALL_STATE);
	struct twin twin = twin_of(watch_scope(CGROUP, self->fd, 0, attr, CONFIG()), attr, self->fd,
				   PERF_FLAG_PID_CGROUP, TWIN_RING_SIZE);

	actor_call(&self->in_top, fork_and_mark, 3);
	actor_call(&self->in_below, live_a_little, 0);
	actor_call(&self->outsider, fork_and_mark, 4);
	EXPECT_EQ(0, twin_differences(&twin));
	for (int i = 1; i <= 4; i++)
		EXPECT_EQ(i < 4, COUNT(&twin.perf, is_mark(r, i)));
}

TEST_F(cgroup, switches_are_cpu_wide_and_only_of_members)
{
	struct stream stream = watch_scope(CGROUP, self->fd, 0, ATTR(.context_switch = 1),
					   CONFIG());
	struct log *log = &stream.log;

	actor_call(&self->in_below, mark, 1);
	actor_call(&self->outsider, mark, 2);
	stream_finish(&stream);
	ASSERT_LE(2, log->nr);
	for (size_t i = 0; i < log->nr; i++) {
		EXPECT_TRUE(is_switch(&log->at[i]));
		EXPECT_EQ(self->in_below.pid, log->at[i].sample.tid);
		EXPECT_EQ(i % 2, !!(log->at[i].misc & PERF_RECORD_MISC_SWITCH_OUT));
	}
}

TEST_F(cgroup, snapshot_and_moves)
{
	struct stream stream = stream_attach(CGROUP, self->fd, ATTR(ALL_STATE), CONFIG());
	struct log *log = &stream.log;

	stream_read_snapshot(&stream, 0);
	EXPECT_EQ(2, COUNT(log, r->type == PERF_RECORD_FORK));
	EXPECT_EQ(0, wrong_in_picture(log, self->in_top.pid));
	EXPECT_EQ(0, wrong_in_picture(log, self->in_below.pid));

	join_cgroup(self->below, self->outsider.pid);
	join_cgroup(self->beside, self->in_top.pid);
	actor_call(&self->outsider, mark, 1);
	actor_call(&self->in_top, mark, 2);
	stream_finish(&stream);
	EXPECT_EQ(1, COUNT(log, is_mark(r, 1)));
	EXPECT_EQ(0, COUNT(log, is_mark(r, 2)));
	EXPECT_EQ(0, wrong_in_picture(log, self->outsider.pid));
}

TEST(container_from_outside_has_the_readers_pids)
{
	struct actor actor = actor_start_contained();
	struct stream stream;

	actor_call(&actor, start_sleepers, 2);
	stream = stream_attach(PERFMIRROR_TARGET_PROCESS, actor.pid, ATTR(ALL_STATE, .inherit = 1),
			       CONFIG());
	stream_read_snapshot(&stream, 0);
	actor_call(&actor, start_sleepers, 2);
	stream_finish(&stream);
	EXPECT_EQ(0, wrong_in_picture(&stream.log, actor.pid));
	EXPECT_EQ(getpid(), FIND(&stream.log, is_fork(r, actor.pid))->ppid);
	actor_kill(&actor);
}

static void watch_all_from_inside(void *arg)
{
	struct actor *outsider = arg, insider = actor_start();
	struct stream stream = stream_attach(ALL, 0, ATTR(ALL_STATE, .context_switch = 1),
					     CONFIG(.ring_size = LARGE_RING));
	struct log *log = &stream.log;

	require(try_hook(stream_open(ATTR(), CONFIG()).fd, PERFMIRROR_TARGET_PROCESS,
			 outsider->pid) == ESRCH);
	stream_read_snapshot(&stream, 0);
	require(COUNT(log, r->type == PERF_RECORD_FORK) == 2);
	require(FIND(log, is_fork(r, 1))->ppid == 0);
	require(!wrong_in_picture(log, insider.pid));

	actor_post(outsider, fork_and_mark, 1);
	require(read(outsider->socket, (char[64]){}, 64) > 0);
	actor_call(&insider, mark, 2);
	stream_finish(&stream);
	require(FIND(log, is_mark(r, 2))->pid == 2);
	require(!COUNT(log, is_mark(r, 1)));
	require(!COUNT(log, r->pid > 2 || r->tid > 2 || r->sample.pid > 2 || r->sample.tid > 2));
	/* The idle task is pid 0 as well, but does not get to run on this CPU. */
	require(!COUNT(log, r->sample.cpu == ACTOR_CPU && r->sample.pid <= 0));
	require(COUNT(log, r->sample.cpu == ACTOR_CPU && is_switch(r) && !r->pid));
}

static long spin_for_ever(long started)
{
	for (;;)
		__atomic_store_n((bool *)started, true, __ATOMIC_RELAXED);
	return 0;
}

TEST(container_from_inside_sees_only_itself)
{
	bool *spinning = shared_memory(sizeof(*spinning));
	struct actor outsider = actor_start(), spinner = actor_start();

	actor_post(&spinner, spin_for_ever, (long)spinning);
	wait_until(__atomic_load_n(spinning, __ATOMIC_RELAXED));
	reap(start_container(watch_all_from_inside, &outsider));
	actor_kill(&spinner);
	actor_kill(&outsider);
}

TEST_HARNESS_MAIN
