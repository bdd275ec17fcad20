// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps each process's address space as it was after each change. The copies share their nodes. */
#include "base/search.h"
#include "replay/replay.h"

struct version {
	/* From when on it holds. First, as the versions are searched by it. */
	__u64 time;
	struct perfmirror_address_space *space;
};

/* The versions of all processes that have had one pid, oldest first. */
struct past {
	/* First, as it is the key in a search tree. */
	__u32 pid;
	/* When the last of them ended, or 0 while it lives. */
	__u64 end;
	struct version *versions;
	size_t count, room;
	/* In the list of all, through @next. */
	bool is_listed;
	struct past *next;
};

struct perfmirror_history {
	struct perfmirror_replay *replay;
	void *by_pid;
	struct past *all;
	/* That of the record that is being applied. */
	__u64 time;
};

/* A task is still sampled for a moment after its EXIT, so its last version stays. */
static int note_end(void *context, __u32 pid)
{
	struct perfmirror_history *history = context;
	struct past *past = id_find(&history->by_pid, pid);

	if (past)
		past->end = history->time ?: 1;
	return 0;
}

static int add_version(struct perfmirror_history *history, __u32 pid)
{
	struct version *version;
	struct past *past;
	int err;

	if (!perfmirror__replay_find(history->replay, pid))
		return 0;
	past = id_get(&history->by_pid, pid, sizeof(*past));
	if (!past)
		return fail_no_memory();
	if (!past->is_listed) {
		past->is_listed = true;
		past->next = history->all;
		history->all = past;
	}
	if (!array_reserve(past->versions, past->count, &past->room))
		return fail_no_memory();
	past->end = 0;
	version = &past->versions[past->count];
	version->time = history->time;
	err = perfmirror_address_space_open(history->replay, pid, &version->space);
	past->count += !err;
	return err;
}

/* Returns the process whose address space @record changes, or 0. */
static __u32 changed_process(const struct perfmirror_record *record)
{
	const struct task_event event = task_event_of(record);

	if (event.kind == TASK_MAPS || event.kind == TASK_EXECS || is_of_leader(event, TASK_BORN) ||
	    is_of_leader(event, TASK_FOUND))
		return event.pid;
	if (record->subtype == PERFMIRROR_SYNTH_SHARE_VM)
		return record->share_vm->pid;
	if (record->subtype == PERFMIRROR_SYNTH_UNMAP ||
	    record->subtype == PERFMIRROR_SYNTH_UNWATCHED)
		return record->pid;
	return 0;
}

/*
 * A snapshot empties an address space and fills it again. Until that is over, the earlier
 * version is the better answer.
 */
int perfmirror_history_feed(struct perfmirror_history *history,
			    const struct perfmirror_record *record)
{
	struct perfmirror_replay *replay = history->replay;
	const __u32 described = replay->snapshot_vm ? replay->snapshot_pid : 0;
	__u32 pid;
	int err;

	history->time = max_u64(history->time, record->time);
	err = perfmirror_replay_feed(replay, record);
	pid = replay->snapshot_vm ? replay->snapshot_pid : 0;
	if (!err && described && described != pid)
		err = add_version(history, described);
	if (err || !changed_process(record) || changed_process(record) == pid)
		return err;
	return add_version(history, changed_process(record));
}

/* Returns how many versions began at or before @time. */
static size_t count_until(const struct past *past, __u64 time)
{
	return count_up_to(past->versions, past->count, sizeof(*past->versions), time);
}

struct perfmirror_address_space *perfmirror_history_at(const struct perfmirror_history *history,
						       __u32 pid, __u64 time)
{
	const struct past *past = id_find(&history->by_pid, pid);
	const size_t count = past ? count_until(past, time) : 0;

	return count ? past->versions[count - 1].space : NULL;
}

static void drop_versions(struct past *past, size_t count)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		perfmirror_address_space_close(past->versions[i].space);
	past->count -= count;
	memmove(past->versions, past->versions + count, past->count * sizeof(*past->versions));
}

static void drop_past(struct perfmirror_history *history, struct past **link)
{
	struct past *past = *link;

	*link = past->next;
	drop_versions(past, past->count);
	free(past->versions);
	id_delete(&history->by_pid, past);
}

void perfmirror_history_forget(struct perfmirror_history *history, __u64 time)
{
	for (struct past **link = &history->all; *link;) {
		struct past *past = *link;
		const size_t count = count_until(past, time);

		if (past->end && past->end < time) {
			drop_past(history, link);
			continue;
		}
		drop_versions(past, count ? count - 1 : 0);
		link = &past->next;
	}
}

int perfmirror_history_open(__u64 stream_flags, struct perfmirror_history **history)
{
	struct perfmirror_history *self = calloc(1, sizeof(*self));
	const struct perfmirror_replay_opts opts = {
		.size = sizeof(opts),
		.process_ended = note_end,
		.context = self,
	};
	int err;

	*history = NULL;
	if (!self)
		return fail_no_memory();
	err = perfmirror_replay_open(&opts, &self->replay);
	if (!err)
		err = perfmirror_replay_begin_run(self->replay, stream_flags);
	if (err)
		perfmirror_history_close(self);
	else
		*history = self;
	return err;
}

void perfmirror_history_close(struct perfmirror_history *history)
{
	if (!history)
		return;
	while (history->all)
		drop_past(history, &history->all);
	perfmirror_replay_close(history->replay);
	free(history);
}
