/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What a recording lacks. Each command that reads or makes one reports it, whatever its filters. */
#ifndef CLI_SHORTFALLS_H
#define CLI_SHORTFALLS_H

#include "common/cli.h"

struct shortfalls {
	__u64 lost;
	/* perf tells of a full ring twice: in LOST records, and in totals when it ends. */
	__u64 lost_by_records;
	__u64 lost_by_totals;
	__u64 missed_tasks;
	__u64 unwatched[PERFMIRROR_STATS_REASONS];
	__u64 throttles;
	__u64 missing_rings;
	bool abandoned;
};

struct shortfalls_text {
	char text[512];
};

void shortfalls_add(struct shortfalls *shortfalls, const struct perfmirror_record *record);
/* All but the lost records, each after a comma; or an empty string. */
struct shortfalls_text shortfalls_describe(const struct shortfalls *shortfalls);
/* The same for the samples of a file that perf cannot name. */
struct shortfalls_text shortfalls_describe_unnamed(const struct perfmirror_recorder_info *info);
void shortfalls_warn_of_hidden_kernel(const struct perfmirror_recorder_info *info);
/* The same for the time that an event was off the PMU. */
struct shortfalls_text shortfalls_describe_event(const char *name,
						 const struct perfmirror_event_stats *stats);
/* Says where a new stream's events fall short of those that were @wanted. */
void shortfalls_warn_of_events(const struct perfmirror_stream *stream,
			       const struct perfmirror_stream_opts *wanted, bool any_rate);
/* Says nothing if nothing is lacking. */
void shortfalls_warn(const struct shortfalls *shortfalls, const char *consequence);
char *shortfalls_json(char *out, const struct shortfalls *shortfalls);

#endif /* CLI_SHORTFALLS_H */
