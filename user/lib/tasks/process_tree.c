// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows FORK, COMM, EXIT and switch records, to know each process's life. */
#include <search.h>

#include "tasks/process_tree.h"
#include "tasks/task_records.h"

struct thread {
	/* First, as it is the key in a search tree. */
	__u32 tid;
	__u32 cpu;
	/* 0 while it is not known to be on a CPU. */
	__u64 running_since;
};

static void *find_id(void *const *root, __u32 id)
{
	void **found = tfind(&id, root, compare_u32);

	return found ? *found : NULL;
}

static void end_process(struct process_tree *tree, struct tree_node *process, bool seen)
{
	if (process->ended)
		return;
	process->ended = true;
	process->end = tree->now > process->start ? tree->now : process->start;
	process->end_seen = seen && !process->unwatched;
	process->spans_loss = tree->last_loss && tree->last_loss >= process->start;
	tdestroy(process->threads, free);
	process->threads = NULL;
}

/* If the last process with @pid has had no EXIT, that was lost. */
static struct tree_node *add_process(struct process_tree *tree, __u32 pid)
{
	struct tree_node **all = grow_array(tree->all, tree->count, &tree->room, sizeof(void *));
	struct tree_node *process = all ? calloc(1, sizeof(*process)) : NULL, **latest;

	tree->all = all ?: tree->all;
	if (!process)
		return NULL;
	*process = (struct tree_node){ .pid = pid, .run = tree->nr_runs - 1, .start = tree->now };
	all[tree->count++] = process;

	latest = tsearch(process, &tree->by_pid, compare_u32);
	if (!latest)
		return NULL;
	if (*latest != process) {
		end_process(tree, *latest, false);
		process->reuses = (*latest)->reuses + 1;
		*latest = process;
	}
	return process;
}

/* The present run's latest process with @pid, which may have ended; or NULL. */
static struct tree_node *find_process(const struct process_tree *tree, __u32 pid)
{
	struct tree_node *process = find_id(&tree->by_pid, pid);

	return process && process->run == tree->nr_runs - 1 ? process : NULL;
}

static struct tree_node *get_process(struct process_tree *tree, __u32 pid)
{
	struct tree_node *process = find_process(tree, pid);

	return process && !process->ended ? process : add_process(tree, pid);
}

/* Returns NULL if @process is, or if memory runs out. */
static struct thread *get_thread(struct tree_node *process, __u32 tid)
{
	struct thread *thread = process ? find_id(&process->threads, tid) : NULL;

	if (thread || !process)
		return thread;
	thread = calloc(1, sizeof(*thread));
	if (!thread)
		return NULL;
	thread->tid = tid;
	process->described = true;
	if (tsearch(thread, &process->threads, compare_u32))
		return thread;
	free(thread);
	return NULL;
}

static int end_slice(struct process_tree *tree, struct tree_node *process, struct thread *thread)
{
	const struct cpu_slice slice = { process, thread->tid, thread->cpu, thread->running_since,
					 tree->now };

	thread->running_since = 0;
	/* The records between the two may have been lost. */
	if (!slice.start || slice.start <= tree->last_loss || !tree->run_has_switches)
		return 0;
	process->cpu_time += slice.end - slice.start;
	return tree->take_slice ? tree->take_slice(tree->context, &slice) : 0;
}

/*
 * Finds a process that has had its EXIT, if no other can have got its pid since: that would
 * have had a FORK, and nothing was lost.
 */
static struct tree_node *find_exited(const struct process_tree *tree, __u32 pid)
{
	struct tree_node *process = find_process(tree, pid);

	return process && process->ended && process->end_seen && process->end > tree->last_loss ?
		       process :
		       NULL;
}

/* For a record that shows @pid to be alive. At a setuid exec, perf writes an EXIT too early. */
static struct tree_node *get_living_process(struct process_tree *tree,
					    const struct perfmirror_record *record, __u32 pid)
{
	struct tree_node *process = find_exited(tree, pid);

	if (process && !process->has_exit && !describes_existing(record))
		process->ended = false;
	return get_process(tree, pid);
}

/* perf writes a FORK for each of its events that follows tasks. */
static bool is_repeated_fork(const struct process_tree *tree,
			     const struct perfmirror_task_record *task)
{
	const struct tree_node *child = find_process(tree, task->pid);

	return child && !child->ended && child->start_seen && child->start > tree->last_loss &&
	       child->parent && child->parent->pid == task->ppid && !child->has_mappings;
}

