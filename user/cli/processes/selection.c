// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Chooses processes by their pids and by how long they lived. */
#include "processes/selection.h"

int selection_take(struct selection *selection, int option, const char *value)
{
	switch (option) {
	case 'i':
		selection->path = value;
		return 0;
	case 'p':
		return check_value("--pid", value, parse_ids(value, &selection->pids));
	case OPT_MIN_TIME:
		return check_value("--min-time", value,
				   parse_duration(value, &selection->min_time));
	default:
		/* next_option() has said what is wrong. */
		return EXIT_USAGE;
	}
}

static int select_pid(const struct process_tree *tree, __u32 pid)
{
	bool found = false;

	for (size_t i = 0; i < tree->count; i++) {
		tree->all[i]->selected |= tree->all[i]->pid == pid;
		found |= tree->all[i]->pid == pid;
	}
	if (!found)
		say("the file has no process %u", pid);
	return found ? 0 : EXIT_FAILURE;
}

int selection_apply(const struct selection *selection, const struct process_tree *tree)
{
	for (size_t i = 0; i < selection->pids.count; i++) {
		if (select_pid(tree, selection->pids.ids[i]))
			return EXIT_FAILURE;
	}
	for (size_t i = 0; i < tree->count; i++) {
		struct tree_node *process = tree->all[i];

		process->selected |= process->parent && process->parent->selected;
		process->selected |= !selection->pids.count;
	}
	/* Children come after their parents. */
	for (size_t i = tree->count; i--;) {
		struct tree_node *process = tree->all[i];

		process->shown |= process->selected &&
				  process_duration(process) >= selection->min_time;
		if (process->shown && process->parent && process->parent->selected)
			process->parent->shown = true;
	}
	return 0;
}
