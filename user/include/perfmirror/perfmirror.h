/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * libperfmirror: live streams from /dev/perfmirror, and perf.data files.
 *
 * A function that can fail returns a negative errno, and leaves a sentence for
 * perfmirror_last_error(). Only one thread at a time may use a handle.
 * Functions that close a handle accept NULL.
 *
 * A structure that you fill starts with its size: set that, and zero what you
 * do not use. One that the library hands out may grow at its end.
 */
#ifndef PERFMIRROR_PERFMIRROR_H
#define PERFMIRROR_PERFMIRROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#include <linux/perfmirror.h>
#include <perfmirror/address_space.h>
#include <perfmirror/file.h>
#include <perfmirror/record.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define PERFMIRROR_VERSION "0.3.0"

/**
 * perfmirror_version() - the release of the library that is running
 *
 * Return: a string of the form of PERFMIRROR_VERSION.
 */
const char *perfmirror_version(void);

/**
 * perfmirror_last_error() - why this thread's last failed call failed
 *
 * Return: one line without a newline, valid until the next failure.
 */
const char *perfmirror_last_error(void);

/* The module */

/**
 * perfmirror_module_info() - the loaded module's versions, features and limits
 * @info: out; set its size first
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_module_info(struct perfmirror_info *info);

/**
 * perfmirror_perf_event_open() - perf_event_open(2), with the module to write the records
 * @attr: as for the system call
 * @pid: likewise
 * @cpu: likewise
 * @group_fd: likewise
 * @flags: likewise
 *
 * The environment variable PERFMIRROR_PROTO can name prototypes to turn on in the
 * event, with commas between them.
 *
 * Return: the event's descriptor, or the negative of the system call's errno.
 */
int perfmirror_perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			       unsigned long flags);

/**
 * perfmirror_module_prototypes() - go through the registered record types
 * @visit: called for each type, which is valid during the call
 * @context: passed to @visit
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_module_prototypes(void (*visit)(const struct perfmirror_proto_type *type,
					       void *context),
				 void *context);

/**
 * perfmirror_module_prototype_roles() - the same, with each type's role
 * @visit: called for each type; both pointers are valid during the call
 * @context: passed to @visit
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_module_prototype_roles(void (*visit)(const struct perfmirror_proto_type *type,
						    const struct perfmirror_proto_role *role,
						    void *context),
				      void *context);

/**
 * perfmirror_module_claims() - go through the pieces of perf's ABI that prototypes own
 * @visit: called for each, with the name of its prototype; both are valid during the call
 * @context: passed to @visit
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_module_claims(void (*visit)(const char *prototype,
					   const struct perfmirror_claim *claim, void *context),
			     void *context);

/* Live streams */

struct perfmirror_stream;

/**
 * enum perfmirror_io - how a stream is read
 * @PERFMIRROR_IO_AUTO: the first of the next three that works here
 * @PERFMIRROR_IO_MULTISHOT: io_uring, with one multishot read (Linux 6.7)
 * @PERFMIRROR_IO_REARM: io_uring, with a new read after each that completes
 * @PERFMIRROR_IO_POLL: poll() and read()
 * @PERFMIRROR_IO_NONBLOCK: the library never waits; you poll perfmirror_stream_fd()
 */
enum perfmirror_io {
	PERFMIRROR_IO_AUTO = 0,
	PERFMIRROR_IO_MULTISHOT = 1,
	PERFMIRROR_IO_REARM = 2,
	PERFMIRROR_IO_POLL = 3,
	PERFMIRROR_IO_NONBLOCK = 4,
};

/**
 * struct perfmirror_stream_opts - the settings of a stream
 * @size: size of this structure
 * @attr: what to record; see perfmirror_attr_init()
 * @flags: PERFMIRROR_F_* bits
 * @ring_size: bytes per CPU: a power of two, at least a page; 0 for 512 KiB, or as much of that as
 *	the caller may lock
 * @id_base: as in &struct perfmirror_config
 * @time_offset: as in &struct perfmirror_config
 * @max_latency_ms: deliver a record at most this late; 0 for 100
 * @io: an &enum perfmirror_io
 * @events: what to sample, each with an attr and maybe a name, but no ids
 * @nr_events: how many; perfmirror_stream_event() gives them from index 1
 * @prototypes: the names of registered record types to turn on, in a list that
 *	ends in NULL; or NULL for none. A patch's name also sets all the flags and bits that it
 *	claims. An entry can also be one claim, as "NAME" or "NAME=VALUE".
 * @cpus: a cpu_set_t of the CPUs to sample on, or NULL for all. With it, the target must be a
 *	cgroup or all tasks.
 * @cpus_size: its size in bytes
 */
