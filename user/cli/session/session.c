// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Starts and ends a run of record or trace: the stream, its targets and the command. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/live_stream.h"
#include "output/proto_report.h"
#include "output/shortfalls.h"
#include "session/session.h"
#include "session/signals.h"

/* PIDFD_THREAD, from Linux 6.9. */
#define PIDFD_FOR_THREAD O_EXCL

int status_of_exec(int err)
{
	if (err == -ENOENT)
		return EXIT_NOT_FOUND;
	return err == -EACCES || err == -ENOEXEC ? EXIT_CANNOT_RUN : EXIT_FAILURE;
}

int command_error(int err)
{
	library_error();
	return status_of_exec(err);
}

static int take_tgid(void *context, char *line)
{
	(void)context;
	return strncmp(line, "Tgid:", strlen("Tgid:")) ? 0 :
							 strtol(line + strlen("Tgid:"), NULL, 10);
}

/* Returns 0 if it is not known. */
static pid_t process_of(pid_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	return perfmirror__each_line(path, take_tgid, NULL);
}

static int thread_error(pid_t tid)
{
	const pid_t pid = process_of(tid);

	if (!pid)
		return failure("%d is a thread, not a process; use -t %d", tid, tid);
	return failure("%d is a thread of process %d; use -t %d for it alone, or -p %d", tid, pid,
		       tid, pid);
}

/* Where a thread can have no pidfd, that of its process has to do. */
static int open_pidfd(pid_t id, bool process)
{
	const int fd = syscall(SYS_pidfd_open, id, process ? 0 : PIDFD_FOR_THREAD);

	return fd >= 0 || process ? fd : syscall(SYS_pidfd_open, process_of(id), 0);
}

/*
 * With a silent exit probe, the stream would never end. One target's exit is enough to
 * show that, and the stream could not have ended before it.
 */
static int hook_target(struct session *session, pid_t id, bool process)
{
	const int fd = session->target_fd < 0 ? open_pidfd(id, process) : -1;
	const int ret = process ? perfmirror_stream_hook_process(session->stream, id) :
				  perfmirror_stream_hook_thread(session->stream, id);

	if (fd < 0)
		return ret;
	if (ret <= 0) {
		close(fd);
		return ret;
	}
	session->target_fd = fd;
	return perfmirror_stream_watch(session->stream, fd) ?: ret;
}

static int watch_list(struct session *session, const struct id_list *list, bool processes)
{
	for (size_t i = 0; i < list->count; i++) {
		const pid_t id = list->ids[i];
		const int ret = hook_target(session, id, processes);

		if (ret < 0)
			return processes && ret == -EINVAL ? thread_error(id) : library_error();
		if (ret)
			session->targets_gone = false;
		else
			inform("%s %d has exited already", processes ? "process" : "thread", id);
	}
	return 0;
}

static int watch_targets(struct session *session)
{
	struct perfmirror_stream *stream = session->stream;
	int ret;

	if (live.processes.count || live.threads.count) {
		session->targets_gone = true;
		ret = watch_list(session, &live.processes, true);
		return ret ? ret : watch_list(session, &live.threads, false);
	}
	if (live.cgroup)
		ret = perfmirror_stream_hook_cgroup(stream, live.cgroup);
	else if (live.all && live.includes_self)
		ret = perfmirror__stream_hook_all_and_self(stream);
	else if (live.all)
		ret = perfmirror_stream_hook_all(stream);
	else
		ret = perfmirror_stream_hook_process(stream,
						     perfmirror_command_pid(session->command));
	return ret < 0 ? library_error() : 0;
}

/* A raw prototype may have the number of KSYMBOL or BPF_EVENT, which gives EBUSY. */
static int open_stream(struct session *session)
{
	struct perfmirror_stream_opts opts = live.stream;
	struct perf_event_attr attr = live.attr;
	int err = perfmirror_stream_open(&opts, &session->stream);

	if ((err != -EOPNOTSUPP && err != -EBUSY && err != -EACCES) || !attr.ksymbol ||
	    !live.kernel_code_optional)
		return err;
	attr.ksymbol = 0;
	attr.bpf_event = 0;
	opts.attr = &attr;
	opts.flags &= ~PERFMIRROR_F_KERNEL_CODE;
	err = perfmirror_stream_open(&opts, &session->stream);
	if (!err)
		inform("warning: BPF programs and new modules will have no names; "
		       "--kernel-code tells why");
	return err;
}

int session_prepare(struct session *session)
{
	const struct sched_param priority = { .sched_priority = live.realtime_priority };
	int err, uring_error;

	*session = (struct session){ .target_fd = -1, .delay.fd = -1 };
	if (live.command) {
		err = perfmirror_command_prepare(live.command, live.command_flags,
						 &session->command);
		if (err)
			return command_error(err);
	}
	/*
	 * Set after the fork, so the command is unaffected. We need its status, and
	 * write() errors.
	 */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (priority.sched_priority && sched_setscheduler(0, SCHED_FIFO, &priority))
		return failure("cannot run at the real-time priority of -r: %m");

	if (open_stream(session))
		return library_error();
	perfmirror_stream_io(session->stream, &uring_error);
	if (uring_error)
		inform("note: io_uring is not available; using poll and read, which work as well");
	if (!quiet)
		shortfalls_warn_of_events(session->stream, &live.stream,
					  live.sampling.wants_highest_frequency);
	err = delay_prepare(session->stream);
	if (!err)
		err = watch_targets(session);
	if (!err)
		signals_stop_stream(session->stream);
	return err;
}

