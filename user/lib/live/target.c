// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Starts and ends the watch on a target, and makes sure that a reused pid is not watched. */
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "live/live_stream.h"

/* PIDFD_THREAD, from Linux 6.9. */
#define PIDFD_FOR_THREAD O_EXCL

/* A pidfd or a /proc directory. It refers to one task, even if the pid is reused. */
struct task_handle {
	int fd;
	bool in_proc;
};

static int target_ioctl(const struct perfmirror_stream *stream, unsigned long ioctl,
			enum perfmirror_target_kind kind, int id, __u32 flags)
{
	const struct perfmirror_target target = {
		.size = sizeof(target),
		.kind = kind,
		.flags = flags,
		.id = id,
	};

	return perfmirror__device_ioctl(stream, ioctl, (uintptr_t)&target);
}

static const char *kind_name(enum perfmirror_target_kind kind)
{
	return kind == PERFMIRROR_TARGET_THREAD ? "thread" : "process";
}

static int explain_watch_error(const struct perfmirror_stream *stream, int err, const char *what)
{
	switch (err) {
	case ENOSPC:
		return fail_with(err,
				 "cannot watch %s: a stream is limited to %u threads; "
				 "watch its cgroup or the whole system instead",
				 what, stream->info.max_tasks);
	case EOPNOTSUPP:
		return fail_with(err,
				 "cannot watch %s: a stream for some CPUs watches a cgroup or the "
				 "whole system",
				 what);
	case EBUSY:
		return fail_with(err,
				 "cannot watch %s: a stream watches either tasks, "
				 "or one cgroup, or the whole system",
				 what);
	case EACCES:
		return fail_with(
			err,
			"cannot watch %s: that needs CAP_PERFMON, and a security module may forbid it even to root",
			what);
	default:
		return fail_with_errno(err, "cannot watch %s", what);
	}
}

static int open_handle(struct task_handle *handle, enum perfmirror_target_kind kind, pid_t id)
{
	const bool thread = kind == PERFMIRROR_TARGET_THREAD;
	char path[32];

	handle->in_proc = false;
	handle->fd = syscall(SYS_pidfd_open, id, thread ? PIDFD_FOR_THREAD : 0);
	if (handle->fd >= 0)
		return 0;
	if (errno == ESRCH)
		return -ESRCH;

	/* The id is not a process's, or this kernel has no pidfds for threads. */
	snprintf(path, sizeof(path), "/proc/%d", id);
	handle->in_proc = true;
	handle->fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (handle->fd >= 0)
		return 0;
	return errno == ENOENT && !access("/proc/self", F_OK) ? -ESRCH : -errno;
}

/* Until a task is reaped, no other task can get its pid. */
static bool still_has_its_pid(const struct task_handle *handle)
{
	if (handle->in_proc)
		return !faccessat(handle->fd, "stat", F_OK, 0);
	return !syscall(SYS_pidfd_send_signal, handle->fd, 0, NULL, 0) || errno != ESRCH;
}

static int watch_and_check_pid(struct perfmirror_stream *stream, enum perfmirror_target_kind kind,
			       pid_t id, const struct task_handle *handle)
{
	const int err = target_ioctl(stream, PERFMIRROR_IOC_HOOK, kind, id, 0);
	char what[32];

	if (err == -ESRCH)
		return 0;
	if (err == -EINVAL && kind == PERFMIRROR_TARGET_PROCESS)
		return fail_with(EINVAL, "%d is a thread, not a process", id);
	if (err && err != -EEXIST) {
		snprintf(what, sizeof(what), "%s %d", kind_name(kind), id);
		return explain_watch_error(stream, -err, what);
	}
	if (!handle || still_has_its_pid(handle))
		return 1;

	/* The task has gone. If its pid is still watched, HOOK found another task. */
	if (err || target_ioctl(stream, PERFMIRROR_IOC_UNHOOK, kind, id, 0))
		return 0;
	return fail_with(ESTALE, "%s %d has exited, and another one has its number now",
			 kind_name(kind), id);
}

static int watch_task(struct perfmirror_stream *stream, enum perfmirror_target_kind kind, pid_t id)
{
	struct task_handle handle;
	int ret;

	if (!id)
		return watch_and_check_pid(stream, kind, id, NULL);
	ret = id < 0 ? -ESRCH : open_handle(&handle, kind, id);
	if (ret == -ESRCH)
		return fail_with(ESRCH, "there is no %s %d in this pid namespace", kind_name(kind),
				 id);
	if (ret)
		return fail_with_errno(-ret, "cannot open /proc/%d", id);
	ret = watch_and_check_pid(stream, kind, id, &handle);
	close(handle.fd);
	return ret;
}

