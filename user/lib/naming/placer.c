// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Chooses the time at which perf sees each snapshot record. */
#include <sys/mman.h>

#include "naming/placer.h"

static int add_step(struct placer *placer, enum step_kind kind, __u64 time, __u32 pid, __u64 start,
		    __u64 end)
{
	const struct step step = { .kind = kind,
				   .time = time,
				   .pid = pid,
				   .start = start,
				   .end = end };

	return perfmirror__unnamed_add(&placer->unnamed, step);
}

static void drop_description(struct placer *placer)
{
	ranges_clear(&placer->current.mapped_since_early);
	ranges_clear(&placer->current.mapped_since_start);
	placer->current = (struct description){ .pid = NO_TASK };
}

static int set_described(struct placer *placer, __u32 pid, __u64 time)
{
	struct pid_state *state = pid_state_of(placer->pids, pid);

	if (pid == placer->current.pid)
		drop_description(placer);
	if (state->described || pid == NO_TASK)
		return 0;
	state->described = true;
	return add_step(placer, STEP_FORGET, time, pid, 0, 0);
}

static void choose_times(struct placer *placer, const struct pid_state *state, __u64 now)
{
	const __u64 loss = rounds_loss_start(&placer->rounds);
	const __u64 horizon = placer->rounds.horizon;
	struct description *current = &placer->current;
	__u64 early = max_u64(state->past.since, horizon);

	/*
	 * A time of 0 puts it before all that perf has queued. It also puts it before the
	 * code that perf inject adds from a jitdump, however old that is.
	 */
	if (!state->past.used || (state->is_jit && state->past.since <= horizon))
		early = 0;
	else if (state->described && !state->is_jit && loss != NO_LOSS)
		early = max_u64(early, loss);

	/* The clock may have stepped back. */
	current->early = min_u64(early, now);
	/*
	 * The samples so far may need mappings that perf knows and that are gone by now, so
	 * leave the FORK where it is. But there it would take away a JIT's injected code.
	 */
	current->start = (state->described || state->past.forked) && !state->is_jit ?
				 now :
				 current->early;
}

static int note_change(struct placer *placer, const struct change *change)
{
	struct description *current = &placer->current;
	int err;

	current->renamed_since_early |= change->start == change->end;
	err = perfmirror__ranges_add(&current->mapped_since_early, change->start, change->end,
				     NULL);
	if (err || change->time < current->start)
		return err;
	return perfmirror__ranges_add(&current->mapped_since_start, change->start, change->end,
				      NULL);
}

static int begin_description(struct placer *placer, const struct perfmirror_record *record)
{
	const __u32 pid = record->task->pid;
	const __u64 now = record->time;
	struct pid_state *state = pid_state_of(placer->pids, pid);
	struct description *current = &placer->current;
	const struct change *change = NULL;
	int err = set_described(placer, current->pid, now);

	current->pid = pid;
	choose_times(placer, state, now);
	/* A prototype's FORK stays where it is, and takes away what came before it. */
	if (has_prototypes_layout(record))
		current->start = now;
	while (!err &&
	       (change = perfmirror__changes_before(&placer->changes, state, pid, change)) &&
	       change->time >= current->early)
		err = note_change(placer, change);

	state->past.used = true;
	state->described = false;
	state->past.since = current->start;
	return err ?: add_step(placer, STEP_CLEAR, current->start, pid, 0, 0);
}

static int add_change(struct placer *placer, __u32 pid, __u64 time, __u64 start, __u64 end)
{
	const struct change change = { .time = time, .start = start, .end = end, .pid = pid };
	const int err = perfmirror__changes_add(&placer->changes, pid_state_of(placer->pids, pid),
						change);

	return err || pid != placer->current.pid ? err : note_change(placer, &change);
}

static int note_kernel_code(const struct placer *placer, const struct perfmirror_record *record)
{
	struct kernel_maps *maps = placer->kernel_maps;

	return maps ? perfmirror__kernel_maps_follow(maps, record) : 0;
}

static int place_mapping(struct placer *placer, const struct perfmirror_record *record,
			 struct placement *placement)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	const __u64 start = map->addr, end = range_end(start, map->len);
	struct pid_state *state = pid_state_of(placer->pids, map->pid);
	const struct description *current = &placer->current;
	int err = 0;

	if (map->pid == NO_TASK)
		return note_kernel_code(placer, record);
	if (!(map->prot & PROT_EXEC))
		return 0;
	state->is_jit |= is_jitdump(map->filename);

	if (!record->synthetic) {
		/* A JIT maps its memory again and again, and that changes no name. */
		if (mmap_has_file(map))
			err = add_change(placer, map->pid, record->time, start, end);
	} else if (map->pid == current->pid) {
		if (!ranges_overlap(current->mapped_since_start, start, end))
			placement->time = current->start;
		placement->has_copy = current->early < current->start &&
				      !ranges_overlap(current->mapped_since_early, start, end);
		if (placement->has_copy)
			err = add_step(placer, STEP_MAP, current->early, map->pid, start, end);
	}
	if (err || state->described)
		return err;
	return add_step(placer, STEP_MAP, placement->time, map->pid, start, end);
}

/* For a record of which no copy is needed, since perf knows as much if it knows the process. */
static void place_at_start(const struct placer *placer, __u32 pid, struct placement *placement)
{
	const struct description *current = &placer->current;

	if (pid == current->pid && current->early == current->start)
		placement->time = current->start;
}

