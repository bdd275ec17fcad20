/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What dump --stats prints. */
#ifndef CLI_DUMP_STATS_H
#define CLI_DUMP_STATS_H

#include "output/shortfalls.h"

struct dump_stats {
	/* A search tree of counts, by the name of the type. */
	void *counts;
	__u64 records;
	/* Of the whole file, whatever the filters; the caller adds to it. */
	struct shortfalls shortfalls;
	__u64 first_time;
	__u64 last_time;
};

/* Returns false if out of memory. */
bool dump_stats_add(struct dump_stats *stats, const struct perfmirror_record *record);
void dump_stats_print(const struct dump_stats *stats, const struct perfmirror_reader_info *info,
		      bool json);
void dump_stats_free(struct dump_stats *stats);

#endif /* CLI_DUMP_STATS_H */
