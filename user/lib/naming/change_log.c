// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* An array in time order, in which the changes of each process are linked. */
#include "naming/change_log.h"

int perfmirror__changes_add(struct change_log *log, struct pid_state *state, struct change change)
{
	if (!array_reserve(log->changes, log->count, &log->room))
		return fail_no_memory();
	change.previous = state->last_change;
	state->last_change = log->first + log->count;
	log->changes[log->count++] = change;
	return 0;
}

const struct change *perfmirror__changes_before(const struct change_log *log,
						const struct pid_state *state, __u32 pid,
						const struct change *later)
{
	const __u32 index = (later ? later->previous : state->last_change) - log->first;
	const size_t limit = later ? (size_t)(later - log->changes) : log->count;

	/* Links are never cleared, so one may lead out of the log, or to another process. */
	return index < limit && log->changes[index].pid == pid ? &log->changes[index] : NULL;
}

void perfmirror__changes_drop_until(struct change_log *log, __u64 time)
{
	size_t old = 0;

	while (old < log->count && log->changes[old].time <= time)
		old++;
	if (!old)
		return;
	log->count -= old;
	log->first += old;
	memmove(log->changes, log->changes + old, log->count * sizeof(*log->changes));
}
