/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options of tree and timeline that choose processes. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "input/input_file.h"
#include "options/parse.h"
#include "tasks/process_tree.h"

enum {
	OPT_MIN_TIME = 256,
	/* A subcommand numbers its own from here. */
	OPT_SELECTION_END
};

#define SELECTION_LETTERS "i:p:"

/* clang-format off */
#define SELECTION_OPTIONS						\
	{ "input", required_argument, NULL, 'i' },			\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "min-time", required_argument, NULL, OPT_MIN_TIME }

#define SELECTION_HELP INPUT_HELP							\
	"  -p, --pid PID[,PID]     only these processes and their descendants\n"	\
	"      --min-time TIME     only those that lived so long, as in 0.5 or 20ms,\n"	\
	"                          and their ancestors\n"
/* clang-format on */

struct selection {
	const char *path;
	struct id_list pids;
	__u64 min_time;
};

/* Both return 0, or an exit status after a message. */
int selection_take(struct selection *selection, int option, const char *value);
/* Sets @shown in the processes that the options ask for. */
int selection_apply(const struct selection *selection, const struct process_tree *tree);

static inline const struct tree_node *shown_parent(const struct tree_node *process)
{
	return process->parent && process->parent->shown ? process->parent : NULL;
}

#endif /* CLI_SELECTION_H */
