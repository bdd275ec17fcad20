// SPDX-License-Identifier: GPL-2.0-only
#include "actor.h"

#include <linux/sched.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "system.h"

#define ACTOR_SOCKET 3

struct request {
	action function;
	long arg;
	bool last;
};

struct reply {
	long result;
	bool from_leader;
};

void *actor_serve(void *unused __attribute__((unused)))
{
	struct reply reply = { .from_leader = gettid() == getpid() };
	struct request request;

	do {
		must(send(ACTOR_SOCKET, &reply, sizeof(reply), 0));
		/* The test has ended. */
		if (recv(ACTOR_SOCKET, &request, sizeof(request), 0) != sizeof(request))
			_exit(1);
		if (request.function)
			reply.result = request.function(request.arg);
	} while (!request.last);
	_exit(0);
}

static void actor_main(void *socket)
{
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	must(dup2(*(int *)socket, ACTOR_SOCKET));
	must(close_range(ACTOR_SOCKET + 1, ~0U, 0));
	pin(ACTOR_CPU);
	actor_serve(NULL);
}

static struct actor start(bool contained)
{
	struct actor actor;
	int sockets[2];

	must(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	actor.pid = contained ? start_container(actor_main, &sockets[1]) : must(fork());
	if (!actor.pid)
		actor_main(&sockets[1]);
	close(sockets[1]);
	actor.socket = sockets[0];
	actor_wait(&actor);
	return actor;
}

struct actor actor_start(void)
{
	return start(false);
}

struct actor actor_start_contained(void)
{
	return start(true);
}

/* The kernel fills this file only for a task that has left its CPU. */
static bool is_blocked(pid_t tid, long number)
{
	const char *text = read_text(format("/proc/%d/syscall", tid));

	return text && text[0] != 'r' && strtol(text, NULL, 10) == number;
}

void wait_until_blocked(pid_t tid, long number)
{
	wait_until(is_blocked(tid, number));
}

void actor_post(struct actor *actor, action function, long arg)
{
	struct request request = { function, arg, false };

	must(send(actor->socket, &request, sizeof(request), 0));
}

long actor_wait(struct actor *actor)
{
	struct reply reply;

	if (recv(actor->socket, &reply, sizeof(reply), 0) != sizeof(reply))
		die("actor %d has ended", actor->pid);
	if (reply.from_leader)
		wait_until_blocked(actor->pid, SYS_recvfrom);
	return reply.result;
}

long actor_call(struct actor *actor, action function, long arg)
{
	actor_post(actor, function, arg);
	return actor_wait(actor);
}

void actor_finish(struct actor *actor, action function, long arg)
{
	struct request request = { function, arg, true };

	must(send(actor->socket, &request, sizeof(request), 0));
	reap(actor->pid);
	close(actor->socket);
}

void actor_kill(struct actor *actor)
{
	must(kill(actor->pid, SIGKILL));
	must(waitpid(actor->pid, NULL, 0));
	close(actor->socket);
}

long pin(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return must(sched_setaffinity(0, sizeof(set), &set));
}

long unpin(long unused __attribute__((unused)))
{
	cpu_set_t set;

	memset(&set, 0xff, sizeof(set));
	return must(sched_setaffinity(0, sizeof(set), &set));
}

long spin(long nanoseconds)
{
	const int64_t end = now(CLOCK_THREAD_CPUTIME_ID) + nanoseconds;

	while (now(CLOCK_THREAD_CPUTIME_ID) < end)
		;
	return 0;
}

long spin_for_ticks(long count)
{
	int64_t last = now(CLOCK_THREAD_TICKS);

	while (count)
		count -= has_ticked(&last);
	return 0;
}

long mark(long number)
{
	return must(prctl(PR_SET_NAME, format("%ld", number)));
}

long marks(long count)
{
	for (long i = 0; i < count; i++)
		mark(i);
	return 0;
}

long marks_and_exit(long count)
{
	_exit(marks(count));
}

long hop(long count)
{
	for (long i = 0; i < count; i++) {
		pin(i % 2);
		mark(i);
	}
	return 0;
}

long map_code(long unused __attribute__((unused)))
{
	void *start = map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, -1, 0);

	must(munmap(start, PAGE));
	return (long)start;
}

long map_path(long path)
{
	int fd = must(open((const char *)path, O_RDONLY));
	void *start = map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	close(fd);
	return (long)start;
}

long map_many(long count)
{
	char *start = map(count * PAGE, PROT_READ, MAP_PRIVATE, -1, 0);

	for (long i = 0; i < count; i += 2)
		must(mprotect(start + i * PAGE, PAGE, PROT_READ | PROT_EXEC));
	return (long)start;
}

long fork_and_mark(long number)
{
	pid_t pid = must(fork());

	if (!pid)
		_exit(mark(number));
	reap(pid);
	return pid;
}

static void *marking_thread(void *arg)
{
	long *number_then_tid = arg;

	mark(*number_then_tid);
	*number_then_tid = gettid();
	return NULL;
}

long thread_and_mark(long number)
{
	pthread_join(start_thread(marking_thread, &number), NULL);
	/* On some kernels the join returns before the thread's EXIT is written. */
	wait_until(tgkill(getpid(), number, 0));
	return number;
}

static __attribute__((noreturn)) void be_sleeper(void)
{
	close(ACTOR_SOCKET);
	for (;;)
		pause();
}

long fork_sleeper(long unused __attribute__((unused)))
{
	const pid_t child = fork_tied();

	if (!child)
		be_sleeper();
	return child;
}

/* With ns_last_pid, a new kernel thread could take the pid first. */
long fork_sleeper_as(long pid)
{
	const pid_t parent = getpid(), wanted = pid;
	const struct clone_args args = {
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&wanted,
		.set_tid_size = 1,
	};
	const pid_t child = must(syscall(SYS_clone3, &args, sizeof(args)));

	if (child)
		return child;
	end_with(parent);
	be_sleeper();
}

struct sleepers {
	sem_t started;
	pid_t last;
};

static void *sleeping_thread(void *arg)
{
	struct sleepers *sleepers = arg;

	sleepers->last = gettid();
	sem_post(&sleepers->started);
	for (;;)
		pause();
	return NULL;
}

long start_sleepers(long count)
{
	static struct sleepers sleepers;

	sem_init(&sleepers.started, 0, 0);
	for (long i = 0; i < count; i++) {
		start_thread(sleeping_thread, &sleepers);
		must(sem_wait(&sleepers.started));
	}
	return sleepers.last;
}

long exec_true(long unused __attribute__((unused)))
{
	return must(execl("/usr/bin/true", "true", NULL));
}

long exec_setuid(long unused __attribute__((unused)))
{
	return must(execl("./setuid", "setuid", NULL));
}

long exec_task32(long unused __attribute__((unused)))
{
	return must(execlp("task32", "task32", NULL));
}

bool can_run_task32(void)
{
	char *const argv[] = { "task32", NULL };
	pid_t pid;
	/* Unlike execlp(), this does not hand what the kernel refuses to a shell. */
	const int err = posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ);

	require(!err || err == ENOEXEC);
	if (!err)
		reap(pid);
	return !err;
}
