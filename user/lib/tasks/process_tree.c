// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps a node for each process that the tasks have had, with its times on a CPU. */
#include "base/search.h"
#include "tasks/process_tree.h"

struct thread {
	struct task task;
	__u32 cpu;
	/* 0 while it is not known to be on a CPU. */
	__u64 running_since;
};

static void end_process(struct process_tree *tree, struct tree_node *process, bool seen)
{
	if (process->ended)
		return;
	process->ended = true;
	process->end = max_u64(tree->now, process->start);
	process->end_seen = seen && !process->unwatched;
	process->spans_loss = tree->last_loss && tree->last_loss >= process->start;
}

/* If the last process with @pid has had no EXIT, that was lost. */
static struct tree_node *add_process(struct process_tree *tree, __u32 pid)
{
	struct tree_node *process, **latest;

	if (!array_reserve(tree->all, tree->count, &tree->room))
		return NULL;
	process = malloc(sizeof(*process));
	if (!process)
		return NULL;
	*process = (struct tree_node){ .pid = pid, .run = tree->nr_runs - 1, .start = tree->now };
	tree->all[tree->count++] = process;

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
	struct tree_node *process = id_find(&tree->by_pid, pid);

	return process && process->run == tree->nr_runs - 1 ? process : NULL;
}

static struct tree_node *get_process(struct process_tree *tree, __u32 pid)
{
	struct tree_node *process = find_process(tree, pid);

	return process && !process->ended ? process : add_process(tree, pid);
}

