// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Applies each record to the processes. docs/abi.md has the rules, under "Exact maps". */
#include "replay/replay.h"
#include "tasks/unflagged_exec.h"

static struct vm *vm_new(struct vm contents)
{
	struct vm *vm = malloc(sizeof(*vm));

	if (!vm)
		return NULL;
	*vm = contents;
	vm->refs = 1;
	ranges_copy(vm->ranges);
	return vm;
}

static struct vm *vm_get(struct vm *vm)
{
	vm->refs++;
	return vm;
}

/* Drops the reference in @slot, and puts @vm there. */
static void vm_set(struct vm **slot, struct vm *vm)
{
	if (*slot && !--(*slot)->refs) {
		perfmirror__ranges_put((*slot)->ranges);
		free(*slot);
	}
	*slot = vm;
}

static struct thread *thread_of(struct task *task)
{
	return (struct thread *)task;
}

static struct process *process_of(const struct task *task)
{
	return (struct process *)task->group;
}

struct process *perfmirror__replay_find(const struct perfmirror_replay *replay, __u32 pid)
{
	return (struct process *)perfmirror__tasks_find_group(&replay->tasks, pid);
}

/* Finds or adds the process and its thread. Returns NULL if out of memory. */
static struct process *get_process(struct perfmirror_replay *replay, __u32 pid, __u32 tid)
{
	const struct task *task = perfmirror__tasks_get(&replay->tasks, pid, tid);

	return task ? process_of(task) : NULL;
}

static int begin_process(void *context, struct task_group *group)
{
	struct perfmirror_replay *replay = context;
	struct process *process = (struct process *)group;

	process->serial = replay->nr_serials++;
	process->seen_at = replay->gaps.position;
	process->vm = vm_new((struct vm){ .doubts = PERFMIRROR_DOUBT_START_UNSEEN });
	return process->vm ? 0 : fail_no_memory();
}

static int end_process(void *context, struct task_group *group)
{
	const struct perfmirror_replay *replay = context;
	struct process *process = (struct process *)group;
	int err = 0;

	if (replay->opts.process_ended)
		err = replay->opts.process_ended(replay->opts.context, group->pid);
	perfmirror__ranges_put(process->inherited);
	vm_set(&process->vm, NULL);
	vm_set(&process->new_program, NULL);
	return err;
}

static void drop_fork_copy(struct task *task)
{
	vm_set(&thread_of(task)->fork_copy, NULL);
}

static bool keep_only_leader(struct perfmirror_replay *replay, const struct process *process)
{
	struct task *leader = perfmirror__tasks_keep_leader(&replay->tasks, process->group.pid);

	if (leader)
		drop_fork_copy(leader);
	return leader;
}

static bool give_empty_vm(const struct perfmirror_replay *replay, struct process *process,
			  __u32 doubts)
{
	const struct vm empty = { .empty_at = replay->gaps.position, .doubts = doubts };

	vm_set(&process->vm, vm_new(empty));
	vm_set(&process->new_program, NULL);
	process->uses_others_vm = false;
	process->seen_at = replay->gaps.position;
	return process->vm;
}

static void note_container(struct process *process, const struct perfmirror_record *record)
{
	const struct perfmirror_container *item = record->companion ? record->companion->container :
								      NULL;

	if (!item)
		return;
	process->cgroup = item->cgroup ?: process->cgroup;
	process->mnt_ns = item->mnt_ns ?: process->mnt_ns;
}

/* That of a command comes before its COMM. */
static int apply_namespaces(struct perfmirror_replay *replay,
			    const struct perfmirror_namespaces_record *namespaces)
{
	struct process *process = get_process(replay, namespaces->pid, namespaces->tid);

	if (!process)
		return fail_no_memory();
	if (namespaces->nr_links > MNT_NS_INDEX)
		process->mnt_ns = namespaces->links[MNT_NS_INDEX].ino;
	return 0;
}

static void apply_sample(const struct perfmirror_replay *replay,
			 const struct perfmirror_record *record)
{
	struct process *process = record->fields & PERF_SAMPLE_CGROUP ?
					  perfmirror__replay_find(replay, record->pid) :
					  NULL;

	if (process)
		process->cgroup = record->sample->cgroup;
}

static void end_process_snapshot(struct perfmirror_replay *replay, bool complete)
{
	if (replay->snapshot_vm && complete)
		replay->snapshot_vm->doubts &= ~PERFMIRROR_DOUBT_SNAPSHOT;
	vm_set(&replay->snapshot_vm, NULL);
}

static bool was_unwatched_since(const struct perfmirror_replay *replay,
				const struct process *process, __u64 position)
{
	return position < process->unwatched_at || position < replay->all_unwatched_at;
}

