// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Follows FORK, COMM and EXIT records, to know which tasks are alive and what they are called. */
#include "base/search.h"
#include "tasks/tasks.h"

struct task *perfmirror__tasks_find(struct tasks *tasks, __u32 tid)
{
	if (!tasks->recent || tasks->recent->tid != tid)
		tasks->recent = id_find(&tasks->by_tid, tid);
	return tasks->recent;
}

struct task_group *perfmirror__tasks_find_group(const struct tasks *tasks, __u32 pid)
{
	return id_find(&tasks->by_pid, pid);
}

static struct task_group *get_group(struct tasks *tasks, __u32 pid)
{
	const struct task_hooks *hooks = &tasks->hooks;
	struct task_group *group = perfmirror__tasks_find_group(tasks, pid);

	if (group)
		return group;
	group = id_get(&tasks->by_pid, pid, hooks->group_size ?: sizeof(*group));
	if (!group || !hooks->begin_group || !hooks->begin_group(tasks->context, group))
		return group;
	id_delete(&tasks->by_pid, group);
	return NULL;
}

static void leave_group(const struct task *task)
{
	*task->link = task->next;
	if (task->next)
		task->next->link = task->link;
}

static void join_group(struct task *task, struct task_group *group)
{
	task->group = group;
	task->link = &group->first;
	task->next = group->first;
	if (task->next)
		task->next->link = &task->next;
	group->first = task;
}

struct task *perfmirror__tasks_get(struct tasks *tasks, __u32 pid, __u32 tid)
{
	struct task *task = perfmirror__tasks_find(tasks, tid);
	struct task_group *group;

	if (task && task->group->pid == pid)
		return task;
	group = get_group(tasks, pid);
	if (!group)
		return NULL;
	/* If another process has the tid, its EXIT was lost. */
	if (task)
		leave_group(task);
	else
		task = id_get(&tasks->by_tid, tid, tasks->hooks.task_size ?: sizeof(*task));
	if (task)
		join_group(task, group);
	return task;
}

static void end_task(struct tasks *tasks, struct task *task)
{
	struct ended_task *ended = &tasks->ended[task->tid % NR_ENDED_TASKS];

	ended->tid = task->tid;
	ended->position = task->has_comm ? tasks->position : 0;
	memcpy(ended->comm, task->comm, COMM_SIZE);
	if (tasks->hooks.end_task)
		tasks->hooks.end_task(task);
	leave_group(task);
	tasks->recent = NULL;
	id_delete(&tasks->by_tid, task);
}

static void end_tasks_but(struct tasks *tasks, const struct task_group *group,
			  const struct task *kept)
{
	for (struct task *task = group->first, *next; task; task = next) {
		next = task->next;
		if (task != kept)
			end_task(tasks, task);
	}
}

static int end_group(struct tasks *tasks, __u32 pid)
{
	struct task_group *group = perfmirror__tasks_find_group(tasks, pid);
	int err;

	if (!group)
		return 0;
	err = tasks->hooks.end_group ? tasks->hooks.end_group(tasks->context, group) : 0;
	end_tasks_but(tasks, group, NULL);
	id_delete(&tasks->by_pid, group);
	return err;
}

struct task *perfmirror__tasks_keep_leader(struct tasks *tasks, __u32 pid)
{
	struct task *leader = perfmirror__tasks_get(tasks, pid, pid);

	if (leader)
		end_tasks_but(tasks, leader->group, leader);
	return leader;
}

/* perf writes a FORK for each of its events that follows tasks. */
static bool is_repeated_fork(const struct tasks *tasks, const struct perfmirror_task_record *fork)
{
	const struct task_group *child = perfmirror__tasks_find_group(tasks, fork->pid);

	return child && child->just_forked_by && child->just_forked_by == fork->ptid &&
	       child->losses_at_fork == tasks->losses && !tasks->never_repeats_forks;
}

static int note_birth(struct tasks *tasks, const struct perfmirror_task_record *fork,
		      struct task_change *change)
{
	const struct task *parent;
	struct task *child;

	if (fork->pid == fork->tid) {
		/* If the pid is in use, an EXIT was lost. */
		const int err = end_group(tasks, fork->pid);

		if (err)
			return err;
		change->forker = perfmirror__tasks_get(tasks, fork->ppid, fork->ptid);
		if (!change->forker)
			return fail_no_memory();
	}
	parent = perfmirror__tasks_find(tasks, fork->ptid);
	child = perfmirror__tasks_get(tasks, fork->pid, fork->tid);
	if (!child)
		return fail_no_memory();

