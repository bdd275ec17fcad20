// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Counts records by type, and prints the counts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/search.h"
#include "output/dump_stats.h"
#include "output/json_output.h"

/* The name comes first, so that counts compare as strings. */
struct count {
	char name[PERFMIRROR_NAME_SIZE];
	__u64 records;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool count_record(struct dump_stats *stats, const char *name)
{
	struct count key = {}, *count;

	memcpy(key.name, name, strnlen(name, sizeof(key.name) - 1));
	count = search_put(&stats->counts, &key, compare_names);
	if (!count)
		return false;
	count->records++;
	stats->records++;
	return true;
}

bool dump_stats_add(struct dump_stats *stats, const struct perfmirror_record *record)
{
	if (!count_record(stats, record->name))
		return false;
	/* It is a record of its own in the recorder's count, and in that of lost records. */
	if (record->companion && record->companion->raw != record->raw &&
	    !count_record(stats, "COMPANION"))
		return false;
	/* Joined files can come in any order. */
	if (!record->time || record->time == ~0ULL)
		return true;
	if (!stats->first_time || record->time < stats->first_time)
		stats->first_time = record->time;
	if (record->time > stats->last_time)
		stats->last_time = record->time;
	return true;
}

/* @context points to where the JSON goes on, or is NULL for text. */
static void print_count(const void *node, VISIT visit, void *context)
{
	const struct count *count = *(const struct count *const *)node;
	char **out = context;

	if (visit != postorder && visit != leaf)
		return;
	if (out)
		*out = json_output_flush(json_number(*out, count->name, count->records));
	else
		printf("%-20s %10llu\n", count->name, count->records);
}

static void print_json(const struct dump_stats *stats, const struct perfmirror_reader_info *info)
{
	char *out = json_output_begin();

	out = json_number(out, "records", stats->records);
	out = shortfalls_json(out, &stats->shortfalls);
	out = json_number(out, "skipped", info->skipped);
	out = json_number(out, "runs", info->run + 1);
	out = json_u64(out, "first_time", stats->first_time);
	out = json_u64(out, "last_time", stats->last_time);
	out = json_begin_object(out, "types");
	twalk_r(stats->counts, print_count, &out);
	json_output_end(json_end_object(out));
}

void dump_stats_print(const struct dump_stats *stats, const struct perfmirror_reader_info *info,
		      bool json)
{
	const __u64 second = NSEC_PER_SEC;

	if (json) {
		print_json(stats, info);
		return;
	}
	twalk_r(stats->counts, print_count, NULL);
	printf("%llu record%s in %u run%s, from %llu.%09llu to %llu.%09llu; %llu lost%s\n",
	       stats->records, plural(stats->records), info->run + 1, plural(info->run + 1),
	       stats->first_time / second, stats->first_time % second, stats->last_time / second,
	       stats->last_time % second, stats->shortfalls.lost,
	       shortfalls_describe(&stats->shortfalls).text);
}

void dump_stats_free(struct dump_stats *stats)
{
	tdestroy(stats->counts, free);
}
