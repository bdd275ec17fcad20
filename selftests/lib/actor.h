/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An actor is a child process that runs functions of the test on request, and
 * is asleep in between, so that a watcher can start and stop at a known point.
 */
#ifndef SELFTESTS_ACTOR_H
#define SELFTESTS_ACTOR_H

#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/types.h>

/* Actors start pinned here. It is not 0, so that a CPU left unset shows. */
#define ACTOR_CPU 1

typedef long (*action)(long arg);

struct actor {
	pid_t pid;
	int socket;
};

/* The actor keeps none of the caller's descriptors but the standard three. */
struct actor actor_start(void);
/* The same, as process 1 of a new pid namespace. */
struct actor actor_start_contained(void);
/* Runs @function, waits until the actor is asleep again, and returns the result. */
long actor_call(struct actor *actor, action function, long arg);
/* The two halves of actor_call(). */
void actor_post(struct actor *actor, action function, long arg);
long actor_wait(struct actor *actor);
/* Runs @function, if any, as the actor's last, and checks that it exits with 0. */
void actor_finish(struct actor *actor, action function, long arg);
void actor_kill(struct actor *actor);
/* Makes the calling thread of an actor the one that takes requests. */
void *actor_serve(void *unused);

/* The system call behind pause(). */
#ifdef SYS_pause
#define PAUSE_CALL SYS_pause
#else
#define PAUSE_CALL SYS_ppoll
#endif

/* Returns once @tid is off its CPU, inside the system call @number. */
void wait_until_blocked(pid_t tid, long number);

/* Actions. A test can also call them itself. */

long pin(long cpu);
long unpin(long unused);
/* Uses this much CPU time. */
long spin(long nanoseconds);
/*
 * Runs until @count ticks have interrupted the caller. CPU time does not promise one,
 * nor any other timer's interrupt: it also passes while a guest's CPU stands still.
 */
long spin_for_ticks(long count);
/* One COMM, whose name is the number. */
long mark(long number);
/* COMMs named 0 to @count - 1. */
long marks(long count);
long marks_and_exit(long count);
/* The same COMMs, on CPU 0 and CPU 1 in turn. */
long hop(long count);
/* One executable mapping, which is unmapped again. Returns its address. */
long map_code(long unused);
/* An executable mapping of the file whose name, a literal, is at @path. */
long map_path(long path);
/* @count mappings of a page that cannot merge. Returns the first one's address. */
long map_many(long count);
/* A child, or a thread, that marks @number and ends. Returns its id once it is gone. */
long fork_and_mark(long number);
long thread_and_mark(long number);
/* A child that sleeps until its parent ends. Returns its pid. */
long fork_sleeper(long unused);
/* The same, with the free pid @pid. */
long fork_sleeper_as(long pid);
/* @count threads that sleep for good. Returns the last one's id. */
long start_sleepers(long count);
long exec_true(long unused);
/* Becomes ./setuid, which the test has made. */
long exec_setuid(long unused);
/* Becomes the 32-bit workload task32. */
long exec_task32(long unused);

/* False if the kernel or the CPU has no 32-bit tasks. */
bool can_run_task32(void);

#endif
