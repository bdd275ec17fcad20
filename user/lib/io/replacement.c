// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Replaces a file, and leaves nothing behind if the process is killed meanwhile.
 *
 * The new file has no name while it is written. It needs one for the rename, and from
 * the start on a filesystem without O_TMPFILE. That name is always the same, so the
 * next replacement can remove what a killed one left.
 */
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/replacement.h"

/* Fails without /proc too, since the file could never be given a name. */
static int open_unnamed(const char *target)
{
	char folder[PATH_MAX];
	struct fd_link link;
	int fd;

	snprintf(folder, sizeof(folder), "%s", target);
	fd = open(dirname(folder), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (fd < 0)
		return -1;
	link = link_to(fd);
	if (!access(link.path, F_OK))
		return fd;
	close(fd);
	return -1;
}

/* @locked says that the caller holds @target's lock, so no other replacement is under way. */
int perfmirror__replacement_open(struct replacement *file, const char *target, bool locked)
{
	*file = (struct replacement){ .target = target };
	snprintf(file->path, sizeof(file->path), "%s" REPLACEMENT_SUFFIX, target);
	if (locked)
		unlink(file->path);

	file->fd = open_unnamed(target);
	if (file->fd >= 0)
		return 0;
	file->fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	file->has_name = file->fd >= 0;
	return file->has_name ? 0 : -errno;
}

/* On success, the descriptor is the caller's. */
int perfmirror__replacement_commit(struct replacement *file)
{
	const struct fd_link link = link_to(file->fd);

	if (!file->has_name && linkat(AT_FDCWD, link.path, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW))
		return -errno;
	file->has_name = true;
	return rename(file->path, file->target) ? -errno : 0;
}

void perfmirror__replacement_discard(struct replacement *file)
{
	if (file->has_name)
		unlink(file->path);
	if (file->fd >= 0)
		close(file->fd);
}

int perfmirror__replacement_finish(struct replacement *file, int err)
{
	if (!err)
		err = perfmirror__replacement_commit(file);
	if (!err)
		return close(file->fd) ? -errno : 0;
	perfmirror__replacement_discard(file);
	return err;
}

int perfmirror__make_folders_of(const char *path, mode_t mode)
{
	char folder[PATH_MAX];
	int err = 0;

	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		snprintf(folder, sizeof(folder), "%.*s/", (int)(slash - path), path);
		if (!mkdir(folder, mode) || errno == EEXIST)
			err = 0;
		else if (!err || errno != ENOENT)
			err = -errno;
	}
	return err;
}
