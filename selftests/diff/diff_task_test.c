// SPDX-License-Identifier: GPL-2.0-only
/* FORK, COMM, EXIT and SWITCH, against real perf. */
/* test-runs: everywhere */
#include <liburing.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "harness.h"
#include "twin.h"

static long run_pipeline(long unused __attribute__((unused)))
{
	unpin(0);
	return must(execl("/bin/sh", "sh", "-c", "ls / | sort >/dev/null", NULL));
}

TEST(pipeline_on_any_cpu)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	EXPECT_EQ(0, scene_play(&scene, run_pipeline, 0));
	EXPECT_EQ(3, COUNT(log, is_exec(r)));
	EXPECT_EQ(2, COUNT(log, r->type == PERF_RECORD_FORK));
	EXPECT_EQ(3, COUNT(log, r->type == PERF_RECORD_EXIT));
	EXPECT_EQ(3, COUNT(log, is_mapping_of(r, "[vdso]")));
}

static void *hop_and_fork(void *arg)
{
	long number = (long)arg;

	for (int i = 0; i < 10; i++) {
		pin((number + i) % 2);
		mark(i);
		map_code(0);
	}
	fork_and_mark(100 + number);
	return NULL;
}

static long run_threads(long unused __attribute__((unused)))
{
	pthread_t threads[4];

	for (long i = 0; i < 4; i++)
		threads[i] = start_thread(hop_and_fork, (void *)i);
	for (long i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

TEST(threads_that_migrate_and_fork)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	pid_t child;

	EXPECT_EQ(0, scene_play(&scene, run_threads, 0));
	EXPECT_EQ(2, COUNT(log, is_mark(r, 9) && r->sample.cpu == 0));
	EXPECT_EQ(2, COUNT(log, is_mark(r, 9) && r->sample.cpu == 1));

	/* FORK names the thread that forked; EXIT names only its process. */
	child = FIND(log, is_mark(r, 100))->pid;
	EXPECT_NE(scene.actor.pid, FIND(log, is_fork(r, child))->ptid);
	EXPECT_EQ(scene.actor.pid, FIND(log, is_exit(r, child))->ptid);
}

static int exit_at_once(void *unused __attribute__((unused)))
{
	return 0;
}

static long clone_with(long flags)
{
	static char stack[64 << 10];

	return must(clone(exit_at_once, stack + sizeof(stack), flags | SIGCHLD, NULL));
}

TEST(vfork_and_clone_parent)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	pid_t child, sibling;

	scene_start(&scene, actor_start());
	child = actor_call(&scene.actor, clone_with, CLONE_VM | CLONE_VFORK);
	sibling = actor_call(&scene.actor, clone_with, CLONE_PARENT);
	reap(sibling);
	actor_finish(&scene.actor, NULL, 0);
	stream_read_to_end(&scene.mmap2.mirror);
	EXPECT_EQ(0, scene_differences(&scene));
	EXPECT_EQ(1, COUNT(log, is_exit(r, child)));
	EXPECT_EQ(scene.actor.pid, FIND(log, is_fork(r, sibling))->ppid);
	EXPECT_EQ(getpid(), FIND(log, is_exit(r, sibling))->ppid);
}

static long use_io_uring_worker(long unused __attribute__((unused)))
{
	struct io_uring_cqe *cqe;
	struct io_uring_sqe *sqe;
	struct io_uring ring;

	require(!io_uring_queue_init(2, &ring, 0));
	sqe = io_uring_get_sqe(&ring);
	io_uring_prep_nop(sqe);
	sqe->flags |= IOSQE_ASYNC;
	require(io_uring_submit(&ring) == 1);
	require(!io_uring_wait_cqe(&ring, &cqe));
	return 0;
}

TEST(io_uring_thread)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	pid_t worker;

	EXPECT_EQ(0, scene_play(&scene, use_io_uring_worker, 0));
	worker = FIND(log, !strncmp(r->name, "iou-wrk", 7))->tid;
	EXPECT_EQ(1, COUNT(log, is_fork(r, worker)));
	EXPECT_EQ(1, COUNT(log, is_exit(r, worker)));
}

static long rename_sibling(long tid)
{
	write_text(format("/proc/self/task/%ld/comm", tid), "renamed");
	return 0;
}

TEST(sibling_renamed_through_proc)
{
	struct actor actor = actor_start();
	pid_t sibling = actor_call(&actor, start_sleepers, 1);
	struct twin on_writer = twin_watch(actor.pid, ATTR(.comm = 1), TWIN_RING_SIZE);
	struct twin on_subject = twin_watch(sibling, ATTR(.comm = 1), TWIN_RING_SIZE);
	const struct record *comm;

	actor_finish(&actor, rename_sibling, sibling);
	EXPECT_EQ(0, twin_differences(&on_writer));
	EXPECT_EQ(0, twin_differences(&on_subject));
	comm = FIND(&on_writer.perf, !strcmp(r->name, "renamed"));
	EXPECT_EQ(sibling, comm->tid);
	EXPECT_EQ(actor.pid, comm->sample.tid);
	EXPECT_EQ(0, COUNT(&on_subject.perf, r->type == PERF_RECORD_COMM));
}

static long take_every_name_length(long unused __attribute__((unused)))
{
	static const char name[] = "\x01\xff long \n name, cut short";

	/* Longest first, so that the rest of an old name would show as padding. */
	for (int length = 17; length >= 0; length--)
		must(prctl(PR_SET_NAME, format("%.*s", length, name)));
	return 0;
}

