// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror timeline: draws the processes of a recording. */
#include "processes/selection.h"
#include "processes/timeline.h"

static const char *path = "";
/* The slices wait here until it is known whose are wanted. NULL for an SVG. */
static FILE *slices;

static const struct cli_option options[] = {
	{ "output", 'o', "FILE",
	  "a picture, if it ends in .svg; for Perfetto, if it ends\n"
	  "in .json, with each time on a CPU if the input has\n"
	  "context switches",
	  .text = &path },
	{ .group = selection_option_table },
	{ 0 },
};

static bool has_suffix(const char *suffix)
{
	return !strcasecmp(strrchr(path, '.') ?: "", suffix);
}

static int keep_slice(void *file, const struct cpu_slice *slice)
{
	if (!fwrite(slice, sizeof(*slice), 1, file))
		return fail_with_errno(errno, "cannot write a temporary file");
	return 0;
}

static int write_output(const struct process_tree *tree)
{
	FILE *out = fopen(path, "we");
	bool written = out;

	if (out && slices)
		written = timeline_write_trace(out, tree, slices);
	else if (out)
		timeline_write_svg(out, tree);
	if (out && (ferror(out) | fclose(out)))
		written = false;
	return written ? EXIT_SUCCESS : failure("cannot write %s: %m", path);
}

static int run(void)
{
	struct process_tree tree = { 0 };

	if (has_suffix(".json")) {
		slices = tmpfile();
		if (!slices)
			return failure("cannot make a temporary file: %m");
		tree = (struct process_tree){ .take_slice = keep_slice, .context = slices };
	} else if (!has_suffix(".svg")) {
		return usage_error("give -o and a file whose name ends in .svg or .json");
	}
	return selection_show(&tree, write_output);
}

const struct command cmd_timeline = {
	.name = "timeline",
	.summary = "draw them, as an SVG or for Perfetto",
	.usage = "Usage: perfmirror timeline -o FILE [OPTION]...\n"
		 "Draw the processes of a perf.data file, ours or perf's, with a bar for each and\n"
		 "the longest chain marked. It needs neither root nor the module.\n",
	.examples = "  perfmirror record --exec-args -- make -j4\n"
		    "  perfmirror timeline -o make.svg\n"
		    "  perfmirror record --switch-events -- make\n"
		    "  perfmirror timeline -o make.json\n",
	.options = options,
	.operand_advice = "name the input with -i, the output with -o",
	.run = run,
};
