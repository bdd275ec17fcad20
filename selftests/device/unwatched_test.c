// SPDX-License-Identifier: GPL-2.0-only
/* Each way for an address space to change unseen gives an UNWATCHED record. */
#include <linux/sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "actor.h"
#include "harness.h"
#include "stream.h"

#define CGROUP	    "/sys/fs/cgroup/unwatched"
#define ROOT_CGROUP "/sys/fs/cgroup"
#define EXACT(more) CONFIG(.flags = PERFMIRROR_F_EXACT_MAPS | (more), .ring_size = 1 << 20)
#define EVERYONE    (-1)

static bool is_unwatched(const struct record *r, __u32 reason, pid_t tid)
{
	const struct perfmirror_unwatched *payload = r->payload;

	return r->subtype == PERFMIRROR_SYNTH_UNWATCHED && payload->reason == reason &&
	       r->tid == tid;
}

#define UNWATCHED(stream, reason, tid) \
	COUNT(&(stream)->log, is_unwatched(r, PERFMIRROR_UNWATCHED_##reason, tid))
#define OF_SUBTYPE(stream, name) COUNT(&(stream)->log, r->subtype == PERFMIRROR_SYNTH_##name)

static int sleep_for_good(void *unused)
{
	for (;;)
		pause();
	return unused != NULL;
}

/* A process that shares the caller's address space. */
static long start_sharer(long unused)
{
	static char stack[16 << 10] __attribute__((aligned(16)));

	return must(clone(sleep_for_good, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL)) +
	       unused;
}

static long fork_out_of_cgroup(long unused)
{
	struct clone_args args = {
		.flags = CLONE_INTO_CGROUP,
		.exit_signal = SIGCHLD,
		.cgroup = must(open(ROOT_CGROUP, O_RDONLY)),
	};
	const long child = must(syscall(SYS_clone3, &args, sizeof(args)));

	if (!child)
		_exit(unused);
	must(waitpid(child, NULL, 0));
	return child;
}

static void move_to(const char *cgroup, pid_t pid)
{
	shell(format("echo %d >%s/cgroup.procs", pid, cgroup));
}

static struct stream attach(__u32 kind, int id, struct perfmirror_config config)
{
	struct stream stream = stream_attach(kind, id, ATTR(ALL_STATE, .inherit = 1), config);

	stream_read_snapshot(&stream, 0);
	return stream;
}

FIXTURE(tasks)
{
	struct actor actor;
};

FIXTURE_SETUP(tasks)
{
	SKIP_WITHOUT_EXACT_MAPS();
	self->actor = actor_start();
}

FIXTURE_TEARDOWN(tasks)
{
	actor_kill(&self->actor);
}

TEST_F(tasks, the_ioctls_that_end_a_watch)
{
	const pid_t thread = actor_call(&self->actor, start_sleepers, 1);
	struct stream stream = attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid, EXACT(0));

	EXPECT_EQ(0, OF_SUBTYPE(&stream, UNWATCHED));
	EXPECT_EQ(0, try_unhook(stream.fd, PERFMIRROR_TARGET_THREAD, thread));
	stream_ioctl(&stream, PERFMIRROR_IOC_DISABLE, 0);
	stream_finish(&stream);
	EXPECT_EQ(1, UNWATCHED(&stream, UNHOOK, thread));
	EXPECT_EQ(1, UNWATCHED(&stream, DISABLE, EVERYONE));
	EXPECT_EQ(1, UNWATCHED(&stream, STOP, EVERYONE));
	EXPECT_EQ(3, OF_SUBTYPE(&stream, UNWATCHED));
}

TEST_F(tasks, a_thread_that_is_no_target)
{
	struct stream stream;

	actor_call(&self->actor, start_sleepers, 1);
	stream = attach(PERFMIRROR_TARGET_THREAD, self->actor.pid, EXACT(0));
	EXPECT_EQ(1, UNWATCHED(&stream, OUTSIDE, self->actor.pid));
}

TEST_F(tasks, a_process_that_shares_the_address_space)
{
	const pid_t sharer = actor_call(&self->actor, start_sharer, 0);
	struct stream older = attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid, EXACT(0));
	struct stream younger = attach(PERFMIRROR_TARGET_PROCESS, sharer, EXACT(0));

	EXPECT_EQ(1, UNWATCHED(&older, OUTSIDE, self->actor.pid));
	EXPECT_EQ(1, UNWATCHED(&younger, OUTSIDE, sharer));

	log_clear(&older.log);
	stream_hook(&older, PERFMIRROR_TARGET_PROCESS, sharer);
	stream_ioctl(&older, PERFMIRROR_IOC_SNAPSHOT, 0);
	stream_read_snapshot(&older, 0);
	EXPECT_EQ(0, OF_SUBTYPE(&older, UNWATCHED));
	/* Once with the records of each. */
	EXPECT_EQ(2, OF_SUBTYPE(&older, SHARE_VM));
	kill(sharer, SIGKILL);
}

TEST_F(tasks, a_child_that_does_not_inherit)
{
	struct stream stream = stream_watch(self->actor.pid,
					    ATTR(ALL_STATE, .inherit = 1, .inherit_thread = 1),
					    EXACT(0));
	const pid_t child = actor_call(&self->actor, fork_and_mark, 1);

	actor_call(&self->actor, thread_and_mark, 2);
	stream_drain(&stream);
	EXPECT_EQ(1, UNWATCHED(&stream, OUTSIDE, child));
	EXPECT_EQ(1, OF_SUBTYPE(&stream, UNWATCHED));
}

