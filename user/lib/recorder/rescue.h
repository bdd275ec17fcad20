/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Saves a recording whose name, or whose folder, was removed while it was written. */
#ifndef LIB_RESCUE_H
#define LIB_RESCUE_H

#include <sys/stat.h>

#include "base/base.h"

static inline bool is_taken(const char *path)
{
	struct stat status;

	return !lstat(path, &status);
}

/* Whether @path leads to the file that is open as @fd. */
bool perfmirror__is_at(int fd, const char *path);
/* Puts the contents of @fd, which must be readable, at @path. */
int perfmirror__rescue(int fd, const char *path);

#endif /* LIB_RESCUE_H */
