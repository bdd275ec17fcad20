/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The file or descriptor that a recording is written to. */
#ifndef LIB_OUTPUT_H
#define LIB_OUTPUT_H

#include <limits.h>

#include "base/base.h"

struct output {
	int fd;
	bool owns_fd;
	/* We created a regular file, which is written in file mode. All else gets pipe mode. */
	bool created;
	bool kept_old;
	/* The path, or a description for messages. */
	char name[PATH_MAX];
};

int perfmirror__output_open(struct output *output, const struct perfmirror_output_opts *opts);
void perfmirror__output_undo(struct output *output);
int perfmirror__output_close(struct output *output);

#endif /* LIB_OUTPUT_H */
