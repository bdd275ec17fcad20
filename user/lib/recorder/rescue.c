// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* A removed file lives on while it is open. It cannot get a name again, so it is copied. */
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "io/replacement.h"
#include "recorder/rescue.h"

bool perfmirror__is_at(int fd, const char *path)
{
	struct stat ours, named;

	return !fstat(fd, &ours) && !stat(path, &named) && ours.st_dev == named.st_dev &&
	       ours.st_ino == named.st_ino;
}

static int copy_contents(int to, int from)
{
	off_t offset = 0;
	ssize_t count;

	do {
		count = TEMP_FAILURE_RETRY(sendfile(to, from, &offset, INT_MAX));
	} while (count > 0);
	return count ? -errno : 0;
}

int perfmirror__rescue(int fd, const char *path)
{
	struct replacement copy;
	int err;

	perfmirror__make_folders_of(path, ACCESSPERMS);
	/* This works for a file that was only moved, and needs no room. */
	if (!linkat(AT_FDCWD, link_to(fd).path, AT_FDCWD, path, AT_SYMLINK_FOLLOW))
		return 0;
	err = perfmirror__replacement_open(&copy, path, false);
	if (!err)
		err = copy_contents(copy.fd, fd);
	err = perfmirror__replacement_finish(&copy, err);
	if (err)
		return fail_with_errno(-err,
				       "the output was removed, and cannot be written again as %s",
				       path);
	return 0;
}