struct perfmirror_stream_opts {
	size_t size;
	const struct perf_event_attr *attr;
	__u64 flags;
	__u64 ring_size;
	__u64 id_base;
	__s64 time_offset;
	__u32 max_latency_ms;
	__u32 io;
	const struct perfmirror_event *const *events;
	size_t nr_events;
	const char *const *prototypes;
	const void *cpus;
	size_t cpus_size;
};

/**
 * perfmirror_attr_init() - fill an attr with the usual settings
 * @attr: the attr
 * @size: sizeof(*@attr)
 *
 * They are MMAP2, COMM, FORK and EXIT, inherited by children, with TID, TIME,
 * CPU and IDENTIFIER, on CLOCK_MONOTONIC. The attr is disabled: either set
 * enable_on_exec, or call perfmirror_stream_enable() after adding the targets.
 *
 * Return: 0, or -EINVAL if @size is too small for these.
 */
int perfmirror_attr_init(struct perf_event_attr *attr, size_t size);

/**
 * perfmirror_event_attr_init() - fill the attr of a sampled event
 * @attr: the attr
 * @size: sizeof(*@attr)
 * @stream_attr: the stream's own attr
 *
 * It samples cpu-clock 4000 times a second, with IP and PERIOD, and with the stream's
 * fields and clock. Change what you need. The result suits &perfmirror_stream_opts.events,
 * and also your own perf_event_open(), whose times then compare with the stream's.
 *
 * Return: 0, or -EINVAL if @size is too small for these.
 */
int perfmirror_event_attr_init(struct perf_event_attr *attr, size_t size,
			       const struct perf_event_attr *stream_attr);

/**
 * perfmirror_stream_open() - open the device and configure a stream
 * @opts: its settings
 * @stream: out: the handle
 *
 * A frequency above kernel.perf_event_max_sample_rate is lowered to that. The attr
 * from perfmirror_stream_event() has the one in use. The attrs also have
 * what the prototypes claim. The formats of tracepoints are read from tracefs.
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_open(const struct perfmirror_stream_opts *opts,
			   struct perfmirror_stream **stream);

/**
 * perfmirror_stream_close() - stop watching all targets, and free the stream
 * @stream: the stream
 */
void perfmirror_stream_close(struct perfmirror_stream *stream);

/**
 * perfmirror_stream_io() - how the stream is read
 * @stream: the stream
 * @uring_error: out, or NULL: the errno that ruled io_uring out, or 0
 *
 * Return: the method in use, which is never PERFMIRROR_IO_AUTO.
 */
enum perfmirror_io perfmirror_stream_io(const struct perfmirror_stream *stream, int *uring_error);

/**
 * perfmirror_stream_event() - one of the stream's events
 * @stream: the stream
 * @index: from 0
 *
 * Return: the event, which lives as long as the stream, or NULL past the last.
 */
const struct perfmirror_event *perfmirror_stream_event(const struct perfmirror_stream *stream,
						       size_t index);

/**
 * perfmirror_stream_hook_process() - watch every thread of a process
 * @stream: the stream
 * @pid: the process, or 0 for the caller's
 *
 * Return: 1 if it is now watched, or already was, and 0 if it exited first.
 * -ESRCH if there is none, -EINVAL if @pid is a thread that leads no process,
 * and -ESTALE if another process took the pid meanwhile: close the stream then.
 */
int perfmirror_stream_hook_process(struct perfmirror_stream *stream, pid_t pid);

/**
 * perfmirror_stream_hook_thread() - watch one thread
 * @stream: the stream
 * @tid: the thread, or 0 for the calling one
 *
 * Return: as perfmirror_stream_hook_process().
 */
int perfmirror_stream_hook_thread(struct perfmirror_stream *stream, pid_t tid);

/**
 * perfmirror_stream_hook_all() - watch every task but the calling process
 * @stream: a stream with no other target
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_hook_all(struct perfmirror_stream *stream);

/**
 * perfmirror_cgroup_open() - open a cgroup v2 directory
 * @path: as for perfmirror_stream_hook_cgroup()
 *
 * Return: a descriptor, which the caller closes, or a negative errno.
 */
int perfmirror_cgroup_open(const char *path);

