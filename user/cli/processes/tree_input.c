// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Feeds a file to the library's tree, and reports on it. */
#include "input/replay_input.h"
#include "output/shortfalls.h"
#include "processes/tree_input.h"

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

int process_tree_read(struct process_tree *tree, const char *path, bool *damaged)
{
	const struct consumer consumer = { begin_run, feed, tree };
	const int status = consume_file(path, &consumer, damaged);

	if (status)
		return status;
	return perfmirror__tree_finish(tree) ? library_error() : 0;
}

void process_tree_warn(const struct process_tree *tree)
{
	if (tree->nr_runs > 1)
		say("warning: the file has %u runs, and nothing is known of the time between them",
		    tree->nr_runs);
	shortfalls_warn(&tree->shortfalls,
			"processes may be missing, or have wrong names and times");
}
