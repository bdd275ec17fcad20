/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The machine around a test. Like all of this folder, these functions end the
 * process as failed if they cannot do their job.
 */
#ifndef SELFTESTS_SYSTEM_H
#define SELFTESTS_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE   ((unsigned long)getpagesize())
#define MSEC   1000000LL
#define SEC    1000000000LL
#define NOBODY 65534
/* How long to wait for something that is bound to happen. */
#define PATIENCE_SECONDS 120

/* The kernel's CPUCLOCK_PROF of the calling thread, which moves when a tick interrupts that. */
#define CLOCK_THREAD_TICKS ((clockid_t)-4)

#define PARAMETERS "/sys/module/perfmirror/parameters/"

#define die(...) die_at(__FILE__, __LINE__, __VA_ARGS__)

#define require(condition) ((condition) ? (void)0 : die("%s is false", #condition))

/* The result of a call that gives a negative number and errno on failure. */
#define must(call)                            \
	({                                    \
		long result_ = (long)(call);  \
		if (result_ < 0)              \
			die("%s: %m", #call); \
		result_;                      \
	})

/* The errno of such a call, or 0. */
#define errno_of(call) ((call) < 0 ? errno : 0)

#define wait_until(condition)                                                      \
	do {                                                                       \
		int64_t deadline_ = now(CLOCK_MONOTONIC) + PATIENCE_SECONDS * SEC; \
		while (!(condition)) {                                             \
			if (now(CLOCK_MONOTONIC) > deadline_)                      \
				die("gave up waiting for %s", #condition);         \
			usleep(1000);                                              \
		}                                                                  \
	} while (0)

__attribute__((noreturn, format(printf, 3, 4))) void die_at(const char *file, int line,
							    const char *fmt, ...);
/* The result lasts for the thread's next seven calls. */
__attribute__((format(printf, 1, 2))) const char *format(const char *fmt, ...);

int64_t now(clockid_t clock);
/* Whether CLOCK_THREAD_TICKS has moved on from *@last, which gets its new value. */
bool has_ticked(int64_t *last);
/* @count, or a tenth of it on a debug kernel. */
long scaled(long count);
/* From 0 to @limit - 1. Any *@state is a good seed. */
uint64_t random_below(uint64_t *state, uint64_t limit);
/* Zeroed, and shared with children. */
void *shared_memory(size_t size);
void *map(size_t size, int prot, int flags, int fd, off_t offset);

/* Without the final newline, and lasting as format()'s result does. NULL on error. */
const char *read_text(const char *path);
long read_number(const char *path);
/* Returns an errno, or 0. */
int try_write_text(const char *path, const char *text);
void write_text(const char *path, const char *text);
void create_file(const char *path, const void *data, size_t size);
void shell(const char *command);
void reap(pid_t pid);
pthread_t start_thread(void *(*function)(void *), void *arg);
/* Makes effective those of the permitted capabilities whose bits are in @mask. */
void set_capabilities(uint64_t mask);
/* Whether the thread @tid is in @state, a letter of /proc/PID/stat. */
bool is_in_state(pid_t tid, char state);
void set_cpu_online(int cpu, bool online);
void step_clock(long seconds);
void set_tai_offset(long seconds);

/* @module is one of those in $PERFMIRROR_MODULES, without the ".ko". */
void load_module(const char *module, const char *parameters);
void unload_module(const char *module);

/* Makes a folder below @parent, and enters it. */
void enter_scratch(const char *parent);
void private_mounts(void);
/* Returns the path of a new cgroup below @parent, or below the root if NULL. */
char *make_cgroup(const char *parent);
/* Turns on the memory controller, and with it that of perf, as an init system does. */
void enable_cgroup_controllers(void);
void join_cgroup(const char *cgroup, pid_t pid);
/* Waits for that, as a task can stay in its cgroup for a moment after it is reaped. */
void remove_cgroup(const char *cgroup);
/* Has the caller killed when its @parent ends. */
void end_with(pid_t parent);
/* fork(), for a child that is killed when its parent ends. */
pid_t fork_tied(void);
/* Runs @function as process 1 of a new pid namespace, with a /proc of its own. */
pid_t start_container(void (*function)(void *), void *arg);

/* Makes slab allocations fail for tasks that ask for it. False if the kernel cannot. */
bool failslab_configure(int percent, const char *only_cache);
void failslab_this_task(bool fail);

#endif
