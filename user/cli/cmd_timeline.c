// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror timeline: draws the processes of a recording. */
#include "processes/selection.h"
#include "processes/timeline.h"
#include "processes/tree_input.h"

static const char help[] =
	"Usage: perfmirror timeline -o FILE [OPTION]...\n"
	"Draw the processes of a perf.data file, ours or perf's, with a bar for each and\n"
	"the longest chain marked. It needs neither root nor the module.\n"
	"\n"
	"  -o, --output FILE       a picture, if it ends in .svg; for Perfetto, if it ends\n"
	"                          in .json, with each time on a CPU if the input has\n"
	"                          context switches\n" SELECTION_HELP
	"  -h, --help              show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror record --exec-args -- make -j4\n"
	"  perfmirror timeline -o make.svg\n"
	"  perfmirror record --switch-events -- make\n"
	"  perfmirror timeline -o make.json\n";

static const struct option long_options[] = {
	SELECTION_OPTIONS,
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct drawing {
	struct selection selection;
	const char *path;
	struct process_tree tree;
	/* The slices wait here until it is known whose are wanted. NULL for an SVG. */
	FILE *slices;
};

static bool has_suffix(const char *path, const char *suffix)
{
	return !strcasecmp(strrchr(path, '.') ?: "", suffix);
}

static int keep_slice(void *context, const struct cpu_slice *slice)
{
	const struct drawing *drawing = context;

	return fwrite(slice, sizeof(*slice), 1, drawing->slices) ?
		       0 :
		       fail_with_errno(errno, "cannot write a temporary file");
}

static bool write_trace(FILE *out, const struct drawing *drawing)
{
	struct cpu_slice slice;

	if (fseek(drawing->slices, 0, SEEK_SET))
		return false;
	timeline_begin_trace(out, &drawing->tree);
	while (fread(&slice, sizeof(slice), 1, drawing->slices)) {
		if (slice.process->shown)
			timeline_write_slice(out, &slice);
	}
	timeline_end_trace(out, &drawing->tree);
	return !ferror(drawing->slices);
}

static int write_output(const struct drawing *drawing)
{
	FILE *out = fopen(drawing->path, "we");
	bool written = out;

	if (out && drawing->slices)
		written = write_trace(out, drawing);
	else if (out)
		timeline_write_svg(out, &drawing->tree);
	if (out && (ferror(out) | fclose(out)))
		written = false;
	if (!written) {
		say("cannot write %s: %m", drawing->path);
		return EXIT_FAILURE;
	}
	process_tree_warn(&drawing->tree);
	return EXIT_SUCCESS;
}

static int run(struct drawing *drawing)
{
	bool damaged = false;
	int status;

	if (has_suffix(drawing->path, ".json")) {
		drawing->tree = (struct process_tree){ .take_slice = keep_slice,
						       .context = drawing };
		drawing->slices = tmpfile();
		if (!drawing->slices) {
			say("cannot make a temporary file: %m");
			return EXIT_FAILURE;
		}
	}
	status = process_tree_read(&drawing->tree, drawing->selection.path, &damaged);
	status = status ?: selection_apply(&drawing->selection, &drawing->tree);
	status = status ?: write_output(drawing);
	if (drawing->slices)
		fclose(drawing->slices);
	perfmirror__tree_free(&drawing->tree);
	return damaged ? EXIT_FAILURE : status;
}

int cmd_timeline(int argc, char **argv)
{
	struct drawing drawing = { .path = "" };
	bool wants_help = false;
	int option, status = 0;

	while (!status && !wants_help &&
	       (option = next_option(argc, argv, "+:ho:" SELECTION_LETTERS, long_options)) != -1) {
		if (option == 'h')
			wants_help = true;
		else if (option == 'o')
			drawing.path = optarg;
		else
			status = selection_take(&drawing.selection, option, optarg);
	}
	if (wants_help)
		status = print_help(help);
	else if (!status && optind < argc)
		status = unexpected_operand(argv, "name the input with -i, the output with -o");
	else if (!status && !has_suffix(drawing.path, ".svg") && !has_suffix(drawing.path, ".json"))
		status = usage_error("give -o and a file whose name ends in .svg or .json");
	else if (!status)
		status = run(&drawing);
	free(drawing.selection.pids.ids);
	return status;
}
