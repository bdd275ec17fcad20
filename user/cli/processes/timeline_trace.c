// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes a timeline in the Trace Event format, which Perfetto opens. */
#include "print/json.h"
#include "processes/process_print.h"
#include "processes/timeline.h"

/* No task has so high an id. */
#define PID_LIMIT (1U << 22)

/* Holds one event at a time. */
static char event[MAX_LINE_SIZE];

/* A viewer knows a process by its pid alone, so one that reuses a pid gets another number. */
static __u64 viewer_pid(const struct tree_node *process)
{
	return process->reuses ? PID_LIMIT + process->index : process->pid;
}

/* A process's life has a track of its own, since its first thread's slices need not nest in it. */
static __u64 life_tid(const struct tree_node *process)
{
	return 2 * (__u64)PID_LIMIT + process->index;
}

static char *put_microseconds(char *out, const char *key, __u64 ns)
{
	out = put_char(put_decimal(json_key(out, key), ns / 1000), '.');
	return put_char(perfmirror__put_padded(out, ns % 1000, 3, '0'), ',');
}

static char *begin_event(char *out, const char *phase, const char *name,
			 const struct tree_node *process, __u64 tid)
{
	out = json_plain_string(json_begin_object(out, NULL), "ph", phase);
	out = json_escaped_string(out, "name", name, &(bool){ true });
	return json_number(json_number(out, "pid", viewer_pid(process)), "tid", tid);
}

/* Its comma comes first, so that the list can end after any event. */
static void write_event(FILE *out, char *args_end)
{
	const char *end = json_end_object(json_end_object(args_end));

	fprintf(out, ",\n%.*s", (int)(end - 1 - event), event);
}

static void write_name(FILE *out, const char *kind, const struct tree_node *process,
		       const char *name)
{
	char *end = json_begin_object(begin_event(event, "M", kind, process, life_tid(process)),
				      "args");

	write_event(out, json_escaped_string(end, "name", name, &(bool){ true }));
}

static void write_process(FILE *out, const struct tree_node *process)
{
	const char *comm = process->comm[0] ? process->comm : "?";
	char *end;

	write_name(out, "process_name", process, comm);
	write_name(out, "thread_name", process, "lifetime");

	end = begin_event(event, "X", comm, process, life_tid(process));
	end = json_plain_string(end, "cat",
				process->on_longest_chain ? "longest_chain" : "process");
	end = put_microseconds(end, "ts", process->start);
	end = put_microseconds(end, "dur", process_duration(process));
	end = json_s32(json_begin_object(end, "args"), "pid", process->pid);
	if (process->parent)
		end = json_s32(end, "ppid", process->parent->pid);
	write_event(out, process_json(end, process));
}

static void write_slice(FILE *out, const struct cpu_slice *slice)
{
	const struct tree_node *process = slice->process;
	char *end;

	end = begin_event(event, "X", "on CPU", process,
			  slice->tid == process->pid ? viewer_pid(process) : slice->tid);
	end = put_microseconds(json_plain_string(end, "cat", "cpu"), "ts", slice->start);
	end = put_microseconds(end, "dur", slice->end - slice->start);
	end = json_s32(json_begin_object(end, "args"), "tid", slice->tid);
	write_event(out,
		    slice->cpu == PERFMIRROR_NO_CPU ? end : json_number(end, "cpu", slice->cpu));
}

bool timeline_write_trace(FILE *out, const struct process_tree *tree, FILE *slices)
{
	struct cpu_slice slice;

	if (fseek(slices, 0, SEEK_SET))
		return false;
	fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"version\",\"pid\":0,\"tid\":0,"
	      "\"args\":{\"perfmirror\":\"" PERFMIRROR_VERSION "\"}}",
	      out);
	for (size_t i = 0; i < tree->count; i++) {
		if (tree->all[i]->shown)
			write_process(out, tree->all[i]);
	}
	while (fread(&slice, sizeof(slice), 1, slices)) {
		if (slice.process->shown)
			write_slice(out, &slice);
	}
	fprintf(out, "\n],\"otherData\":{\"runs\":%u,\"lost\":%llu}}\n", tree->nr_runs,
		tree->shortfalls.lost);
	return !ferror(slices);
}