static int note_fork(struct process_tree *tree, const struct perfmirror_record *record)
{
	const struct perfmirror_task_record *task = record->task;
	const bool is_new = task->pid == task->tid && !describes_existing(record);
	struct tree_node *process, *parent;

	if (is_new && is_repeated_fork(tree, task))
		return 0;
	process = is_new ? add_process(tree, task->pid) : get_process(tree, task->pid);
	if (!get_thread(process, task->tid))
		return fail_no_memory();
	process->start_seen |= is_new;
	/* A later snapshot would name the process that has adopted an orphan. */
	if (task->pid != task->tid || process->parent || (pid_t)task->ppid <= 0 ||
	    task->ppid == task->pid)
		return 0;

	parent = get_process(tree, task->ppid);
	if (!parent || (is_new && !get_thread(parent, task->ptid)))
		return fail_no_memory();
	process->parent = parent;
	if (is_new)
		memcpy(process->comm, parent->comm, sizeof(process->comm));
	return 0;
}

static struct tree_node *get_execed_process(struct process_tree *tree,
					    const struct perfmirror_record *record)
{
	struct tree_node *process = get_living_process(tree, record, record->comm->pid);

	if (!process)
		return NULL;

	/* That is how the recording of a command begins. */
	if (!process->start_seen && !process->has_mappings && !tree->last_loss) {
		process->start = tree->now;
		process->start_seen = true;
	}
	return process;
}

/* An exec leaves one thread, which has the process's id whichever it had before. */
static int note_exec(struct process_tree *tree, const struct perfmirror_record *record)
{
	struct tree_node *process = get_execed_process(tree, record);
	struct thread *thread = get_thread(process, record->comm->pid), kept;

	if (!thread)
		return fail_no_memory();
	free(process->exec);
	process->exec = NULL;
	kept = *thread;
	tdestroy(process->threads, free);
	process->threads = NULL;
	thread = get_thread(process, kept.tid);
	if (!thread)
		return fail_no_memory();
	*thread = kept.running_since ? kept : (struct thread){ kept.tid, record->cpu, tree->now };
	return 0;
}

static int note_comm(struct process_tree *tree, const struct perfmirror_record *record)
{
	const struct perfmirror_comm_record *comm = record->comm;
	const int err = comm->exec && !describes_existing(record) ? note_exec(tree, record) : 0;
	struct tree_node *process = err ? NULL : get_living_process(tree, record, comm->pid);

	if (!get_thread(process, comm->tid))
		return fail_no_memory();
	if (comm->tid == comm->pid || !process->comm[0])
		snprintf(process->comm, sizeof(process->comm), "%s", comm->comm);
	return 0;
}

static int note_mapping(struct process_tree *tree, const struct perfmirror_record *record)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	struct tree_node *process;

	/* Those of the kernel. */
	if ((pid_t)map->pid <= 0)
		return 0;
	process = get_living_process(tree, record, map->pid);
	if (!get_thread(process, map->tid))
		return fail_no_memory();
	process->has_mappings = true;
	return 0;
}

static int note_exit(struct process_tree *tree, const struct perfmirror_record *record)
{
	const struct perfmirror_task_record *task = record->task;
	struct tree_node *process = find_process(tree, task->pid);
	struct thread *thread;
	int err;

	/* Healing can repeat an EXIT. */
	if (process && process->ended && record->synthetic)
		return 0;
	if (process && find_exited(tree, task->pid)) {
		/* So do old kernels, for each PMU. Else it is a thread that had no record yet. */
		if (process->last_exited == task->tid)
			return 0;
		process->ended = false;
	}
	process = get_process(tree, task->pid);
	thread = get_thread(process, task->tid);
	if (!thread)
		return fail_no_memory();
	process->last_exited = task->tid;
	if (record->companion && record->companion->exit_status) {
		process->exit = *record->companion->exit_status;
		process->has_exit = true;
	}
	err = record->synthetic ? 0 : end_slice(tree, process, thread);
	tdelete(thread, &process->threads, compare_u32);
	free(thread);
	if (!process->threads)
		end_process(tree, process, !record->synthetic);
	return err;
}

/* A thread goes on switching for a moment after its EXIT, which must not bring it back. */
static int note_switch(struct process_tree *tree, const struct perfmirror_record *record)
{
	struct tree_node *process = find_process(tree, record->pid);
	struct thread *thread = process ? find_id(&process->threads, record->tid) : NULL;

	tree->run_has_switches = true;
	if (!thread)
		return 0;
	if (record->context_switch->out)
		return end_slice(tree, process, thread);
	thread->running_since = tree->now;
	thread->cpu = record->cpu;
	return 0;
}