	child->has_comm = parent && parent->has_comm;
	if (child->has_comm)
		memmove(child->comm, parent->comm, COMM_SIZE);
	if (change->forker) {
		child->group->just_forked_by = fork->ptid;
		child->group->losses_at_fork = tasks->losses;
	}
	change->task = child;
	return 0;
}

static int note_alive(struct tasks *tasks, const struct perfmirror_record *record,
		      struct task_change *change)
{
	const struct task_event *event = &change->event;
	struct task *task;

	/* An exec leaves one thread, which has the process's id whichever it had before. */
	if (event->kind == TASK_EXECS && !perfmirror__tasks_keep_leader(tasks, event->pid))
		return fail_no_memory();
	task = perfmirror__tasks_get(tasks, event->pid, event->tid);
	if (!task)
		return fail_no_memory();
	if (event->kind != TASK_FOUND)
		task->group->just_forked_by = 0;
	if (record->type == PERF_RECORD_COMM) {
		const char *comm = record->comm->comm;

		*(char *)mempcpy(task->comm, comm, strnlen(comm, COMM_SIZE - 1)) = '\0';
		task->has_comm = true;
	}
	change->task = task;
	return 0;
}

/* Old kernels repeat an EXIT for each PMU, and healing can repeat one. Those find no task. */
static void note_exit(struct tasks *tasks, struct task_change *change)
{
	struct task *task = perfmirror__tasks_find(tasks, change->event.tid);

	if (!task || task->group->pid != change->event.pid)
		return;
	change->task = task;
	change->ends_group = task->group->first == task && !task->next;
}

static int prepare(struct tasks *tasks, const struct perfmirror_record *record,
		   struct task_change *change)
{
	if (is_of_leader(change->event, TASK_BORN) && is_repeated_fork(tasks, record->task))
		change->event.kind = TASK_SEEN;

	switch (change->event.kind) {
	case TASK_BORN:
		return note_birth(tasks, record->task, change);
	case TASK_FOUND:
	case TASK_EXECS:
	case TASK_NAMED:
	case TASK_MAPS:
		return note_alive(tasks, record, change);
	case TASK_EXITS:
		note_exit(tasks, change);
		return 0;
	default:
		return 0;
	}
}

int perfmirror__tasks_feed(struct tasks *tasks, const struct perfmirror_record *record)
{
	const bool is_process_end = record->subtype == PERFMIRROR_SYNTH_PROCESS_END;
	struct task_change change = { .event = task_event_of(record) };
	int err;

	tasks->position += !is_process_end;
	tasks->losses += record->type == PERF_RECORD_LOST;
	err = prepare(tasks, record, &change);
	if (!err && tasks->hooks.apply)
		err = tasks->hooks.apply(tasks->context, record, &change);
	if (err)
		return err;

	if (is_process_end)
		return end_group(tasks, record->pid);
	if (change.ends_group)
		return end_group(tasks, change.event.pid);
	if (change.event.kind == TASK_EXITS && change.task)
		end_task(tasks, change.task);
	return 0;
}

const char *perfmirror__tasks_comm(struct tasks *tasks, const struct perfmirror_record *record)
{
	const struct task *task = perfmirror__tasks_find(tasks, record->tid);
	const struct ended_task *ended = &tasks->ended[record->tid % NR_ENDED_TASKS];

	if (task && task->has_comm)
		return task->comm;
	if (!task && ended->position && ended->tid == record->tid &&
	    (record->role || ended->position == tasks->position))
		return ended->comm;
	return record->tid ? NULL : "swapper";
}

/* Makes tfind() return any one entry. */
static int compare_as_equal(const void *a, const void *b)
{
	(void)a;
	(void)b;
	return 0;
}

int perfmirror__tasks_clear(struct tasks *tasks)
{
	struct task_group **any;

	while ((any = tfind(NULL, &tasks->by_pid, compare_as_equal))) {
		const int err = end_group(tasks, (*any)->pid);

		if (err)
			return err;
	}
	memset(tasks->ended, 0, sizeof(tasks->ended));
	return 0;
}