static int apply_exec(struct perfmirror_replay *replay, struct process *process)
{
	__u32 doubts = 0;

	process->has_execed = true;
	ranges_clear(&process->inherited);
	/* The rest of the snapshot is of the new program, and not of the vm that others keep. */
	if (process->vm == replay->snapshot_vm && !process->uses_others_vm)
		end_process_snapshot(replay, false);
	/* This COMM may have been under way when the watch ended, and be the last record. */
	if (was_unwatched_since(replay, process, process->seen_at))
		doubts = PERFMIRROR_DOUBT_UNWATCHED;
	if (!keep_only_leader(replay, process) || !give_empty_vm(replay, process, doubts))
		return fail_no_memory();
	return 0;
}

static int apply_comm(struct perfmirror_replay *replay, const struct perfmirror_record *record,
		      const struct task *task)
{
	struct process *process = process_of(task);

	if (replay->flags_execs || !may_be_unflagged_exec(record))
		return 0;
	memcpy(process->new_comm, task->comm, COMM_SIZE);
	vm_set(&process->new_program, vm_new((struct vm){ .empty_at = replay->gaps.position }));
	return process->new_program ? 0 : fail_no_memory();
}

static int add_range(struct vm *vm, struct mmap_copy *copy)
{
	const __u64 start = copy->map.addr;

	return perfmirror__ranges_add(&vm->ranges, start, range_end(start, copy->map.len), copy);
}

/* Until a mapping settles whether the last COMM was an exec, both outcomes are kept. */
static int add_to_new_program(struct perfmirror_replay *replay, struct process *process,
			      struct mmap_copy *copy)
{
	struct vm *vm = process->new_program;
	int err = add_range(vm, copy);

	if (err)
		return err;
	if (!proves_exec(copy->map.filename, process->new_comm)) {
		process->vm->doubts |= PERFMIRROR_DOUBT_MAYBE_EXEC;
		return add_range(process->vm, copy);
	}
	process->new_program = NULL;
	err = apply_exec(replay, process);
	vm_set(&process->vm, vm);
	return err;
}

static int apply_mapping(struct perfmirror_replay *replay, const struct perfmirror_record *record,
			 struct process *process)
{
	struct mmap_copy *copy = perfmirror__mmap_copy(record->mmap,
						       record->type == PERF_RECORD_MMAP2);
	int err;

	if (!copy)
		return fail_no_memory();
	note_container(process, record);
	err = process->new_program ? add_to_new_program(replay, process, copy) :
				     add_range(process->vm, copy);
	perfmirror__mmap_put(copy);
	return err;
}

/* A snapshot starts on this process. Records of all its threads and mappings follow. */
static int begin_process_snapshot(struct perfmirror_replay *replay,
				  const struct perfmirror_record *record, struct process *process)
{
	end_process_snapshot(replay, true);
	if (!keep_only_leader(replay, process))
		return fail_no_memory();
	/*
	 * An exec may have been lost, so only the SHARE_VM records that follow
	 * tell who still shares the vm. Those that they leave out are in doubt.
	 */
	if (!process->uses_others_vm)
		process->vm->doubts |= PERFMIRROR_DOUBT_SNAPSHOT;
	if (!give_empty_vm(replay, process, process->vm->doubts & PERFMIRROR_DOUBT_MISSED_TASK))
		return fail_no_memory();
	/* The perf tool does not mark where its own description of a process ends. */
	if (record->synthetic) {
		process->vm->doubts |= PERFMIRROR_DOUBT_SNAPSHOT;
		replay->snapshot_vm = vm_get(process->vm);
		replay->snapshot_pid = process->group.pid;
	}
	return 0;
}

static int fork_process(const struct perfmirror_replay *replay, struct process *child,
			struct thread *forker)
{
	const struct process *parent = process_of(&forker->task);
	/* Otherwise the copy can be for an earlier fork, which ended unseen. */
	const bool has_copy = forker->fork_copy &&
			      !was_unwatched_since(replay, parent, forker->copied_at);

	child->cgroup = parent->cgroup;
	child->mnt_ns = parent->mnt_ns;
	vm_set(&child->vm, vm_new(has_copy ? *forker->fork_copy : *parent->vm));
	vm_set(&forker->fork_copy, NULL);
	if (!child->vm)
		return fail_no_memory();
	/* A kernel thread has no mappings to copy. After a vfork, SHARE_VM replaces this vm. */
	if (replay->exact && !has_copy && child->vm->ranges)
		child->vm->doubts |= PERFMIRROR_DOUBT_FORK;
	if (replay->keeps_inherited)
		child->inherited = ranges_copy(child->vm->ranges);
	return 0;
}

