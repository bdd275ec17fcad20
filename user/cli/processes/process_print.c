// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a process's command line and its status. */
#include "print/json.h"
#include "processes/process_print.h"

/* Quotes show where an argument ends. They do not make it safe to paste into a shell. */
static char *put_argument(char *out, const char *argument)
{
	if (*argument && !strpbrk(argument, " \""))
		return perfmirror__put_escaped(out, argument);
	return put_char(perfmirror__put_escaped_in_quotes(put_char(out, '"'), argument), '"');
}

static char *put_arguments(char *out, const struct perfmirror_exec_record *exec, bool with_folder)
{
	const char *next = exec->argv_size ? exec->argv : exec->path;
	const char *end = next + exec->argv_size;

	out = put_argument(out, with_folder ? next : basename(next));
	for (next += strlen(next) + 1; next < end; next += strlen(next) + 1)
		out = put_argument(put_char(out, ' '), next);
	return out;
}

const char *process_command(const struct tree_node *process, bool with_folder)
{
	static char text[MAX_LINE_SIZE];
	const struct perfmirror_exec_record *exec = process->exec;
	char *out;

	if (exec && (exec->argv_size || exec->path[0]))
		out = put_arguments(text, exec, with_folder);
	else
		out = perfmirror__put_escaped(text, process->comm[0] ? process->comm : "?");
	if (exec && exec->flags & PERFMIRROR_EXEC_HIDDEN)
		out = put_text(out, " (arguments hidden)");
	else if (exec && exec->flags & PERFMIRROR_EXEC_ARGV_CUT)
		out = put_text(out, " (arguments cut)");
	*out = '\0';
	return text;
}

const char *process_status(const struct tree_node *process)
{
	static char text[STATUS_SIZE];

	put_char(perfmirror__put_wait_status(text, process->exit.status), '\0');
	return text;
}

char *process_json(char *out, const struct tree_node *process)
{
	if (process->exec)
		out = perfmirror__json_exec(out, process->exec);
	if (process->has_cpu_time)
		out = json_u64(out, "cpu_time", process->cpu_time);
	if (process->has_exit) {
		out = perfmirror__json_wait_status(out, process->exit.status);
		out = json_bool(out, "failed", process_failed(process));
		out = json_u64(out, "max_rss", process_memory(process));
		if (memory_is_bound(process))
			out = json_bool(out, "max_rss_is_bound", true);
	}
	out = json_bool(out, "start_seen", process->start_seen);
	out = json_bool(out, "end_seen", process->end_seen);
	return json_bool(out, "records_lost", process->spans_loss);
}
