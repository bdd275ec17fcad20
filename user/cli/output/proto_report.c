// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Warns of prototypes that stock perf cannot follow, and tells how each type has fared. */
#include "live/prototypes.h"
#include "output/proto_report.h"

void proto_warn_of_raw(const struct perfmirror_stream *stream)
{
	struct perfmirror_proto_stats stats;

	for (size_t i = 0; perfmirror__stream_next_type(stream, &i, &stats);) {
		if (stats.role.kind == PERFMIRROR_PROTO_RAW)
			say("warning: %s writes raw records of number %u, "
			    "so an unpatched perf may refuse the file",
			    stats.name, stats.role.record_type);
		if (stats.role.kind == PERFMIRROR_PROTO_INSERT)
			say("warning: %s puts fields into perf's records, "
			    "so an unpatched perf may refuse or misread the file",
			    stats.name);
	}
}

void proto_summarise(const struct perfmirror_stream *stream)
{
	struct perfmirror_proto_stats stats;

	for (size_t i = 0; perfmirror__stream_next_type(stream, &i, &stats);) {
		if (!stats.records)
			say("%s %s", stats.name,
			    stats.role.kind == PERFMIRROR_PROTO_PROBE ? "was never called" :
									"gave 0 records");
		if (stats.dropped)
			say("%s dropped %llu record%s", stats.name, stats.dropped,
			    plural(stats.dropped));
		if (stats.refused)
			say("%s had %llu record%s refused; the kernel's log says why", stats.name,
			    stats.refused, plural(stats.refused));
		if (stats.missed)
			say("%s was due, but could not be called, %llu time%s", stats.name,
			    stats.missed, plural(stats.missed));
	}
}

__u64 proto_replaced_numbers(const struct perfmirror_stream *stream)
{
	struct perfmirror_proto_stats stats;
	__u64 numbers = 0;

	for (size_t i = 0; perfmirror__stream_next_type(stream, &i, &stats);) {
		if (changes_side_band(&stats.role))
			numbers |= 1ULL << stats.role.record_type;
	}
	return numbers;
}
