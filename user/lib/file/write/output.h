/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The file or descriptor that a recording is written to. */
#ifndef LIB_OUTPUT_H
#define LIB_OUTPUT_H

#include <limits.h>

#include "io/replacement.h"

struct output {
	int fd;
	bool owns_fd;
	/* We created a regular file, which is written in file mode. All else gets pipe mode. */
	bool created;
	bool kept_old;
	/* While the new file is not at its path yet; else NULL. */
	struct replacement *unnamed;
	/* The path, or a description for messages. */
	char name[PATH_MAX];
};

int perfmirror__copy_output_opts(struct perfmirror_output_opts *copy,
				 const struct perfmirror_output_opts *given);
/*
 * With room for @unnamed, a regular file stays out of sight, and its path as it is, until
 * perfmirror__output_publish(). That or perfmirror__output_undo() must follow.
 */
int perfmirror__output_open(struct output *output, const struct perfmirror_output_opts *opts,
			    struct replacement *unnamed);
/* It may be closed by now. */
int perfmirror__output_publish(struct output *output);
void perfmirror__output_undo(struct output *output);
int perfmirror__output_close(struct output *output);

#endif /* LIB_OUTPUT_H */
