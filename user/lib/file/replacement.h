/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A new file that takes the place of an existing one, once it is complete. */
#ifndef LIB_REPLACEMENT_H
#define LIB_REPLACEMENT_H

#include <limits.h>

#include "base/base.h"

#define REPLACEMENT_SUFFIX ".perfmirror-tmp"

struct replacement {
	int fd;
	const char *target;
	/* The name that it has just before the rename. */
	char path[PATH_MAX + sizeof(REPLACEMENT_SUFFIX)];
	bool has_name;
};

/* These return a negative errno, and leave the message to the caller. */
int perfmirror__replacement_open(struct replacement *file, const char *target, bool locked);
int perfmirror__replacement_commit(struct replacement *file);
void perfmirror__replacement_discard(struct replacement *file);

#endif /* LIB_REPLACEMENT_H */
