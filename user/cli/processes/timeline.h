/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The two formats of a timeline. The caller checks @out for errors. */
#ifndef CLI_TIMELINE_H
#define CLI_TIMELINE_H

#include "tasks/process_tree.h"

void timeline_write_svg(FILE *out, const struct process_tree *tree);
/* The Trace Event format. @slices holds a struct cpu_slice after another. False if unreadable. */
bool timeline_write_trace(FILE *out, const struct process_tree *tree, FILE *slices);

#endif /* CLI_TIMELINE_H */
