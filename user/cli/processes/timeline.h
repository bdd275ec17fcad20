/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The two formats of a timeline. The caller checks @out for errors. */
#ifndef CLI_TIMELINE_H
#define CLI_TIMELINE_H

#include "tasks/process_tree.h"

void timeline_write_svg(FILE *out, const struct process_tree *tree);

/* The Trace Event format. Between these two go the slices of the processes that are shown. */
void timeline_begin_trace(FILE *out, const struct process_tree *tree);
void timeline_write_slice(FILE *out, const struct cpu_slice *slice);
void timeline_end_trace(FILE *out, const struct process_tree *tree);

#endif /* CLI_TIMELINE_H */