int session_start(struct session *session)
{
	int err;

	if (session->targets_gone) {
		perfmirror_stream_stop(session->stream, 0);
		return 0;
	}
	if (has_running_targets())
		err = perfmirror_stream_enable(session->stream);
	else if (live.attr.cgroup)
		err = perfmirror_stream_snapshot(session->stream);
	else
		return session_start_command(session);
	/* If a signal has stopped the stream already, the output is finished with no record. */
	if (err && !signals_stop_signal())
		return library_error();
	/*
	 * The command may act on the targets, so it starts after the snapshot. We can
	 * wait for that only if notices are on, since SNAPSHOT_END is one.
	 */
	if (live.stream.flags & PERFMIRROR_F_NOTICES)
		return 0;
	return session_start_command(session);
}

static bool watches_command(void)
{
	return !has_running_targets() || (live.all && !live.cgroup);
}

int session_start_command(struct session *session)
{
	int err;

	if (!session->command)
		return delay_start(&session->delay, session->stream);
	if (session->command_started || signals_stop_signal())
		return 0;
	if (perfmirror_stream_watch(session->stream, perfmirror_command_fd(session->command)))
		return library_error();
	session->cross_check.before = stream_stats(session->stream);
	err = perfmirror_command_start(session->command);
	if (err)
		return command_error(err);
	/* The start returns when the exec is over. A signal before that may have cut it off. */
	session->command_watched = watches_command() && !signals_stop_signal();
	session->command_started = true;
	session->command_pid = perfmirror_command_pid(session->command);
	signals_command_started(session->command_pid, live.command_takes_signal);
	return delay_start(&session->delay, session->stream);
}

/* As with perf, the recording ends with the command, even if its children live on. */
int session_woken(struct session *session, int fd)
{
	if (fd == session->delay.fd)
		return delay_expired(&session->delay, session->stream);
	if (fd == session->target_fd &&
	    cross_check_target_exit(session->stream, live.stream.prototypes)) {
		session->probe_silent = true;
		perfmirror_stream_stop(session->stream, 0);
	}
	if (!session->command || fd != perfmirror_command_fd(session->command))
		return 0;
	session->command_exited = true;
	perfmirror_stream_stop(session->stream, 0);
	return 0;
}

void session_cgroup_removed(void)
{
	say("warning: cgroup %s was removed, so nothing more will be recorded", live.cgroup);
}

/* If so, the tasks that the user has asked for are running unrecorded. */
static bool cgroup_was_replaced(const struct session *session)
{
	int fd;

	if (!session->stream || !live.cgroup ||
	    !stream_stats(session->stream).unwatched[PERFMIRROR_UNWATCHED_CGROUP_REMOVED])
		return false;
	fd = perfmirror_cgroup_open(live.cgroup);
	if (fd < 0)
		return false;
	close(fd);
	return true;
}

static int status_of_command(struct session *session, int wait_status)
{
	if (WIFEXITED(wait_status))
		return WEXITSTATUS(wait_status);
	session->command_signal = WTERMSIG(wait_status);
	return EXIT_SIGNAL_BASE + session->command_signal;
}

int session_exit(const struct session *session, int status)
{
	if (session->command_signal)
		signals_die_of(session->command_signal);
	return status;
}

static void end_cross_check(struct session *session)
{
	struct cross_check *check = &session->cross_check;

	check->enabled_by_exec = live.attr.enable_on_exec;
	check->replaced_numbers = proto_replaced_numbers(session->stream);
	check->interrupted = signals_stop_signal() || session->cut_short;
	check->exited = session->command_exited;
	cross_check_end(check, session->stream, perfmirror_command_pid(session->command));
}

int session_end(struct session *session, int status)
{
	const bool only_limits_time = has_running_targets();
	bool ended_by_us;
	int wait_status;

	if (cgroup_was_replaced(session)) {
		say("cgroup %s was removed and made again; the new one was not recorded",
		    live.cgroup);
		status = status ?: EXIT_FAILURE;
	}
	if (session->probe_silent)
		status = status ?: EXIT_FAILURE;
	if (session->command_watched)
		end_cross_check(session);
	signals_release();
	perfmirror_stream_close(session->stream);
	if (session->target_fd >= 0)
		close(session->target_fd);
	if (session->delay.fd >= 0)
		close(session->delay.fd);
	if (!session->command_started) {
		perfmirror_command_close(session->command);
		return status || only_limits_time ? status :
						    EXIT_SIGNAL_BASE + signals_stop_signal();
	}

	/* Otherwise the command may run to its end: a setuid exec ends only the stream. */
	ended_by_us = !session->command_exited &&
		      (only_limits_time || session->cut_short || status || signals_stop_signal());
	if (ended_by_us)
		kill(perfmirror_command_pid(session->command), SIGTERM);
	wait_status = perfmirror_command_wait(session->command);
	perfmirror_command_close(session->command);
	if (status)
		return status;
	if (wait_status < 0)
		return library_error();
	if (session->command_watched && cross_check_command(&session->cross_check, wait_status))
		return EXIT_FAILURE;
	if ((only_limits_time || session->cut_short) && WIFSIGNALED(wait_status) &&
	    (ended_by_us || signals_stop_signal()))
		return EXIT_SUCCESS;
	return status_of_command(session, wait_status);
}