static int keep_exec(struct tree_node *process, const struct perfmirror_exec_record *exec)
{
	const size_t path_size = strlen(exec->path) + 1, cwd_size = strlen(exec->cwd) + 1;
	struct perfmirror_exec_record *copy =
		malloc(sizeof(*copy) + path_size + cwd_size + exec->argv_size);
	char *strings;

	if (!copy)
		return fail_no_memory();
	strings = (char *)(copy + 1);
	*copy = *exec;
	copy->path = memcpy(strings, exec->path, path_size);
	copy->cwd = memcpy(strings + path_size, exec->cwd, cwd_size);
	copy->argv = memcpy(strings + path_size + cwd_size, exec->argv, exec->argv_size);
	free(process->exec);
	process->exec = copy;
	return 0;
}

static int note_synth(struct process_tree *tree, const struct perfmirror_record *record)
{
	struct tree_node *process = find_process(tree, record->pid);

	if (!process)
		return 0;
	/* A snapshot shows what the process has made of its arguments since. */
	if (record->subtype == PERFMIRROR_SYNTH_EXEC &&
	    (!record->synthetic || !process->exec || tree->last_loss))
		return keep_exec(process, record->exec);
	if (record->subtype == PERFMIRROR_SYNTH_PROCESS_END)
		end_process(tree, process, true);
	/* The EXIT that follows is not the end of its life. */
	if (record->subtype == PERFMIRROR_SYNTH_UNWATCHED &&
	    record->unwatched->reason == PERFMIRROR_UNWATCHED_EXEC)
		process->unwatched = true;
	return 0;
}

/* Without a sample_id, only FORK and EXIT have a time. */
static void note_time(struct process_tree *tree, const struct perfmirror_record *record)
{
	const bool is_task = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
	const __u64 time = is_task && !(record->fields & PERF_SAMPLE_TIME) ? record->task->time :
									     record->time;

	if (time == ~0ULL || time <= tree->now)
		return;
	tree->now = time;
	tree->run_start = tree->run_start ?: time;
}

int perfmirror__tree_feed(struct process_tree *tree, const struct perfmirror_record *record)
{
	note_time(tree, record);
	/* Missing samples take nothing from the tree. */
	if (record->type != PERF_RECORD_THROTTLE && record->type != PERF_RECORD_LOST_SAMPLES)
		perfmirror__shortfalls_add(&tree->shortfalls, record);

	switch (record->type) {
	case PERF_RECORD_FORK:
		return note_fork(tree, record);
	case PERF_RECORD_COMM:
		return note_comm(tree, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return note_mapping(tree, record);
	case PERF_RECORD_EXIT:
		return note_exit(tree, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return note_switch(tree, record);
	case PERF_RECORD_LOST:
		tree->last_loss = tree->now ?: 1;
		return 0;
	case PERFMIRROR_RECORD_SYNTH:
		return note_synth(tree, record);
	default:
		return 0;
	}
}

/* The switches lack what came before the recording, and the exit status up to a tick. */
static void settle_cpu_time(const struct process_tree *tree, struct tree_node *process)
{
	const bool from_exit = process->has_exit &&
			       !(process->exit.flags & PERFMIRROR_EXIT_NO_CPU_TIME);

	process->has_cpu_time = tree->run_has_switches || from_exit;
	if (from_exit && process->exit.cpu_time > process->cpu_time)
		process->cpu_time = process->exit.cpu_time;
}

static void end_run(struct process_tree *tree)
{
	for (; tree->run_first < tree->count; tree->run_first++) {
		struct tree_node *process = tree->all[tree->run_first];

		end_process(tree, process, false);
		settle_cpu_time(tree, process);
		/* The perf tool gives no time to what it has read in /proc. */
		process->start = process->start ?: tree->run_start;
		process->end = process->end ?: tree->run_start;
	}
	/* Files can be joined in any order. */
	if (tree->run_start && (!tree->start || tree->run_start < tree->start))
		tree->start = tree->run_start;
	if (tree->now > tree->end)
		tree->end = tree->now;
}

void perfmirror__tree_begin_run(struct process_tree *tree)
{
	end_run(tree);
	tree->nr_runs++;
	tree->run_start = 0;
	tree->now = 0;
	tree->last_loss = 0;
	tree->run_has_switches = false;
}

int perfmirror__tree_finish(struct process_tree *tree)
{
	end_run(tree);
	return perfmirror__tree_order(tree);
}

void perfmirror__tree_free(struct process_tree *tree)
{
	tdestroy(tree->by_pid, keep_entry);
	for (size_t i = 0; i < tree->count; i++)
		process_free(tree->all[i]);
	free(tree->all);
}
