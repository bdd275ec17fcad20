// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads the input into a tree, and chooses processes by their pids and by how long they lived. */
#include "input/input_file.h"
#include "output/shortfalls.h"
#include "processes/selection.h"

static struct id_list pids;
static __u64 min_time;

static int take_pids(const char *value)
{
	return check_value("--pid", value, parse_ids(value, &pids));
}

const struct cli_option selection_option_table[] = {
	{ .group = input_option_table },
	{ "pid", 'p', "PID[,PID]", "only these processes and their descendants",
	  .take = take_pids },
	{ "min-time", 0, "TIME",
	  "only those that lived so long, as in 0.5 or 20ms,\nand their ancestors",
	  .number = &min_time, .parse = parse_duration },
	{ 0 },
};

static int select_pid(const struct process_tree *tree, __u32 pid)
{
	bool found = false;

	for (size_t i = 0; i < tree->count; i++) {
		tree->all[i]->selected |= tree->all[i]->pid == pid;
		found |= tree->all[i]->pid == pid;
	}
	return found ? 0 : failure("the file has no process %u", pid);
}

static int select_processes(const struct process_tree *tree)
{
	for (size_t i = 0; i < pids.count; i++) {
		if (select_pid(tree, pids.ids[i]))
			return EXIT_FAILURE;
	}
	for (size_t i = 0; i < tree->count; i++) {
		struct tree_node *process = tree->all[i];

		process->selected |= process->parent && process->parent->selected;
		process->selected |= !pids.count;
	}
	/* Children come after their parents. */
	for (size_t i = tree->count; i--;) {
		struct tree_node *process = tree->all[i];

		process->shown |= process->selected && process_duration(process) >= min_time;
		if (process->shown && process->parent && process->parent->selected)
			process->parent->shown = true;
	}
	return 0;
}

static int begin_run(void *tree, __u64 stream_flags)
{
	(void)stream_flags;
	perfmirror__tree_begin_run(tree);
	return 0;
}

static int feed(void *tree, const struct perfmirror_record *record)
{
	return perfmirror__tree_feed(tree, record);
}

static void warn_of_holes(const struct process_tree *tree)
{
	if (tree->nr_runs > 1)
		say("warning: the file has %u runs, and nothing is known of the time between them",
		    tree->nr_runs);
	shortfalls_warn(&tree->shortfalls,
			"processes may be missing, or have wrong names and times");
}

int selection_show(struct process_tree *tree, int (*show)(const struct process_tree *tree))
{
	const struct consumer consumer = { begin_run, feed, tree };
	bool damaged = false;
	int status = consume_input(&consumer, &damaged);

	if (!status)
		status = perfmirror__tree_finish(tree) ? library_error() : select_processes(tree);
	if (!status)
		status = show(tree);
	if (!status)
		warn_of_holes(tree);
	perfmirror__tree_free(tree);
	return damaged ? EXIT_FAILURE : status;
}