/**
 * perfmirror_stream_hook_cgroup() - watch a cgroup v2 and its descendants
 * @stream: a stream with no other target
 * @path: its directory, or its path from the root of the hierarchy
 *
 * The calling process is left out.
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_hook_cgroup(struct perfmirror_stream *stream, const char *path);

/**
 * perfmirror_stream_unhook() - stop watching a thread or a process
 * @stream: the stream
 * @kind: PERFMIRROR_TARGET_THREAD or PERFMIRROR_TARGET_PROCESS
 * @id: the tid or the pid with which the watch was started
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_unhook(struct perfmirror_stream *stream, enum perfmirror_target_kind kind,
			     pid_t id);

/**
 * perfmirror_stream_enable() - turn records on
 * @stream: the stream; with PERFMIRROR_F_SNAPSHOT, a snapshot follows
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_enable(struct perfmirror_stream *stream);

/**
 * perfmirror_stream_disable() - turn records off
 * @stream: the stream
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_disable(struct perfmirror_stream *stream);

/**
 * perfmirror_stream_pause_samples() - stop or resume the events, while other records go on
 * @stream: the stream
 * @paused: which of the two
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_pause_samples(struct perfmirror_stream *stream, bool paused);

/**
 * perfmirror_stream_snapshot() - ask for records of the existing tasks and mappings
 * @stream: a stream with PERFMIRROR_F_SNAPSHOT
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_snapshot(struct perfmirror_stream *stream);

/**
 * perfmirror_stream_stop() - end the stream once what it holds has been read
 * @stream: the stream
 * @flags: PERFMIRROR_STOP_* bits
 *
 * This may be called from a signal handler or another thread, and so leaves
 * errno and perfmirror_last_error() alone.
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_stop(struct perfmirror_stream *stream, unsigned int flags);

/**
 * perfmirror_stream_stats() - records produced, delivered and lost
 * @stream: the stream
 * @stats: out; set its size first
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_stats(const struct perfmirror_stream *stream, struct perfmirror_stats *stats);

/**
 * perfmirror_stream_event_stats() - an event's throttling and its time on the PMU
 * @stream: the stream
 * @stats: set its size, and its event to an index of perfmirror_stream_event(), from 1
 *
 * This interrupts each CPU that is counting, so do not call it in a tight loop.
 *
 * Return: 0, -ENOENT if there is no such event, or another negative errno.
 */
int perfmirror_stream_event_stats(const struct perfmirror_stream *stream,
				  struct perfmirror_event_stats *stats);

/**
 * perfmirror_stream_proto_stats() - a prototype's role, and its counts in this stream
 * @stream: the stream
 * @name: one of the stream's prototypes
 * @stats: out; set its size first
 *
 * Return: 0, -ENOENT if the stream has no such prototype, or another negative errno.
 */
int perfmirror_stream_proto_stats(const struct perfmirror_stream *stream, const char *name,
				  struct perfmirror_proto_stats *stats);

/**
 * perfmirror_stream_watch() - also wait for a descriptor to become readable
 * @stream: the stream
 * @fd: a pidfd or a timerfd, say, which must stay open until it is reported
 *
 * It is reported once, as PERFMIRROR_STEP_WOKEN. A stream can wait for up to
 * eight descriptors at a time.
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_stream_watch(struct perfmirror_stream *stream, int fd);

/**
 * perfmirror_stream_woken_by() - the cause of the last PERFMIRROR_STEP_WOKEN
 * @stream: the stream
 *
 * Return: the descriptor.
 */
int perfmirror_stream_woken_by(const struct perfmirror_stream *stream);

/**
 * perfmirror_stream_next() - wait for the next record
 * @stream: the stream
 * @record: out, with PERFMIRROR_STEP_RECORD: valid until the next call
 *
 * Signals do not interrupt the wait: have the handler stop the stream. With
 * PERFMIRROR_IO_NONBLOCK it never waits, and PERFMIRROR_STEP_IDLE means that you
 * have had all the records that were made before the call.
 *
 * Return: an &enum perfmirror_step, or a negative errno.
 */
int perfmirror_stream_next(struct perfmirror_stream *stream,
			   const struct perfmirror_record **record);

/**
 * perfmirror_stream_fd() - a descriptor for your own poll() or epoll
 * @stream: a stream with PERFMIRROR_IO_NONBLOCK
 *
 * When it is readable, call perfmirror_stream_next() until that returns
 * PERFMIRROR_STEP_IDLE or PERFMIRROR_STEP_END. Do not read or close it.
 *
 * Return: the descriptor, or -EINVAL for another kind of stream.
 */