int perfmirror_stream_hook_process(struct perfmirror_stream *stream, pid_t pid)
{
	return watch_task(stream, PERFMIRROR_TARGET_PROCESS, pid);
}

int perfmirror_stream_hook_thread(struct perfmirror_stream *stream, pid_t tid)
{
	return watch_task(stream, PERFMIRROR_TARGET_THREAD, tid);
}

int perfmirror_stream_unhook(struct perfmirror_stream *stream, enum perfmirror_target_kind kind,
			     pid_t id)
{
	const int err = target_ioctl(stream, PERFMIRROR_IOC_UNHOOK, kind, id, 0);

	if (err == -ENOENT)
		return fail_with(ENOENT, "%s %d is not watched", kind_name(kind), id);
	return err ? fail_with_errno(-err, "cannot stop watching %s %d", kind_name(kind), id) : 0;
}

static int watch_scope(struct perfmirror_stream *stream, enum perfmirror_target_kind kind, int id,
		       __u32 flags, const char *what)
{
	const __u64 feature = kind == PERFMIRROR_TARGET_ALL ? PERFMIRROR_FEATURE_TARGET_ALL :
							      PERFMIRROR_FEATURE_TARGET_CGROUP;
	int err;

	if (!(stream->info.features & feature))
		return fail_with(EOPNOTSUPP, "on this kernel, the module cannot watch %s", what);
	err = target_ioctl(stream, PERFMIRROR_IOC_HOOK, kind, id, flags);
	return err ? explain_watch_error(stream, -err, what) : 0;
}

int perfmirror_stream_hook_all(struct perfmirror_stream *stream)
{
	return watch_scope(stream, PERFMIRROR_TARGET_ALL, 0, PERFMIRROR_TARGET_F_EXCLUDE_SELF,
			   "the whole system");
}

int perfmirror__stream_hook_all_and_self(struct perfmirror_stream *stream)
{
	return watch_scope(stream, PERFMIRROR_TARGET_ALL, 0, 0, "the whole system");
}

static bool find_cgroup2_mount(char *path, size_t size)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char line[PATH_MAX * 2];
	struct mntent entry;
	bool found = false;

	if (!mounts)
		return false;
	while (!found && getmntent_r(mounts, &entry, line, sizeof(line)))
		found = !strcmp(entry.mnt_type, "cgroup2");
	if (found)
		snprintf(path, size, "%s", entry.mnt_dir);
	endmntent(mounts);
	return found;
}

/* Returns the magic number of the filesystem that has @path, or 0. */
static unsigned long filesystem_of(const char *path)
{
	struct statfs filesystem;

	return statfs(path, &filesystem) ? 0 : filesystem.f_type;
}

int perfmirror_cgroup_open(const char *path)
{
	char root[PATH_MAX], full[PATH_MAX * 2];
	unsigned long filesystem;
	int fd;

	if (!path || !*path)
		return fail_with(EINVAL, "the cgroup's name is empty; the root is '/'");
	filesystem = filesystem_of(path);
	if (filesystem == CGROUP_SUPER_MAGIC)
		return fail_with(EINVAL,
				 "%s is in a cgroup v1 hierarchy; name a cgroup v2, "
				 "as on the line '0::' of /proc/PID/cgroup",
				 path);
	if (filesystem == CGROUP2_SUPER_MAGIC)
		snprintf(full, sizeof(full), "%s", path);
	else if (find_cgroup2_mount(root, sizeof(root)))
		snprintf(full, sizeof(full), "%s/%s", root, path + (path[0] == '/'));
	else
		return fail_with(ENOENT,
				 "cgroup v2 is not mounted; run 'mount -t cgroup2 none DIR'");

	fd = open(full, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
		return fail_with(errno,
				 "there is no cgroup %s; name one as on the line '0::' of "
				 "/proc/PID/cgroup, or by its directory",
				 full);
	return fd < 0 ? fail_with_errno(errno, "cannot open cgroup %s", full) : fd;
}

int perfmirror_stream_hook_cgroup(struct perfmirror_stream *stream, const char *path)
{
	const int fd = perfmirror_cgroup_open(path);
	int err;

	if (fd < 0)
		return fd;
	err = watch_scope(stream, PERFMIRROR_TARGET_CGROUP, fd, PERFMIRROR_TARGET_F_EXCLUDE_SELF,
			  "a cgroup");
	close(fd);
	return err == -EBADF ? fail_with(EINVAL, "%s is not a cgroup v2 directory", path) : err;
}
