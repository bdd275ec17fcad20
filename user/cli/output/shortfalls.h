/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Each command that reads or makes a recording reports what it lacks, whatever its filters. */
#ifndef CLI_SHORTFALLS_H
#define CLI_SHORTFALLS_H

#include "common/cli.h"
#include "decode/shortfalls.h"

struct shortfalls_text {
	char text[4096];
};

/* All but the lost records, each after a comma; or an empty string. */
struct shortfalls_text shortfalls_describe(const struct shortfalls *shortfalls);
/* The same for the samples of a file that perf cannot name. */
struct shortfalls_text shortfalls_describe_unnamed(const struct perfmirror_recorder_info *info);
void shortfalls_warn_of_hidden_kernel(const struct perfmirror_recorder_info *info);
/* What a live stream with @nr_events events has lost so far, and all else that it lacks. */
struct shortfalls_text shortfalls_describe_stream(const struct perfmirror_stream *stream,
						  __u32 nr_events, bool abandoned);
struct perfmirror_stats stream_stats(const struct perfmirror_stream *stream);
/* Says where a new stream's events fall short of those that were @wanted. */
void shortfalls_warn_of_events(const struct perfmirror_stream *stream,
			       const struct perfmirror_stream_opts *wanted, bool any_rate);
/* Says nothing if nothing is lacking. */
void shortfalls_warn(const struct shortfalls *shortfalls, const char *consequence);
char *shortfalls_json(char *out, const struct shortfalls *shortfalls);

#endif /* CLI_SHORTFALLS_H */