TEST(names_of_every_length)
{
	struct scene scene;

	EXPECT_EQ(0, scene_play(&scene, take_every_name_length, 0));
	for (size_t length = 0; length <= 15; length++)
		EXPECT_EQ(length < 15 ? 1 : 3,
			  COUNT(&scene.mmap2.perf,
				r->type == PERF_RECORD_COMM && strlen(r->name) == length));
}

static void *exec_thread(void *unused __attribute__((unused)))
{
	mark(1);
	exec_true(0);
	return NULL;
}

static long exec_from_thread(long unused __attribute__((unused)))
{
	start_sleepers(1);
	return pthread_join(start_thread(exec_thread, NULL), NULL);
}

TEST(exec_by_a_thread_that_is_not_the_leader)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	pid_t old_tid;

	EXPECT_EQ(0, scene_play(&scene, exec_from_thread, 0));
	old_tid = FIND(log, is_mark(r, 1))->tid;
	EXPECT_NE(scene.actor.pid, old_tid);
	EXPECT_EQ(0, COUNT(log, is_exit(r, old_tid)));
	EXPECT_EQ(scene.actor.pid, FIND(log, is_exec(r))->tid);
	EXPECT_EQ(2, COUNT(log, is_exit(r, scene.actor.pid)));
	EXPECT_EQ(0, stream_stats(&scene.mmap2.mirror).tasks);
}

TEST(setuid_exec_ends_the_watch)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	enter_scratch("/mnt/ext4");
	shell("cp /usr/bin/true setuid");
	must(chown("setuid", NOBODY, NOBODY));
	must(chmod("setuid", 04755));
	EXPECT_EQ(0, scene_play(&scene, exec_setuid, 0));
	KEEP(log, r->type != PERF_RECORD_SWITCH);
	ASSERT_GE(log->nr, 2);
	EXPECT_TRUE(is_exec(&log->at[log->nr - 2]));
	EXPECT_TRUE(is_exit(&log->at[log->nr - 1], scene.actor.pid));
	EXPECT_EQ(0, stream_read(&scene.mmap2.mirror, PAGE));
}

static long sleep_often(long count)
{
	while (count--)
		usleep(1000);
	return 0;
}

static long preemptions(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

static long spin_until_preempted(long count)
{
	count += preemptions();
	while (preemptions() < count)
		;
	return 0;
}

TEST(switches_with_and_without_preemption)
{
	const __u16 out = PERF_RECORD_MISC_SWITCH_OUT;
	const __u16 preempted = out | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	struct actor rival = actor_start();
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	scene_start(&scene, actor_start());
	actor_call(&scene.actor, sleep_often, 10);
	/* On a busy CPU, a task that goes to sleep can stay on the run queue for a while. */
	actor_post(&rival, spin_until_preempted, INT_MAX);
	actor_call(&scene.actor, spin_until_preempted, 10);
	actor_finish(&scene.actor, sleep_often, 20);
	actor_kill(&rival);
	EXPECT_EQ(0, scene_differences(&scene));
	EXPECT_LE(2, COUNT(log, r->type == PERF_RECORD_SWITCH && r->misc == out));
	EXPECT_LE(10, COUNT(log, r->type == PERF_RECORD_SWITCH && r->misc == preempted));
	EXPECT_LE(12, COUNT(log, r->type == PERF_RECORD_SWITCH && !r->misc));

	log = &scene.mmap2.mirror.log;
	EXPECT_TRUE(is_exit(&log->at[log->nr - 1], scene.actor.pid));
}

TEST(pid_namespace_from_outside)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	pid_t inner;

	scene_start(&scene, actor_start_contained());
	inner = actor_call(&scene.actor, fork_and_mark, 1);
	actor_finish(&scene.actor, exec_true, 0);
	EXPECT_EQ(0, scene_differences(&scene));
	EXPECT_EQ(2, inner);
	EXPECT_NE(inner, FIND(log, is_mark(r, 1))->pid);
	EXPECT_EQ(scene.actor.pid, FIND(log, is_exec(r))->pid);
}

/* Watches an actor that has entered the namespace, and whose parent has not. */
static void watch_from_inside(void *arg)
{
	int *socket = arg;
	struct twin twin;
	pid_t pid;

	require(read(*socket, &pid, sizeof(pid)) == sizeof(pid));
	twin = twin_watch(pid, ATTR(ALL_STATE, .inherit = 1), TWIN_RING_SIZE);
	require(write(*socket, &pid, sizeof(pid)) == sizeof(pid));
	stream_read_to_end(&twin.mirror);
	/* perf writes its EXIT after the mirror has. */
	require(read(*socket, &pid, sizeof(pid)) == sizeof(pid));
	require(!twin_differences(&twin));
	require(FIND(&twin.perf, is_mark(r, 1))->pid == 3);
	require(FIND(&twin.perf, is_exit(r, 2))->ppid == 0);
}

static long own_pid(long unused __attribute__((unused)))
{
	return getpid();
}

TEST(pid_namespace_from_inside)
{
	struct actor actor;
	pid_t container, pid;
	int sockets[2];

	must(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	container = start_container(watch_from_inside, &sockets[1]);
	close(sockets[1]);
	must(setns(must(open(format("/proc/%d/ns/pid", container), O_RDONLY)), CLONE_NEWPID));
	actor = actor_start();
	pid = actor_call(&actor, own_pid, 0);
	ASSERT_EQ(sizeof(pid), write(sockets[0], &pid, sizeof(pid)));
	ASSERT_EQ(sizeof(pid), read(sockets[0], &pid, sizeof(pid)));
	actor_finish(&actor, fork_and_mark, 1);
	ASSERT_EQ(sizeof(pid), write(sockets[0], &pid, sizeof(pid)));
	reap(container);
}

TEST_HARNESS_MAIN
