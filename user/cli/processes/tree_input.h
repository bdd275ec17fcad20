/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Reads a file into a tree of processes, for tree and timeline. */
#ifndef CLI_TREE_INPUT_H
#define CLI_TREE_INPUT_H

#include "tasks/process_tree.h"

/* It returns, and sets *@damaged, as consume_file() does. */
int process_tree_read(struct process_tree *tree, const char *path, bool *damaged);
/* Says where the tree may have holes. */
void process_tree_warn(const struct process_tree *tree);

#endif /* CLI_TREE_INPUT_H */
