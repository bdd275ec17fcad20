/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The processes that tree and timeline show: those of the input that the options choose. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "options/command.h"
#include "tasks/process_tree.h"

extern const struct cli_option selection_option_table[];

/* Fills @tree, and sets @shown in it. It returns, and sets *@damaged, as consume_input() does. */
int selection_read(struct process_tree *tree, bool *damaged);
/* Says where the tree may have holes. */
void selection_warn(const struct process_tree *tree);

static inline const struct tree_node *shown_parent(const struct tree_node *process)
{
	return process->parent && process->parent->shown ? process->parent : NULL;
}

#endif /* CLI_SELECTION_H */
