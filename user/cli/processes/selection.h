/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The processes that tree and timeline show: those of the input that the options choose. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "options/command.h"
#include "tasks/process_tree.h"

extern const struct cli_option selection_option_table[];

/* Fills @tree, sets @shown in it, calls @show and frees it. Both return an exit status. */
int selection_show(struct process_tree *tree, int (*show)(const struct process_tree *tree));

#endif /* CLI_SELECTION_H */