static int end_slice(struct process_tree *tree, struct tree_node *process, struct thread *thread)
{
	const struct cpu_slice slice = { process, thread->task.tid, thread->cpu,
					 thread->running_since, tree->now };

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

/* An ended process goes on if a record shows that its EXIT was not the last. */
static bool goes_on(const struct tree_node *process, const struct perfmirror_record *record)
{
	if (record->type == PERF_RECORD_FORK)
		return false;
	/* That of a thread which had no record yet. */
	if (record->type == PERF_RECORD_EXIT)
		return true;
	/* At a setuid exec, perf writes an EXIT too early. */
	return !process->has_exit && !describes_existing(record);
}

/* The node that a record is about. Returns NULL if out of memory. */
static struct tree_node *get_subject(struct process_tree *tree,
				     const struct perfmirror_record *record,
				     struct task_event event)
{
	struct tree_node *process = find_exited(tree, event.pid);

	if (process && goes_on(process, record))
		process->ended = false;
	process = is_of_leader(event, TASK_BORN) ? add_process(tree, event.pid) :
						   get_process(tree, event.pid);
	if (process)
		process->described = true;
	return process;
}

static int note_parent(struct process_tree *tree, struct tree_node *process, __u32 ppid,
		       bool is_new)
{
	process->start_seen |= is_new;
	/* A later snapshot would name the process that has adopted an orphan. */
	if (process->parent || (pid_t)ppid <= 0 || ppid == process->pid)
		return 0;

	process->parent = get_process(tree, ppid);
	if (!process->parent)
		return fail_no_memory();
	if (is_new) {
		process->parent->described = true;
		memcpy(process->comm, process->parent->comm, COMM_SIZE);
	}
	return 0;
}

static void note_exec(const struct process_tree *tree, struct tree_node *process,
		      struct thread *thread, __u32 cpu)
{
	/* That is how the recording of a command begins. */
	if (!process->start_seen && !process->has_mappings && !tree->last_loss) {
		process->start = tree->now;
		process->start_seen = true;
	}
	free(process->exec);
	process->exec = NULL;
	if (!thread->running_since) {
		thread->running_since = tree->now;
		thread->cpu = cpu;
	}
}

/* Old kernels write an EXIT for each PMU, and healing can repeat one. */
static bool is_repeated_exit(const struct process_tree *tree,
			     const struct perfmirror_record *record)
{
	const struct tree_node *process = find_process(tree, record->task->pid);

	if (!process || !process->ended)
		return false;
	return record->synthetic ||
	       (find_exited(tree, process->pid) && process->last_exited == record->task->tid);
}

static int note_exit(struct process_tree *tree, struct tree_node *process,
		     const struct perfmirror_record *record, const struct task_change *change)
{
	const struct task_group *group = perfmirror__tasks_find_group(&tree->tasks, process->pid);

	process->last_exited = change->event.tid;
	if (record->companion && record->companion->exit_status) {
		process->exit = *record->companion->exit_status;
		process->has_exit = true;
	}
	if (change->ends_group || !group || !group->first)
		end_process(tree, process, !record->synthetic);
	if (!change->task || record->synthetic)
		return 0;
	return end_slice(tree, process, (struct thread *)change->task);
}

static int note_task(struct process_tree *tree, const struct perfmirror_record *record,
		     const struct task_change *change)
{
	const struct task_event event = change->event;
	struct tree_node *process = get_subject(tree, record, event);

	if (!process)
		return fail_no_memory();
	if (event.kind == TASK_EXITS)
		return note_exit(tree, process, record, change);
	if (record->type == PERF_RECORD_FORK && event.pid == event.tid)
		return note_parent(tree, process, record->task->ppid, event.kind == TASK_BORN);
	if (event.kind == TASK_EXECS)
		note_exec(tree, process, (struct thread *)change->task, record->cpu);
	if (record->type == PERF_RECORD_COMM && (event.tid == event.pid || !process->comm[0]))
		memcpy(process->comm, change->task->comm, COMM_SIZE);
	process->has_mappings |= event.kind == TASK_MAPS;
	return 0;
}

/* A thread goes on switching for a moment after its EXIT, which must not bring it back. */
static int note_switch(struct process_tree *tree, const struct perfmirror_record *record)
{
	struct tree_node *process = find_process(tree, record->pid);
	struct thread *thread = (struct thread *)perfmirror__tasks_find(&tree->tasks, record->tid);

	tree->run_has_switches = true;
	if (!process || !process->described || !thread || thread->task.group->pid != record->pid)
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

static int apply(void *context, const struct perfmirror_record *record, struct task_change *change)
{
	struct process_tree *tree = context;

	note_time(tree, record);
	/* Missing samples take nothing from the tree. */
	if (record->type != PERF_RECORD_THROTTLE && record->type != PERF_RECORD_LOST_SAMPLES)
		perfmirror__shortfalls_add(&tree->shortfalls, record);

	switch (record->type) {
	case PERF_RECORD_EXIT:
		return is_repeated_exit(tree, record) ? 0 : note_task(tree, record, change);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return note_switch(tree, record);
	case PERF_RECORD_LOST:
		tree->last_loss = tree->now ?: 1;
		return 0;
	case PERFMIRROR_RECORD_SYNTH:
		return note_synth(tree, record);
	default:
		/* Old perf gives the kernel's mappings to pid 0. */
		if (!change->task || (change->event.kind == TASK_MAPS && !change->event.pid))
			return 0;
		return note_task(tree, record, change);
	}
}

int perfmirror__tree_feed(struct process_tree *tree, const struct perfmirror_record *record)
{
	return perfmirror__tasks_feed(&tree->tasks, record);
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
	tree->end = max_u64(tree->end, tree->now);
}

void perfmirror__tree_begin_run(struct process_tree *tree)
{
	end_run(tree);
	perfmirror__tasks_clear(&tree->tasks);
	tree->tasks.hooks = (struct task_hooks){ .task_size = sizeof(struct thread),
						 .apply = apply };
	tree->tasks.context = tree;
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
	perfmirror__tasks_clear(&tree->tasks);
	tdestroy(tree->by_pid, keep_entry);
	for (size_t i = 0; i < tree->count; i++)
		process_free(tree->all[i]);
	free(tree->all);
}
