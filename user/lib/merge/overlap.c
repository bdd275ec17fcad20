// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A probe runs just before perf's own code, in the same task. So the twin of a record that
 * the kernel has given perf is our last one of that kind for that thread. The records that
 * perf makes up from /proc have no twins, and are compared with what ours have described.
 */
#include "base/search.h"
#include "merge/overlap.h"
#include "replay/replay.h"

struct twin {
	/* The key: a type of record, and its thread or whatever else it is about. */
	__u32 type;
	__u64 owner;
	/* What the two records must agree in. */
	__u64 facts[2];
	/* Of a mapping: the id that it gets in the output. */
	struct perfmirror_build_id id;
};

/* Returns false for a record that has no twin in the other file. */
static bool describe_twin(const struct perfmirror_record *record, struct twin *twin)
{
	*twin = (struct twin){ .type = record->type, .owner = task_event_of(record).tid };

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		twin->type = PERF_RECORD_MMAP2;
		twin->facts[0] = record->mmap->addr;
		twin->facts[1] = record->mmap->len;
		return is_user_mapping(record);
	case PERF_RECORD_COMM:
		memcpy(twin->facts, record->comm->comm,
		       strnlen(record->comm->comm, sizeof(twin->facts)));
		return true;
	case PERF_RECORD_FORK:
		twin->facts[0] = record->task->ptid;
		return true;
	case PERF_RECORD_EXIT:
	case PERF_RECORD_NAMESPACES:
		return true;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		/* A thread's switches in and out get a key each. Idle and dead tasks share a tid. */
		twin->type = record->context_switch->out ? PERF_RECORD_SWITCH :
							   PERF_RECORD_SWITCH_CPU_WIDE;
		if (!record->tid || record->tid == NO_TASK)
			twin->owner = 1ULL << 32 | record->cpu;
		return true;
	case PERF_RECORD_CGROUP:
		twin->owner = record->cgroup->id;
		return true;
	default:
		return false;
	}
}

static int compare_twins(const void *a, const void *b)
{
	const struct twin *left = a, *right = b;

	return compare_numbers(left->owner, right->owner) ?:
							    compare_numbers(left->type, right->type);
}

static struct perfmirror_build_id id_of_ours(struct overlap *overlap,
					     const struct perfmirror_mmap_record *map)
{
	struct perfmirror_build_id id = {};

	if (map->file_build_id || map->build_id)
		return build_id_in(map);
	perfmirror__perf_ids_find(overlap->ids, map, &id);
	return id;
}

static bool has_other_id(const struct perfmirror_record *perfs,
			 const struct perfmirror_build_id *ours)
{
	struct perfmirror_build_id id;

	if (!is_user_mapping(perfs) || !perfs->mmap->build_id)
		return false;
	id = build_id_from(perfs->mmap->build_id, perfs->mmap->build_id_size);
	return !same_build_id(&id, ours);
}

static int await_twin(struct overlap *overlap, const struct perfmirror_record *record)
{
	struct twin twin, *kept;

	/* A snapshot's record has no twin, but one CGROUP is as good as another. */
	if (record->time > overlap->perf_end || !describe_twin(record, &twin) ||
	    (record->synthetic && record->type != PERF_RECORD_CGROUP))
		return 0;
	if (is_user_mapping(record))
		twin.id = id_of_ours(overlap, record->mmap);

	kept = search_put(&overlap->twins, &twin, compare_twins);
	if (!kept)
		return fail_no_memory();
	*kept = twin;
	return 0;
}

static bool take_twin(struct overlap *overlap, const struct perfmirror_record *record)
{
	struct twin twin, *ours;
	bool same;

	if (!describe_twin(record, &twin))
		return false;
	ours = search_find(&overlap->twins, &twin, compare_twins);
	if (!ours)
		return false;
	same = !memcmp(ours->facts, twin.facts, sizeof(twin.facts)) &&
	       !has_other_id(record, &ours->id);
	search_delete(&overlap->twins, ours, compare_twins);
	return same;
}

