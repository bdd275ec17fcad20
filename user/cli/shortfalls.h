/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What a recording lacks. Each command that reads or makes one reports it, whatever its filters. */
#ifndef CLI_SHORTFALLS_H
#define CLI_SHORTFALLS_H

#include "cli.h"

struct shortfalls {
	__u64 lost;
	__u64 missed_tasks;
	__u64 unwatched[PERFMIRROR_STATS_REASONS];
	bool abandoned;
};

struct shortfalls_text {
	char text[256];
};

void shortfalls_add(struct shortfalls *shortfalls, const struct perfmirror_record *record);
/* All but the lost records, each after a comma; or an empty string. */
struct shortfalls_text shortfalls_describe(const struct shortfalls *shortfalls);
/* The same for the samples of a file that perf cannot name. */
struct shortfalls_text shortfalls_describe_unnamed(const struct perfmirror_recorder_info *info);
void shortfalls_warn_of_hidden_kernel(const struct perfmirror_recorder_info *info);
/* Says nothing if nothing is lacking. */
void shortfalls_warn(const struct shortfalls *shortfalls, const char *consequence);
char *shortfalls_json(char *out, const struct shortfalls *shortfalls);

#endif /* CLI_SHORTFALLS_H */
