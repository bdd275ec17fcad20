// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the code ranges that perf will know, and looks each sample up in them. */
#include "base/search.h"
#include "naming/unnamed.h"

struct followed_process {
	/* First, so that a pid can serve as the key. */
	__u32 pid;
	bool counted;
	struct range *code;
};

static void free_process(void *entry)
{
	struct followed_process *process = entry;

	ranges_clear(&process->code);
	free(process);
}

static int take_step(struct unnamed *unnamed, const struct step *step)
{
	struct followed_process *process = id_get(&unnamed->followed, step->pid, sizeof(*process));
	const struct followed_process *parent;

	if (!process)
		return fail_no_memory();

	switch (step->kind) {
	case STEP_MAP:
		return perfmirror__ranges_add(&process->code, step->start, step->end, NULL);
	case STEP_SAMPLE:
		if (ranges_overlap(process->code, step->start, step->start + 1))
			break;
		unnamed->info->unnamed_samples++;
		unnamed->info->unnamed_processes += !process->counted;
		process->counted = true;
		break;
	case STEP_FORK:
		parent = id_find(&unnamed->followed, step->start);
		ranges_clear(&process->code);
		process->code = parent ? ranges_copy(parent->code) : NULL;
		process->counted = false;
		break;
	case STEP_CLEAR:
		ranges_clear(&process->code);
		break;
	case STEP_FORGET:
		tdelete(process, &unnamed->followed, compare_u32);
		free_process(process);
		break;
	}
	return 0;
}

int perfmirror__unnamed_add(struct unnamed *unnamed, struct step step)
{
	/* perf does not queue a record whose time is 0. */
	if (!step.time)
		return take_step(unnamed, &step);

	if (!array_reserve(unnamed->queue, unnamed->count, &unnamed->room))
		return fail_no_memory();
	step.arrival = unnamed->arrivals++;
	unnamed->queue[unnamed->count++] = step;
	return 0;
}

static int compare_steps(const void *a, const void *b)
{
	const struct step *left = a, *right = b;

	return compare_numbers(left->time, right->time) ?:
		       compare_numbers(left->arrival, right->arrival);
}

int perfmirror__unnamed_flush(struct unnamed *unnamed, __u64 time)
{
	struct step *queue = unnamed->queue;
	size_t taken = 0;
	int err = 0;

	if (!unnamed->count)
		return 0;
	qsort(queue, unnamed->count, sizeof(*queue), compare_steps);
	while (!err && taken < unnamed->count && queue[taken].time <= time)
		err = take_step(unnamed, &queue[taken++]);
	unnamed->count -= taken;
	memmove(queue, queue + taken, unnamed->count * sizeof(*queue));
	return err;
}

void perfmirror__unnamed_free(struct unnamed *unnamed)
{
	tdestroy(unnamed->followed, free_process);
	free(unnamed->queue);
}
