// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror tree: prints the processes of a recording as a tree. */
#include "output/json_output.h"
#include "processes/process_print.h"
#include "processes/selection.h"
#include "processes/tree_input.h"

/* Deeper processes show their depth as a number, or a long chain would fill each line. */
#define MAX_INDENT 24

static const char help[] =
	"Usage: perfmirror tree [OPTION]...\n"
	"Print the processes of a perf.data file, ours or perf's, as a tree, with the\n"
	"seconds at which each started and for which it lived. After 'record --exec-args'\n"
	"it also shows command lines, CPU time, peak memory and which processes failed.\n"
	"It needs neither root nor the module.\n"
	"\n" SELECTION_HELP
	"      --json              one JSON object for each process, each on a line\n"
	"  -h, --help              show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror record --exec-args -- make -j4; perfmirror tree --min-time 0.5\n"
	"  perfmirror tree --json | jq -r 'select(.failed) | .argv | @sh'\n";

enum {
	OPT_JSON = OPT_SELECTION_END
};

static const struct option long_options[] = {
	SELECTION_OPTIONS,
	{ "json", no_argument, NULL, OPT_JSON },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static void print_seconds(const char *mark, __u64 ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%s%llu.%06llu", mark, ns / NSEC_PER_SEC,
		 ns % NSEC_PER_SEC / 1000);
	printf("%10s ", text);
}

static void print_end(const struct tree_node *process)
{
	char memory[32], status[STATUS_SIZE];

	if (!process->has_exit) {
		printf("%8s %-7s ", "-", "-");
		return;
	}
	snprintf(memory, sizeof(memory), "%s%.1fM", memory_is_bound(process) ? "<" : "",
		 (double)process_memory(process) / (1 << 20));
	printf("%8s %-7s ", memory, process_status(process, status));
}

static void print_process(const struct process_tree *tree, const struct tree_node *process,
			  size_t depth)
{
	print_seconds(process->start_seen ? "" : "<", process->start - tree->start);
	print_seconds(process->start_seen && process->end_seen ? "" : "~",
		      process_duration(process));
	if (process->has_cpu_time)
		print_seconds("", process->cpu_time);
	else
		printf("%10s ", "-");
	print_end(process);

	printf("%7u  %*s", process->pid, 2 * (int)min_size(depth, MAX_INDENT), "");
	if (depth > MAX_INDENT)
		printf("[%zu] ", depth);
	printf("%s%s%s%s\n", process_failed(process) ? "FAILED: " : "", process_command(process),
	       process->end_seen ? "" : " (end not seen)",
	       process->spans_loss ? " (records lost)" : "");
}

static void print_text(const struct process_tree *tree)
{
	size_t root_depth = 0;
	__u32 run = ~0U;

	printf("%10s %10s %10s %8s %-7s %7s  %s\n", "START", "DURATION", "CPU", "MEMORY", "STATUS",
	       "PID", "COMMAND");
	for (size_t i = 0; i < tree->count && !ferror(stdout); i++) {
		const struct tree_node *process = tree->all[i];

		if (!process->shown)
			continue;
		if (process->run != run && tree->nr_runs > 1)
			printf("run %u\n", process->run + 1);
		run = process->run;
		if (!shown_parent(process))
			root_depth = process->depth;
		print_process(tree, process, process->depth - root_depth);
	}
}

static void print_json(const struct tree_node *process)
{
	char *out = json_number(json_output_begin(), "id", process->index);

	if (process->parent)
		out = json_number(out, "parent", process->parent->index);
	out = json_number(out, "depth", process->depth);
	out = json_number(out, "run", process->run + 1);
	out = json_s32(out, "pid", process->pid);
	if (process->comm[0])
		out = json_string(out, "comm", process->comm);
	out = json_u64(out, "start", process->start);
	out = json_u64(out, "duration", process_duration(process));
	out = process_json(out, process);
	json_output_end(json_bool(out, "longest_chain", process->on_longest_chain));
}

static int print_tree(const struct process_tree *tree, bool json)
{
	if (!json)
		print_text(tree);
	for (size_t i = 0; json && i < tree->count && !ferror(stdout); i++) {
		if (tree->all[i]->shown)
			print_json(tree->all[i]);
	}
	if (finish_output())
		return EXIT_FAILURE;
	if (!tree->count)
		say("the file has no record of a process");
	process_tree_warn(tree);
	return EXIT_SUCCESS;
}

static int run(const struct selection *selection, bool json)
{
	struct process_tree tree = { 0 };
	bool damaged = false;
	int status = process_tree_read(&tree, selection->path, &damaged);

	status = status ?: selection_apply(selection, &tree) ?: print_tree(&tree, json);
	perfmirror__tree_free(&tree);
	return damaged ? EXIT_FAILURE : status;
}

int cmd_tree(int argc, char **argv)
{
	struct selection selection = { 0 };
	bool json = false, wants_help = false;
	int option, status = 0;

	while (!status && !wants_help &&
	       (option = next_option(argc, argv, "+:h" SELECTION_LETTERS, long_options)) != -1) {
		if (option == 'h')
			wants_help = true;
		else if (option == OPT_JSON)
			json = true;
		else
			status = selection_take(&selection, option, optarg);
	}
	if (wants_help)
		status = print_help(help);
	else if (!status && optind < argc)
		status = unexpected_operand(argv, "to read that file, use -i");
	else if (!status)
		status = run(&selection, json);
	free(selection.pids.ids);
	return status;
}