static int place_name(struct placer *placer, const struct perfmirror_record *record,
		      struct placement *placement)
{
	const struct description *current = &placer->current;
	const __u32 pid = record->comm->pid;

	if (!record->synthetic)
		return add_change(placer, pid, record->time, 0, 0);
	place_at_start(placer, pid, placement);
	placement->has_copy = pid == current->pid && current->early != current->start &&
			      !current->renamed_since_early;
	return 0;
}

static int note_birth(struct placer *placer, const struct perfmirror_task_record *task, __u64 time)
{
	const bool described = pid_state_of(placer->pids, task->ppid)->described;

	if (task->pid == placer->current.pid)
		drop_description(placer);
	pid_state_of(placer->pids, task->pid)->described = described;
	return described ? 0 : add_step(placer, STEP_FORK, time, task->pid, task->ppid, 0);
}

static int place_fork(struct placer *placer, const struct perfmirror_record *record,
		      struct placement *placement)
{
	const struct perfmirror_task_record *task = record->task;
	int err = 0;

	if (!record->synthetic)
		return task->pid == task->tid ? note_birth(placer, task, record->time) : 0;
	if (task->pid == task->tid)
		err = begin_description(placer, record);
	place_at_start(placer, task->pid, placement);
	return err;
}

static int note_sample(struct placer *placer, const struct perfmirror_record *record)
{
	if (!is_in_user_space(record->raw) || !(record->fields & PERF_SAMPLE_IP) ||
	    pid_state_of(placer->pids, record->pid)->described)
		return 0;
	return add_step(placer, STEP_SAMPLE, record->time, record->pid, record->sample->ip, 0);
}

int perfmirror__place(struct placer *placer, const struct perfmirror_record *record,
		      struct placement *placement)
{
	struct task_event event = task_event_of(record);
	struct pid_state *state = pid_state_of(placer->pids, event.tid);

	*placement = (struct placement){ .time = record->time };
	perfmirror__rounds_note(&placer->rounds, record);
	/* perf starts a process anew also at a FORK of its own making. Only ours can be moved. */
	if (event.kind == TASK_FOUND && !record->synthetic)
		event.kind = TASK_BORN;
	pasts_feed(placer->pids, sizeof(*state), event, record->time);

	switch (record->type) {
	case PERF_RECORD_FORK:
		return place_fork(placer, record, placement);
	case PERF_RECORD_COMM:
		if (event.kind == TASK_NAMED)
			return place_name(placer, record, placement);
		state->is_jit = false;
		state->sampled = false;
		return set_described(placer, event.pid, record->time);
	case PERF_RECORD_EXIT:
		state->is_jit = false;
		/* A leader's EXIT need not be the end of its process, so it stays described. */
		if (state->described || !state->past.forked)
			return 0;
		return add_step(placer, STEP_FORGET, record->time, event.tid, 0, 0);
	case PERF_RECORD_SAMPLE:
		return note_sample(placer, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return place_mapping(placer, record, placement);
	case PERF_RECORD_KSYMBOL:
		return note_kernel_code(placer, record);
	case PERF_RECORD_NAMESPACES:
		if (record->synthetic)
			place_at_start(placer, event.pid, placement);
		return 0;
	default:
		return 0;
	}
}

int perfmirror__placer_note_synth(struct placer *placer, const struct perfmirror_synth *synth)
{
	const struct perfmirror_unwatched *unwatched = (const void *)(synth + 1);
	const struct perfmirror_snapshot *snapshot = (const void *)(synth + 1);

	perfmirror__rounds_note_synth(&placer->rounds, synth);

	/* If it comes back, its snapshot says nothing about the time before it left. */
	if (synth->subtype == PERFMIRROR_SYNTH_UNWATCHED &&
	    unwatched->reason == PERFMIRROR_UNWATCHED_LEFT_CGROUP)
		pid_state_of(placer->pids, synth->pid)->past.since = synth->time;
	if (synth->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END &&
	    !(snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED))
		return set_described(placer, placer->current.pid, synth->time);
	return 0;
}

/* perf has processed the records up to @time. */
static int pass_horizon(struct placer *placer, __u64 time)
{
	perfmirror__changes_drop_until(&placer->changes, time);
	return perfmirror__unnamed_flush(&placer->unnamed, time);
}

int perfmirror__placer_end_round(struct placer *placer)
{
	struct description *current = &placer->current;
	const __u64 horizon = placer->rounds.horizon;

	/* The rest of a description cannot go where perf has passed already. */
	if (current->early)
		current->early = max_u64(current->early, horizon);
	if (current->start)
		current->start = max_u64(current->start, horizon);
	return pass_horizon(placer, horizon);
}

int perfmirror__placer_flush(struct placer *placer, __u64 time)
{
	perfmirror__rounds_restart(&placer->rounds, time);
	/* The clock may have stepped back, so the old times mean nothing. */
	placer->current.early = time;
	placer->current.start = time;
	return pass_horizon(placer, ~0ULL);
}

int perfmirror__placer_init(struct placer *placer)
{
	placer->current.pid = NO_TASK;
	if (!placer->pids)
		placer->pids = calloc(1, sizeof(*placer->pids));
	return placer->pids ? 0 : fail_no_memory();
}

void perfmirror__placer_free(struct placer *placer)
{
	drop_description(placer);
	perfmirror__unnamed_free(&placer->unnamed);
	free(placer->changes.changes);
	free(placer->pids);
}
