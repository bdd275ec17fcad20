// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Warns of raw prototypes, and of those that gave no records or fewer than they should. */
#include "output/proto_report.h"

/* Gets the counts of the first of *@names, and moves on. */
static bool next_stats(const struct perfmirror_stream *stream, const char *const **names,
		       struct perfmirror_proto_stats *stats)
{
	stats->size = sizeof(*stats);
	return *names && **names && !perfmirror_stream_proto_stats(stream, *(*names)++, stats);
}

void proto_warn_of_raw(const struct perfmirror_stream *stream, const char *const *names)
{
	struct perfmirror_proto_stats stats;

	while (next_stats(stream, &names, &stats)) {
		if (stats.role.kind == PERFMIRROR_PROTO_RAW)
			say("warning: %s writes raw records of number %u, "
			    "so an unpatched perf may refuse the file",
			    stats.name, stats.role.record_type);
	}
}

void proto_summarise(const struct perfmirror_stream *stream, const char *const *names)
{
	struct perfmirror_proto_stats stats;

	while (next_stats(stream, &names, &stats)) {
		if (!stats.records)
			say("%s gave 0 records", stats.name);
		if (stats.refused)
			say("%s had %llu record%s refused; the kernel's log says why", stats.name,
			    stats.refused, plural(stats.refused));
		if (stats.missed)
			say("%s was due, but could not be called, %llu time%s", stats.name,
			    stats.missed, plural(stats.missed));
	}
}

__u64 proto_replaced_numbers(const struct perfmirror_stream *stream, const char *const *names)
{
	struct perfmirror_proto_stats stats;
	__u64 numbers = 0;

	while (next_stats(stream, &names, &stats)) {
		if (stats.role.flags & PERFMIRROR_ROLE_REPLACES)
			numbers |= 1ULL << stats.role.record_type;
	}
	return numbers;
}