static int apply_birth(const struct perfmirror_replay *replay,
		       const struct perfmirror_record *record, const struct task_change *change)
{
	struct process *child = process_of(change->task);
	const int err = change->forker ? fork_process(replay, child, thread_of(change->forker)) : 0;

	if (err)
		return err;
	note_container(child, record);
	if (replay->exact && record->event && !record->event->attr->inherit)
		child->vm->doubts |= PERFMIRROR_DOUBT_MISSED_TASK;
	return 0;
}

static void apply_exit(const struct perfmirror_replay *replay,
		       const struct perfmirror_record *record, struct task_change *change)
{
	struct process *process = process_of(change->task);

	note_container(process, record);
	/* Files of record version 1 have no other sign of a setuid exec. */
	if (replay->exact && process->has_execed && !process->vm->ranges &&
	    process->vm != replay->snapshot_vm)
		process->vm->doubts |= PERFMIRROR_DOUBT_UNWATCHED;
	/* A snapshot may still list more threads. If it does not, a PROCESS_END follows. */
	if (process->vm == replay->snapshot_vm && replay->exact)
		change->ends_group = false;
}

static int remove_range(struct vm *vm, const struct perfmirror_range *range)
{
	return perfmirror__ranges_remove(&vm->ranges, range->start,
					 range_end(range->start, range->length));
}

/* Record version 1 has no flag for it, so go by the limit at which that module gave up. */
static bool fork_copy_is_inexact(const struct perfmirror_record *record, const struct vm *vm)
{
	const struct perfmirror_synth *synth = (const void *)record->raw;
	const size_t limit = 8192;

	/* A program that makes up a record need not give its bytes. */
	if (synth && synth->payload_size)
		return record->fork_copy->flags & PERFMIRROR_FORK_COPY_INEXACT;
	return perfmirror__ranges_count(vm->ranges) > limit;
}

static int apply_unmap_or_fork_copy(struct perfmirror_replay *replay,
				    const struct perfmirror_record *record)
{
	struct task *task = perfmirror__tasks_get(&replay->tasks, record->pid, record->tid);
	struct thread *thread = thread_of(task);
	struct process *process;

	if (!task)
		return fail_no_memory();
	process = process_of(task);
	if (record->subtype == PERFMIRROR_SYNTH_UNMAP)
		return remove_range(process->vm, record->range);
	if (record->subtype == PERFMIRROR_SYNTH_FORK_OMIT)
		return thread->fork_copy ? remove_range(thread->fork_copy, record->range) : 0;

	vm_set(&thread->fork_copy, vm_new(*process->vm));
	if (!thread->fork_copy)
		return fail_no_memory();
	thread->copied_at = replay->gaps.position;
	if (fork_copy_is_inexact(record, process->vm))
		thread->fork_copy->doubts |= PERFMIRROR_DOUBT_FORK;
	return 0;
}

static int share_vm(struct perfmirror_replay *replay, const struct perfmirror_share_vm *share)
{
	struct process *owner = perfmirror__replay_find(replay, share->owner);
	/* The owner's snapshot can name a process that has had no record yet. */
	struct process *process = get_process(replay, share->pid, share->pid);

	if (!process)
		return fail_no_memory();
	if (!owner) {
		process->vm->doubts |= PERFMIRROR_DOUBT_UNWATCHED;
		return 0;
	}
	owner->vm->doubts |= process->vm->doubts & PERFMIRROR_DOUBT_MISSED_TASK;
	vm_set(&process->vm, vm_get(owner->vm));
	process->uses_others_vm = true;
	return 0;
}

static void apply_unwatched(struct perfmirror_replay *replay,
			    const struct perfmirror_record *record)
{
	struct process *process = perfmirror__replay_find(replay, record->pid);
	const __u32 reason = record->unwatched->reason;

	if (process &&
	    (reason == PERFMIRROR_UNWATCHED_UNHOOK || reason == PERFMIRROR_UNWATCHED_LEFT_CGROUP))
		process->unwatched_at = replay->gaps.position;

	if (reason == PERFMIRROR_UNWATCHED_STOP)
		replay->stopped = true;
	else if (record->pid == ~0U)
		replay->all_unwatched_at = replay->gaps.position;
	else if (process)
		process->vm->doubts |= PERFMIRROR_DOUBT_UNWATCHED;
}

