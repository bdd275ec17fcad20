/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What tree and timeline say of a process. */
#ifndef CLI_PROCESS_PRINT_H
#define CLI_PROCESS_PRINT_H

#include "tasks/process_tree.h"

#define STATUS_SIZE 32

/* Its command line, or else its name, escaped for a terminal. Valid until the next call. */
const char *process_command(const struct tree_node *process, bool with_folder);
/* For a process with an exit status. Valid until the next call. */
const char *process_status(const struct tree_node *process);
/* The JSON members about its exec, its end, and how much of it was seen. */
char *process_json(char *out, const struct tree_node *process);

#endif /* CLI_PROCESS_PRINT_H */