int perfmirror_stream_fd(const struct perfmirror_stream *stream);

/**
 * perfmirror_stream_skipped() - count records of types unknown to this library
 * @stream: the stream
 *
 * Return: how many perfmirror_stream_next() has passed over.
 */
__u64 perfmirror_stream_skipped(const struct perfmirror_stream *stream);

/* A command that waits, before its exec, until a stream watches it */

struct perfmirror_command;

/* Send the command's standard output to standard error. */
#define PERFMIRROR_COMMAND_STDOUT_TO_STDERR (1U << 0)
/* The command gets SIGTERM if the thread that prepared it ends. */
#define PERFMIRROR_COMMAND_END_WITH_PARENT (1U << 1)

/**
 * perfmirror_command_prepare() - fork a child that will run a command
 * @argv: the command, which is looked up in PATH, its arguments, and NULL
 * @flags: PERFMIRROR_COMMAND_* bits
 * @command: out: the handle
 *
 * Return: 0, -ENOENT if there is no such command, -EACCES if it is not
 * executable, or another negative errno.
 */
int perfmirror_command_prepare(char *const argv[], unsigned int flags,
			       struct perfmirror_command **command);

/**
 * perfmirror_command_pid() - the child, to watch or to signal
 * @command: the command
 *
 * Return: its pid, which is not reused before perfmirror_command_wait().
 */
pid_t perfmirror_command_pid(const struct perfmirror_command *command);

/**
 * perfmirror_command_fd() - a descriptor to pass to perfmirror_stream_watch()
 * @command: the command
 *
 * Return: a pidfd, which belongs to @command and is readable once it has exited.
 */
int perfmirror_command_fd(const struct perfmirror_command *command);

/**
 * perfmirror_command_start() - let the child exec
 * @command: the command
 *
 * Return: 0, or the negative errno of the exec.
 */
int perfmirror_command_start(struct perfmirror_command *command);

/**
 * perfmirror_command_wait() - wait for a started command to exit
 * @command: the command
 *
 * Return: its status, as from waitpid(), or a negative errno.
 */
int perfmirror_command_wait(struct perfmirror_command *command);

/**
 * perfmirror_command_close() - free the handle
 * @command: the command; if it was never started, it never runs
 */
void perfmirror_command_close(struct perfmirror_command *command);

/* Checking the module against the running kernel's perf */

/* Compare MMAP2 in its build-id form. */
#define PERFMIRROR_VERIFY_BUILD_ID (1U << 0)

/**
 * struct perfmirror_verify_opts - the settings of a verification
 * @size: size of this structure
 * @out: gets a line for each difference; or NULL
 * @ring_size: bytes per CPU on each side; 0 for 4 MiB, or less if that may not be locked
 * @flags: PERFMIRROR_VERIFY_* bits
 * @prototype: NULL, or the name of a raw prototype. The mirror then has it on, and
 *	real perf is asked for its attr bit.
 */
struct perfmirror_verify_opts {
	size_t size;
	FILE *out;
	__u64 ring_size;
	__u64 flags;
	const char *prototype;
};

/**
 * struct perfmirror_verify_result - how the two compare
 * @size: size of this structure; set it first
 * @compared: records that both sides have
 * @differences: fields that differ in those, plus records that one side lacks
 * @raced: differences that are explained by a task switch between the two
 *	writers, and not counted in @differences
 * @wait_status: the command's, as from waitpid()
 * @prototype_records: how many records the raw prototype wrote
 */
struct perfmirror_verify_result {
	size_t size;
	__u64 compared;
	__u64 differences;
	__u64 raced;
	int wait_status;
	__u64 prototype_records;
};

/**
 * perfmirror_verify() - run a command under real perf and the mirror at once
 * @command: not started yet; this waits for it and for all its descendants
 * @opts: the settings
 * @result: out: the counts, and the command's status
 *
 * Return: 0, whatever the differences; -ENOBUFS if a side lost records; -EOPNOTSUPP
 * if the kernel does not know the prototype's attr bit; or another negative errno.
 */
int perfmirror_verify(struct perfmirror_command *command, const struct perfmirror_verify_opts *opts,
		      struct perfmirror_verify_result *result);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* PERFMIRROR_PERFMIRROR_H */