static int apply_synth(struct perfmirror_replay *replay, const struct perfmirror_record *record)
{
	struct process *process;

	switch (record->subtype) {
	case PERFMIRROR_SYNTH_UNMAP:
	case PERFMIRROR_SYNTH_FORK_COPY:
	case PERFMIRROR_SYNTH_FORK_OMIT:
		return apply_unmap_or_fork_copy(replay, record);
	case PERFMIRROR_SYNTH_SHARE_VM:
		return share_vm(replay, record->share_vm);
	case PERFMIRROR_SYNTH_UNWATCHED:
		apply_unwatched(replay, record);
		return 0;
	case PERFMIRROR_SYNTH_PROTO_TYPE:
		replay->replaced |= record->role && changes_side_band(record->role);
		return 0;
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		end_process_snapshot(replay,
				     !(record->snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED));
		return 0;
	case PERFMIRROR_SYNTH_MISSED_TASK:
		process = perfmirror__replay_find(replay, record->missed_task->pid);
		/* With E2BIG the child is watched, and its FORK has put it in doubt already. */
		if (process && record->missed_task->error != E2BIG)
			process->vm->doubts |= PERFMIRROR_DOUBT_MISSED_TASK;
		return 0;
	default:
		return 0;
	}
}

static int apply_other(struct perfmirror_replay *replay, const struct perfmirror_record *record)
{
	switch (record->type) {
	case PERF_RECORD_NAMESPACES:
		return apply_namespaces(replay, record->namespaces);
	case PERF_RECORD_CGROUP:
		return perfmirror__cgroup_paths_add(&replay->cgroups, record->cgroup);
	case PERF_RECORD_SAMPLE:
		apply_sample(replay, record);
		return 0;
	case PERFMIRROR_RECORD_SYNTH:
		return apply_synth(replay, record);
	default:
		return 0;
	}
}

static int apply(void *context, const struct perfmirror_record *record, struct task_change *change)
{
	struct perfmirror_replay *replay = context;
	struct process *process;

	if (!change->task)
		return apply_other(replay, record);
	process = process_of(change->task);

	switch (change->event.kind) {
	case TASK_BORN:
		return apply_birth(replay, record, change);
	case TASK_FOUND:
		note_container(process, record);
		return is_of_leader(change->event, TASK_FOUND) ?
			       begin_process_snapshot(replay, record, process) :
			       0;
	case TASK_EXECS:
		replay->flags_execs = true;
		return apply_exec(replay, process);
	case TASK_NAMED:
		return apply_comm(replay, record, change->task);
	case TASK_MAPS:
		return apply_mapping(replay, record, process);
	case TASK_EXITS:
		apply_exit(replay, record, change);
		return 0;
	default:
		return 0;
	}
}

static const struct task_hooks hooks = {
	.task_size = sizeof(struct thread),
	.group_size = sizeof(struct process),
	.apply = apply,
	.begin_group = begin_process,
	.end_group = end_process,
	.end_task = drop_fork_copy,
};

int perfmirror_replay_feed(struct perfmirror_replay *replay, const struct perfmirror_record *record)
{
	const int err = perfmirror__gaps_note(&replay->gaps, record);

	return err ?: perfmirror__tasks_feed(&replay->tasks, record);
}

int perfmirror_replay_begin_run(struct perfmirror_replay *replay, __u64 stream_flags)
{
	const int err = perfmirror__tasks_clear(&replay->tasks);

	if (err)
		return err;
	end_process_snapshot(replay, false);
	perfmirror__gaps_begin_run(&replay->gaps);
	perfmirror__cgroup_paths_begin_run(&replay->cgroups);
	replay->stopped = false;
	replay->replaced = false;
	replay->flags_execs = false;
	replay->all_unwatched_at = 0;
	replay->exact = stream_flags & PERFMIRROR_F_EXACT_MAPS;
	replay->tasks.never_repeats_forks = replay->exact;
	return 0;
}

int perfmirror_replay_open(const struct perfmirror_replay_opts *opts,
			   struct perfmirror_replay **replay)
{
	struct perfmirror_replay_opts settings;
	const int err = copy_opts(&settings, opts, perfmirror_replay_opts, context);

	*replay = NULL;
	if (err)
		return err;
	*replay = calloc(1, sizeof(**replay));
	if (!*replay)
		return fail_no_memory();
	(*replay)->opts = settings;
	(*replay)->tasks.hooks = hooks;
	(*replay)->tasks.context = *replay;
	return 0;
}

void perfmirror_replay_close(struct perfmirror_replay *replay)
{
	if (!replay)
		return;
	replay->opts.process_ended = NULL;
	perfmirror__tasks_clear(&replay->tasks);
	end_process_snapshot(replay, false);
	free(replay->gaps.list);
	perfmirror__cgroup_paths_free(&replay->cgroups);
	free(replay);
}
