// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Creates the output file, and keeps an existing one as NAME.old. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/write/output.h"

#define OLD_SUFFIX ".old"

struct old_name {
	char path[PATH_MAX + sizeof(OLD_SUFFIX)];
};

int perfmirror__copy_output_opts(struct perfmirror_output_opts *copy,
				 const struct perfmirror_output_opts *given)
{
	const int err = copy_opts(copy, given, perfmirror_output_opts, flags);

	if (!err && copy->flags)
		return fail_with(EINVAL, "unknown flags %#x for an output", copy->flags);
	return err;
}

static struct old_name old_name_of(const struct output *output)
{
	struct old_name old;

	snprintf(old.path, sizeof(old.path), "%s" OLD_SUFFIX, output->name);
	return old;
}

static int not_writable(const struct output *output, int err)
{
	errno = err;
	return fail_with(err, "cannot write %s: %m; choose another output", output->name);
}

static bool is_being_written(const char *path)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool locked;

	if (fd < 0)
		return false;
	locked = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	close(fd);
	return locked;
}

static int check_unused(const struct output *output)
{
	if (is_being_written(output->name))
		return fail_with(EBUSY, "another recorder is writing %s; choose another output",
				 output->name);
	return 0;
}

static int keep_as_old(struct output *output, const struct stat *existing)
{
	const struct old_name old = old_name_of(output);
	const int err = check_unused(output);

	if (err)
		return err;
	/* Do not overwrite an older recording in NAME.old with an empty file. */
	if (!existing->st_size)
		return unlink(output->name) ? not_writable(output, errno) : 0;
	if (rename(output->name, old.path))
		return fail_with(errno, "cannot keep %s as %s: %m; choose another output",
				 output->name, old.path);
	output->kept_old = true;
	return 0;
}

/* A link such as /dev/stdout must not be renamed, even if it leads to a regular file. */
static int standard_stream_for(const struct stat *target)
{
	struct stat status;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!fstat(fd, &status) && status.st_dev == target->st_dev &&
		    status.st_ino == target->st_ino)
			return fd;
	}
	return -1;
}

/* @fd is that of the new file, or -1 with errno set. */
static int adopt(struct output *output, int fd)
{
	output->fd = fd;
	if (fd < 0) {
		const int err = not_writable(output, errno);

		perfmirror__output_undo(output);
		return err;
	}
	output->owns_fd = true;
	output->created = true;
	/* The lock tells other recorders to stay away. Some filesystems have none. */
	flock(output->fd, LOCK_EX | LOCK_NB);
	return 0;
}

static int create(struct output *output)
{
	return adopt(output, open(output->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

static int create_unnamed(struct output *output, struct replacement *file)
{
	char temporary[sizeof(file->path)];
	int err = check_unused(output);

	if (err)
		return err;
	snprintf(temporary, sizeof(temporary), "%s" REPLACEMENT_SUFFIX, output->name);
	err = perfmirror__replacement_open(file, output->name, !is_being_written(temporary));
	if (err)
		return not_writable(output, -err);
	output->unnamed = file;
	/* Closing this one shows a write's late error, and the other gives the file its name. */
	return adopt(output, fcntl(file->fd, F_DUPFD_CLOEXEC, 0));
}

static int open_path(struct output *output, struct replacement *unnamed)
{
	struct stat link, target;
	int err;

	if (lstat(output->name, &link))
		return unnamed ? create_unnamed(output, unnamed) : create(output);
	if (!stat(output->name, &target)) {
		if (S_ISLNK(link.st_mode))
			output->fd = standard_stream_for(&target);
		if (output->fd >= 0)
			return 0;
		if (!S_ISREG(target.st_mode)) {
			output->fd = open(output->name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
			output->owns_fd = output->fd >= 0;
			return output->owns_fd ? 0 : not_writable(output, errno);
		}
	}
	if (unnamed)
		return create_unnamed(output, unnamed);
	err = keep_as_old(output, &link);
	return err ? err : create(output);
}

int perfmirror__output_open(struct output *output, const struct perfmirror_output_opts *opts,
			    struct replacement *unnamed)
{
	*output = (struct output){ .fd = -1 };
	if (opts->path) {
		if ((size_t)snprintf(output->name, PATH_MAX, "%s", opts->path) >= PATH_MAX)
			return fail_with(ENAMETOOLONG, "the output's name is too long");
		return open_path(output, unnamed);
	}
	output->fd = opts->fd;
	if (opts->fd == STDOUT_FILENO)
		snprintf(output->name, sizeof(output->name), "standard output");
	else
		snprintf(output->name, sizeof(output->name), "descriptor %d", opts->fd);
	return 0;
}

static int take_path(struct output *output)
{
	struct stat existing;
	int err = lstat(output->name, &existing) ? 0 : keep_as_old(output, &existing);

	if (err)
		return err;
	err = perfmirror__replacement_commit(output->unnamed);
	if (err)
		return not_writable(output, -err);
	close(output->unnamed->fd);
	output->unnamed = NULL;
	return 0;
}

int perfmirror__output_publish(struct output *output)
{
	sigset_t all, before;
	int err;

	if (!output->unnamed)
		return 0;
	/* No signal may come between the old file's rename and the new one's. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	err = take_path(output);
	if (err)
		perfmirror__output_undo(output);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

/* Removes the new file and restores the old one, when a recording fails to start. */
void perfmirror__output_undo(struct output *output)
{
	const struct old_name old = old_name_of(output);

	if (output->unnamed)
		perfmirror__replacement_discard(output->unnamed);
	else if (output->created)
		unlink(output->name);
	if (output->kept_old)
		rename(old.path, output->name);
	output->unnamed = NULL;
	output->created = false;
	output->kept_old = false;
}

int perfmirror__output_close(struct output *output)
{
	const bool failed = output->owns_fd && close(output->fd);

	output->owns_fd = false;
	output->fd = -1;
	return failed ? fail_with_errno(errno, "cannot write %s", output->name) : 0;
}
