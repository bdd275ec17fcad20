// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Describes lost records, missed tasks and watches that ended early. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "output/json_output.h"
#include "output/shortfalls.h"

static void __attribute__((format(printf, 2, 3)))
append(struct shortfalls_text *result, const char *format, ...)
{
	const size_t used = strlen(result->text);
	va_list args;

	va_start(args, format);
	vsnprintf(result->text + used, sizeof(result->text) - used, format, args);
	va_end(args);
}

static void append_count(struct shortfalls_text *result, const char *before, __u64 count,
			 const char *noun, const char *after)
{
	if (count)
		append(result, ", %s%llu %s%s%s", before, count, noun, plural(count), after);
}

struct shortfalls_text shortfalls_describe(const struct shortfalls *shortfalls)
{
	const __u64 *unwatched = shortfalls->unwatched;
	struct shortfalls_text result = { "" };

	append_count(&result, "", shortfalls->missed_tasks, "task", " missed");
	append_count(&result, "", unwatched[PERFMIRROR_UNWATCHED_EXEC], "task",
		     " not watched after a setuid exec");
	append_count(&result, "", unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP], "task",
		     " left the cgroup");
	if (unwatched[PERFMIRROR_UNWATCHED_CGROUP_REMOVED])
		append(&result, ", cgroup removed");
	append_count(&result, "no lockable memory for the ring of ", shortfalls->missing_rings,
		     "new CPU", "");
	append_count(&result, "sampling throttled ", shortfalls->throttles, "time", "");
	if (shortfalls->abandoned)
		append(&result, ", snapshot abandoned");
	return result;
}

struct shortfalls_text shortfalls_describe_unnamed(const struct perfmirror_recorder_info *info)
{
	struct shortfalls_text result = { "" };

	if (info->unnamed_samples)
		append(&result,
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
	else if (info->bpf_hidden)
		say("warning: BPF programs that are loaded already will have no names, as listing "
		    "them takes CAP_SYS_ADMIN; --no-bpf-event does without");
}

struct perfmirror_stats stream_stats(const struct perfmirror_stream *stream)
{
	struct perfmirror_stats stats = { .size = sizeof(stats) };

	perfmirror_stream_stats(stream, &stats);
	return stats;
}

static void append_lost_types(struct shortfalls_text *result, const struct perfmirror_stats *stats)
{
	const char *separator = " (";

	for (size_t type = 0; type < ARRAY_SIZE(stats->lost); type++) {
		const char *name = type == PERFMIRROR_STATS_SYNTH ? "SYNTH" :
								    perfmirror_type_name(type, 0);

		if (!stats->lost[type])
			continue;
		append(result, "%s%llu %s", separator, stats->lost[type], name ? name : "other");
		separator = ", ";
	}
	append(result, stats->missing_rings ? ")" : "; try a larger -m)");
}

static void append_time_off_pmu(struct shortfalls_text *result, const char *name,
				const struct perfmirror_event_stats *stats)
{
	const __u64 off = stats->time_enabled - stats->time_running;

	/* Less would show as 0.0%, and perf loses that much in programming the PMU. */
	if (off > stats->time_enabled / 2000)
		append(result, ", %s off the PMU for %.3f of %.3f CPU seconds (%.1f%%)", name,
		       (double)off / NSEC_PER_SEC, (double)stats->time_enabled / NSEC_PER_SEC,
		       100.0 * (double)off / (double)stats->time_enabled);
}

struct shortfalls_text shortfalls_describe_stream(const struct perfmirror_stream *stream,
						  __u32 nr_events, bool abandoned)
{
	const struct perfmirror_stats stats = stream_stats(stream);
	struct shortfalls shortfalls = { .abandoned = abandoned };
	struct shortfalls_text result = { "" }, off_pmu = { "" };

	perfmirror__shortfalls_add_stats(&shortfalls, &stats);
	append(&result, "%llu lost", shortfalls.lost);
	if (shortfalls.lost)
		append_lost_types(&result, &stats);
	for (__u32 i = 1; i <= nr_events; i++) {
		struct perfmirror_event_stats event = { .size = sizeof(event), .event = i };

		if (perfmirror_stream_event_stats(stream, &event))
			break;
		perfmirror__shortfalls_add_event(&shortfalls, &event);
		append_time_off_pmu(&off_pmu, perfmirror_stream_event(stream, i)->name, &event);
	}
	/* With many events that can be cut short, so it comes last. */
	append(&result, "%s%s", shortfalls_describe(&shortfalls).text, off_pmu.text);
	return result;
}

void shortfalls_warn_of_events(const struct perfmirror_stream *stream,
			       const struct perfmirror_stream_opts *wanted, bool any_rate)
{
	bool told_rate = any_rate;

	for (__u32 i = 1; i <= wanted->nr_events; i++) {
		const struct perfmirror_event *event = perfmirror_stream_event(stream, i);
		const __u64 frequency = wanted->events[i - 1]->attr->sample_freq;
		struct perfmirror_event_stats stats = { .size = sizeof(stats), .event = i };

		/* Once is enough, as the limit is the same for all. */
		if (event->attr->sample_freq != frequency && !told_rate) {
			say("warning: lowering the frequency from %llu to %llu Hz, "
			    "the limit in kernel.perf_event_max_sample_rate",
			    frequency, event->attr->sample_freq);
			told_rate = true;
		}
		if (!perfmirror_stream_event_stats(stream, &stats) && stats.nr_cpus_lacking)
			say("warning: %s is not counted on %u of %u CPUs, whose type of core lacks it",
			    event->name, stats.nr_cpus_lacking, stats.nr_cpus);
	}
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
	out = json_number(out, "throttles", shortfalls->throttles);
	out = json_begin_object(out, "unwatched");
	for (__u32 reason = 0; reason < ARRAY_SIZE(shortfalls->unwatched); reason++) {
		const char *name = perfmirror_unwatched_reason_name(reason);

		if (name && shortfalls->unwatched[reason])
			out = json_number(out, name, shortfalls->unwatched[reason]);
	}
	return json_end_object(out);
}