FIXTURE(cgroup)
{
	struct actor actor;
	int fd;
};

FIXTURE_SETUP(cgroup)
{
	SKIP_WITHOUT_EXACT_MAPS();
	must(mkdir(CGROUP, 0755));
	self->fd = must(open(CGROUP, O_RDONLY));
	self->actor = actor_start();
	move_to(CGROUP, self->actor.pid);
}

FIXTURE_TEARDOWN(cgroup)
{
	actor_kill(&self->actor);
	remove_cgroup(CGROUP);
}

TEST_F(cgroup, a_child_that_is_born_outside)
{
	struct stream stream = attach(PERFMIRROR_TARGET_CGROUP, self->fd, EXACT(0));
	const pid_t child = actor_call(&self->actor, fork_out_of_cgroup, 0);

	stream_drain(&stream);
	EXPECT_EQ(1, UNWATCHED(&stream, LEFT_CGROUP, child));
	EXPECT_EQ(1, stream_stats(&stream).unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP]);
}

TEST_F(cgroup, healing_makes_up_for_a_lost_record)
{
	const struct perfmirror_config small = CONFIG(.ring_size = PAGE,
						      .flags = PERFMIRROR_F_HEAL);
	struct stream stream = attach(PERFMIRROR_TARGET_CGROUP, self->fd, small);
	const struct record *found;

	/* The record goes to the ring of the CPU that makes the move, so fill that one. */
	pin(ACTOR_CPU);
	actor_call(&self->actor, marks, 200);
	move_to(ROOT_CGROUP, self->actor.pid);
	stream_finish(&stream);
	EXPECT_EQ(1, stream_stats(&stream).lost[PERFMIRROR_STATS_SYNTH]);
	found = FIND(&stream.log,
		     is_unwatched(r, PERFMIRROR_UNWATCHED_LEFT_CGROUP, self->actor.pid));
	EXPECT_NE(NULL, found);
}

static long lose_records_and_exit(long unused)
{
	const long child = must(fork());

	if (!child) {
		marks(200);
		_exit(unused);
	}
	/* It stays a zombie. */
	must(waitid(P_PID, child, &(siginfo_t){}, WEXITED | WNOWAIT));
	return child;
}

TEST_F(tasks, a_process_that_exits_before_its_healing)
{
	const struct perfmirror_config config =
		CONFIG(.ring_size = PAGE, .flags = PERFMIRROR_F_EXACT_MAPS | PERFMIRROR_F_HEAL);
	struct stream stream = attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid, config);
	const pid_t child = actor_call(&self->actor, lose_records_and_exit, 0);

	log_clear(&stream.log);
	stream_read_snapshot(&stream, 0);
	EXPECT_EQ(1, UNWATCHED(&stream, EXITING, child));
}

/* The child fills the ring, so that its exec is lost, while its parent loses nothing. */
static long spawn_and_lose_exec(long unused)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested. */
	const pid_t child = vfork();

	if (!child) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Vfork): the parent's stack is not touched. */
		for (int i = 0; i < 200; i++)
			prctl(PR_SET_NAME, "filler");
		execlp("sleep", "sleep", "100", NULL);
		_exit(1);
	}
	return must(child) + unused;
}

#define DESCRIBED(stream, process)                           \
	COUNT(&(stream)->log, r->type == PERF_RECORD_FORK && \
				      r->misc & PERFMIRROR_MISC_SYNTHETIC && r->tid == (process))

TEST_F(tasks, a_loss_in_a_shared_address_space_heals_its_owner)
{
	const struct perfmirror_config config =
		CONFIG(.ring_size = PAGE, .flags = PERFMIRROR_F_EXACT_MAPS | PERFMIRROR_F_HEAL);
	struct stream stream = attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid, config);
	const pid_t child = actor_call(&self->actor, spawn_and_lose_exec, 0);

	log_clear(&stream.log);
	stream_read_snapshot(&stream, 0);
	kill(child, SIGKILL);
	EXPECT_EQ(1, DESCRIBED(&stream, child));
	EXPECT_EQ(1, DESCRIBED(&stream, self->actor.pid));
}

TEST_F(tasks, a_lost_unwatched_record_damages_its_process)
{
	const struct perfmirror_config config =
		CONFIG(.ring_size = PAGE, .flags = PERFMIRROR_F_EXACT_MAPS | PERFMIRROR_F_HEAL);
	const pid_t thread = actor_call(&self->actor, start_sleepers, 1);
	struct stream stream = attach(PERFMIRROR_TARGET_PROCESS, self->actor.pid, config);
	pid_t child;

	/* Fill the ring of a CPU that the actor does not use. */
	pin(!ACTOR_CPU);
	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, 0);
	marks(200);
	EXPECT_EQ(0, try_unhook(stream.fd, PERFMIRROR_TARGET_THREAD, thread));
	child = actor_call(&self->actor, fork_sleeper, 0);

	log_clear(&stream.log);
	stream_finish(&stream);
	EXPECT_GT(DESCRIBED(&stream, child), 0);
}

TEST_HARNESS_MAIN
