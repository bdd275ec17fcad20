/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A new file that takes the place of an existing one, once it is complete. */
#ifndef LIB_REPLACEMENT_H
#define LIB_REPLACEMENT_H

#include <limits.h>
#include <stdio.h>

#include "base/base.h"

#define REPLACEMENT_SUFFIX ".perfmirror-tmp"

struct replacement {
	int fd;
	const char *target;
	/* The name that it has just before the rename. */
	char path[PATH_MAX + sizeof(REPLACEMENT_SUFFIX)];
	bool has_name;
};

struct fd_link {
	char path[32];
};

static inline struct fd_link link_to(int fd)
{
	struct fd_link link;

	snprintf(link.path, sizeof(link.path), "/proc/self/fd/%d", fd);
	return link;
}

/* These return a negative errno, and leave the message to the caller. */
int perfmirror__replacement_open(struct replacement *file, const char *target, bool locked);
int perfmirror__replacement_commit(struct replacement *file);
void perfmirror__replacement_discard(struct replacement *file);
/* Commits and closes @file; or discards it, if opening or writing it has failed with @err. */
int perfmirror__replacement_finish(struct replacement *file, int err);
/* Makes the folders of @path that are missing. Returns why the last could not be made. */
int perfmirror__make_folders_of(const char *path, mode_t mode);

#endif /* LIB_REPLACEMENT_H */
