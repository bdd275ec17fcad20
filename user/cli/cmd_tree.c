// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror tree: prints the processes of a recording as a tree. */
#include "output/json_output.h"
#include "processes/process_print.h"
#include "processes/selection.h"

/* Deeper processes show their depth as a number, or a long chain would fill each line. */
#define MAX_INDENT 24

static bool json;

static const struct cli_option options[] = {
	{ .group = selection_option_table },
	{ "json", .help = "one JSON object for each process, each on a line", .set = &json },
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
	char memory[32];

	if (!process->has_exit) {
		printf("%8s %-7s ", "-", "-");
		return;
	}
	snprintf(memory, sizeof(memory), "%s%.1fM", memory_is_bound(process) ? "<" : "",
		 (double)process_memory(process) / (1 << 20));
	printf("%8s %-7s ", memory, process_status(process));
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
	printf("%s%s%s%s\n", process_failed(process) ? "FAILED: " : "",
	       process_command(process, true), process->end_seen ? "" : " (end not seen)",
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
		if (!process->parent || !process->parent->shown)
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

static int print_tree(const struct process_tree *tree)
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
	return EXIT_SUCCESS;
}

static int run(void)
{
	return selection_show(&(struct process_tree){ 0 }, print_tree);
}

const struct command cmd_tree = {
	.name = "tree",
	.summary = "print the processes of such a file as a tree, with their times",
	.usage =
		"Usage: perfmirror tree [OPTION]...\n"
		"Print the processes of a perf.data file, ours or perf's, as a tree, with the\n"
		"seconds at which each started and for which it lived. After 'record --exec-args'\n"
		"it also shows command lines, CPU time, peak memory and which processes failed.\n"
		"It needs neither root nor the module.\n",
	.examples = "  perfmirror record --exec-args -- make -j4; perfmirror tree --min-time 0.5\n"
		    "  perfmirror tree --json | jq -r 'select(.failed) | .argv | @sh'\n",
	.options = options,
	.operand_advice = "to read that file, use -i",
	.run = run,
};
