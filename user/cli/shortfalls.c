// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Counts and describes lost records, missed tasks and watches that ended early. */
#include <stdio.h>
#include <string.h>

#include "json_output.h"
#include "shortfalls.h"

void shortfalls_add(struct shortfalls *shortfalls, const struct perfmirror_record *record)
{
	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
		shortfalls->lost += record->lost->lost;

	switch (record->subtype) {
	case PERFMIRROR_SYNTH_MISSED_TASK:
		shortfalls->missed_tasks++;
		break;
	case PERFMIRROR_SYNTH_UNWATCHED:
		if (record->unwatched->reason < ARRAY_SIZE(shortfalls->unwatched))
			shortfalls->unwatched[record->unwatched->reason]++;
		break;
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		shortfalls->abandoned |= !!(record->snapshot->flags &
					    PERFMIRROR_SNAPSHOT_ABANDONED);
		break;
	default:
		break;
	}
}

static char *put_tasks(char *out, __u64 count, const char *fate)
{
	return count ? out + sprintf(out, ", %llu task%s %s", count, plural(count), fate) : out;
}

struct shortfalls_text shortfalls_describe(const struct shortfalls *shortfalls)
{
	const __u64 *unwatched = shortfalls->unwatched;
	struct shortfalls_text result = { "" };
	char *out = result.text;

	out = put_tasks(out, shortfalls->missed_tasks, "missed");
	out = put_tasks(out, unwatched[PERFMIRROR_UNWATCHED_EXEC],
			"not watched after a setuid exec");
	out = put_tasks(out, unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP], "left the cgroup");
	if (unwatched[PERFMIRROR_UNWATCHED_CGROUP_REMOVED])
		out = stpcpy(out, ", cgroup removed");
	if (shortfalls->abandoned)
		stpcpy(out, ", snapshot abandoned");
	return result;
}

struct shortfalls_text shortfalls_describe_unnamed(const struct perfmirror_recorder_info *info)
{
	struct shortfalls_text result = { "" };

	if (info->unnamed_samples)
		snprintf(result.text, sizeof(result.text),
			 ", %llu sample%s of %llu process%s unnamed (no snapshot came in time)",
			 info->unnamed_samples, plural(info->unnamed_samples),
			 info->unnamed_processes, info->unnamed_processes == 1 ? "" : "es");
	return result;
}

void shortfalls_warn_of_hidden_kernel(const struct perfmirror_recorder_info *info)
{
	if (info->kernel_hidden)
		say("warning: /proc/kallsyms does not show the kernel's addresses, so kernel "
		    "samples will have no names; that takes kernel.kptr_restrict below 2, and "
		    "CAP_SYSLOG");
}

void shortfalls_warn(const struct shortfalls *shortfalls, const char *consequence)
{
	const struct shortfalls_text rest = shortfalls_describe(shortfalls);

	if (shortfalls->lost)
		say("warning: %llu record%s lost%s; %s", shortfalls->lost, plural(shortfalls->lost),
		    rest.text, consequence);
	else if (rest.text[0])
		say("warning: %s; %s", rest.text + strlen(", "), consequence);
}

char *shortfalls_json(char *out, const struct shortfalls *shortfalls)
{
	out = json_number(out, "lost", shortfalls->lost);
	out = json_number(out, "missed_tasks", shortfalls->missed_tasks);
	out = json_begin_object(out, "unwatched");
	for (__u32 reason = 0; reason < ARRAY_SIZE(shortfalls->unwatched); reason++) {
		const char *name = perfmirror_unwatched_reason_name(reason);

		if (name && shortfalls->unwatched[reason])
			out = json_number(out, name, shortfalls->unwatched[reason]);
	}
	return json_end_object(out);
}