static void inherit_data(struct overlap *overlap, const struct perfmirror_record *record)
{
	if (is_of_leader(task_event_of(record), TASK_BORN))
		marks_of(overlap, record->task->pid)->has_perfs_data =
			marks_of(overlap, record->task->ppid)->has_perfs_data;
}

int perfmirror__overlap_judge_ours(struct overlap *overlap, const struct perfmirror_record *record)
{
	const struct task_event event = task_event_of(record);
	int err = await_twin(overlap, record);

	if (!err && record->time <= overlap->perf_start)
		err = perfmirror_replay_feed(overlap->replay, record);
	if (err)
		return err;
	pasts_feed(overlap->tasks, sizeof(*overlap->tasks), event, record->time);
	if (record->subtype == PERFMIRROR_SYNTH_UNWATCHED)
		marks_of(overlap, record->tid)->past.known = false;
	if (record->subtype == PERFMIRROR_SYNTH_MISSED_TASK)
		marks_of(overlap, record->missed_task->tid)->past.known = false;
	inherit_data(overlap, record);

	/* At a snapshot's FORK, perf would forget the mappings that the snapshot does not have. */
	if (is_of_leader(event, TASK_FOUND) && marks_of(overlap, event.pid)->has_perfs_data)
		return VERDICT_DROP;
	return VERDICT_KEEP;
}

/* Where the two differ, ours is right: perf has read /proc some time before its start. */
static bool is_described(struct overlap *overlap, const struct perfmirror_record *record)
{
	const struct task_event subject = task_event_of(record);
	const struct perfmirror_mmap_record *map = record->mmap;
	const struct process *process;
	const struct range *range;

	if (!marks_of(overlap, subject.pid)->past.known ||
	    !marks_of(overlap, subject.tid)->past.known)
		return false;
	if (record->type == PERF_RECORD_NAMESPACES)
		return overlap->our_attr->namespaces;
	if (!is_user_mapping(record))
		return true;
	if (record->misc & PERF_RECORD_MISC_MMAP_DATA && !overlap->our_attr->mmap_data)
		return false;

	process = perfmirror__replay_find(overlap->replay, map->pid);
	range = process ? perfmirror__ranges_find(process->vm->ranges, map->addr) : NULL;
	if (!range || range->start >= range_end(map->addr, map->len))
		return false;
	return !map->build_id || id_of_ours(overlap, &range->origin->map).size;
}

static enum verdict judge_made_up(struct overlap *overlap, const struct perfmirror_record *record,
				  bool ours_goes_on)
{
	const struct task_event subject = task_event_of(record);

	if (subject.pid == NO_TASK || record->type == PERF_RECORD_SAMPLE)
		return take_twin(overlap, record) ? VERDICT_DROP : VERDICT_KEEP;
	if (ours_goes_on && is_described(overlap, record))
		return VERDICT_DROP;
	return marks_of(overlap, subject.pid)->past.was_known ? VERDICT_KEEP_AT_START :
								VERDICT_KEEP;
}

int perfmirror__overlap_judge_perfs(struct overlap *overlap, const struct perfmirror_record *record,
				    bool ours_goes_on)
{
	enum verdict verdict;

	if (is_real_time(record->time))
		verdict = take_twin(overlap, record) ? VERDICT_DROP : VERDICT_KEEP;
	else
		verdict = judge_made_up(overlap, record, ours_goes_on);
	if (verdict == VERDICT_DROP)
		return verdict;

	inherit_data(overlap, record);
	if (is_user_mapping(record) && record->misc & PERF_RECORD_MISC_MMAP_DATA &&
	    !overlap->our_attr->mmap_data)
		marks_of(overlap, record->mmap->pid)->has_perfs_data = true;
	return verdict;
}

int perfmirror__overlap_open(struct overlap *overlap)
{
	const struct perfmirror_replay_opts opts = { .size = sizeof(opts) };

	return perfmirror_replay_open(&opts, &overlap->replay);
}

void perfmirror__overlap_close(struct overlap *overlap)
{
	perfmirror_replay_close(overlap->replay);
	tdestroy(overlap->twins, free);
}
