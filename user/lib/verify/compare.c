// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Pairs perf's records with the mirror's, lane by lane, and reports how they differ. */
#include <time.h>

#include "verify/compare.h"
#include "verify/fields.h"
#include "verify/races.h"

/* How many records are skipped, at most, in search of the next equal pair. */
#define RESYNC_WINDOW 128

struct comparison {
	const struct compare_input *input;
	struct compare_totals *totals;
	__u64 sample_type;
	struct span perf, mirror;
	struct id_pair {
		__u64 perf, mirror;
	} * ids;
	size_t nr_ids;
};

static void report(struct comparison *c, const struct compare_difference *difference)
{
	c->totals->differences++;
	if (c->input->report)
		c->input->report(difference, c->input->context);
}

static void report_inconsistent(struct comparison *c, const char *field, const struct entry *perf,
				__u64 perf_value, const struct entry *mirror, __u64 mirror_value)
{
	struct compare_difference difference = {
		.kind = COMPARE_INCONSISTENT,
		.field = field,
		.tid = mirror->tid,
		.perf = { perf ? perf->record : NULL, &perf_value, perf ? 8 : 0 },
		.mirror = { mirror->record, &mirror_value, 8 },
	};

	report(c, &difference);
}

/* Counts the fields that differ, other than times and ids. With @quiet, it reports nothing. */
static unsigned int diff_fields(struct comparison *c, const struct entry *perf,
				const struct entry *mirror, bool quiet)
{
	struct compare_difference difference = { .kind = COMPARE_FIELD, .tid = perf->tid };
	unsigned int i, count = 0;
	struct layout a, b;

	if (perf->record->type != mirror->record->type ||
	    !perfmirror__split_record(c->sample_type, perf->record, &a) ||
	    !perfmirror__split_record(c->sample_type, mirror->record, &b))
		return 1;
	for (i = 0; i < a.nr && i < b.nr; i++) {
		enum role role = a.fields[i].role;

		/* If one has a build id and the other an inode, misc has differed already. */
		if (role == TIME || role == ID || role == STREAM_ID ||
		    strcmp(a.fields[i].name, b.fields[i].name))
			continue;
		if (a.fields[i].size == b.fields[i].size &&
		    !memcmp(a.bytes[i], b.bytes[i], a.fields[i].size))
			continue;
		if (role == CPU && perfmirror__raced_with_migration(c->perf, mirror)) {
			c->totals->raced += !quiet;
			continue;
		}
		count++;
		if (quiet)
			break;
		difference.field = a.fields[i].name;
		difference.perf = (struct compare_value){ perf->record, a.bytes[i],
							  a.fields[i].size };
		difference.mirror = (struct compare_value){ mirror->record, b.bytes[i],
							    b.fields[i].size };
		report(c, &difference);
	}
	return count;
}

/* One call writes all KSYMBOLs of a BPF program, and then its BPF_EVENT. */
static bool in_same_call(const struct entry *first, const struct entry *second)
{
	return first->record->type == PERF_RECORD_KSYMBOL &&
	       (second->record->type == PERF_RECORD_KSYMBOL ||
		second->record->type == PERF_RECORD_BPF_EVENT);
}

static bool between_neighbours(const struct entry *entry, struct span lane, size_t i)
{
	size_t last = i;
	__u64 next;

	if (!entry->first_time)
		return true;
	while (i && in_same_call(&lane.at[i - 1], &lane.at[i]))
		i--;
	while (last + 1 < lane.nr && in_same_call(&lane.at[last], &lane.at[last + 1]))
		last++;
	next = last + 1 < lane.nr ? lane.at[last + 1].first_time : 0;
	return (!i || lane.at[i - 1].last_time <= entry->first_time) &&
	       (!next || entry->last_time <= next);
}

/* Both sides write a record before the task can cause the next, so the times must interleave. */
static bool same_moment(struct span perf, size_t i, struct span mirror, size_t j)
{
	return !perf.at[i].first_time == !mirror.at[j].first_time &&
	       between_neighbours(&perf.at[i], mirror, j) &&
	       between_neighbours(&mirror.at[j], perf, i);
}

static bool ids_correspond(struct comparison *c, __u64 perf, __u64 mirror)
{
	if (!perf || !mirror)
		return perf == mirror;
	for (size_t i = 0; i < c->nr_ids; i++)
		if (c->ids[i].perf == perf || c->ids[i].mirror == mirror)
			return c->ids[i].perf == perf && c->ids[i].mirror == mirror;
	c->ids[c->nr_ids++] = (struct id_pair){ perf, mirror };
	return true;
}

static void check_ids(struct comparison *c, const struct entry *perf, const struct entry *mirror)
{
	struct layout layout;

	if (perf->cpu == mirror->cpu && !ids_correspond(c, perf->id, mirror->id))
		report_inconsistent(c, "id", perf, perf->id, mirror, mirror->id);
	/* The two are equal unless the task inherited its event. */
	if ((perf->stream_id == perf->id) != (mirror->stream_id == mirror->id) ||
	    !perf->stream_id != !mirror->stream_id)
		report_inconsistent(c, "stream_id", perf, perf->stream_id, mirror,
				    mirror->stream_id);
	perfmirror__split_record(c->sample_type, mirror->record, &layout);
	for (unsigned int i = 0; i < layout.nr; i++)
		if (layout.fields[i].role == ID && read_number(layout.bytes[i], 8) != mirror->id)
			report_inconsistent(c, layout.fields[i].name, perf, perf->id, mirror,
					    read_number(layout.bytes[i], 8));
}

static void check_pair(struct comparison *c, struct span perf, size_t i, struct span mirror,
		       size_t j)
{
	const struct entry *a = &perf.at[i], *b = &mirror.at[j];

	c->totals->pairs++;
	diff_fields(c, a, b, false);
	check_ids(c, a, b);
	if (!same_moment(perf, i, mirror, j) || b->last_time < b->first_time)
		report_inconsistent(c, "time", a, a->first_time, b, b->first_time);
}

static void report_unpaired(struct comparison *c, enum compare_kind kind, struct span lane,
			    size_t i)
{
	const struct entry *entry = &lane.at[i];
	struct compare_difference difference = { .kind = kind, .tid = entry->tid };
	bool missing = kind == COMPARE_MISSING;

	if (entry->record->type == PERF_RECORD_SWITCH &&
	    (missing ? perfmirror__raced_with_exit(c->perf, c->mirror, entry) :
		       perfmirror__raced_with_exec(c->input->attr, c->perf, lane, i))) {
		c->totals->raced++;
		return;
	}
	(missing ? &difference.perf : &difference.mirror)->record = entry->record;
	report(c, &difference);
}

/*
 * Moves *@i and *@j to the nearest equal pair. If there is none, it skips one record
 * on each side.
 */
static void resynchronise(struct comparison *c, struct span perf, size_t *i, struct span mirror,
			  size_t *j)
{
	for (size_t distance = 0; distance <= RESYNC_WINDOW; distance++) {
		for (size_t skip = 0; skip <= distance && *i + skip < perf.nr; skip++) {
			size_t a = *i + skip, b = *j + distance - skip;

			if (b < mirror.nr && same_moment(perf, a, mirror, b) &&
			    !diff_fields(c, &perf.at[a], &mirror.at[b], true)) {
				*i = a;
				*j = b;
				return;
			}
		}
	}
	*i += *i < perf.nr;
	*j += *j < mirror.nr;
}

static void compare_lane(struct comparison *c, struct span perf, struct span mirror)
{
	size_t i = 0, j = 0;

	while (i < perf.nr || j < mirror.nr) {
		size_t perf_end = i, mirror_end = j;

		resynchronise(c, perf, &perf_end, mirror, &mirror_end);
		if (perf_end == i && mirror_end == j)
			check_pair(c, perf, i++, mirror, j++);
		/* Two skipped records of the same type are compared as a pair. */
		while (i < perf_end || j < mirror_end) {
			if (i < perf_end && j < mirror_end &&
			    perf.at[i].record->type == mirror.at[j].record->type)
				check_pair(c, perf, i++, mirror, j++);
			else if (j >= mirror_end || perf_end - i >= mirror_end - j)
				report_unpaired(c, COMPARE_MISSING, perf, i++);
			else
				report_unpaired(c, COMPARE_EXTRA, mirror, j++);
		}
	}
}

static void compare_lanes(struct comparison *c)
{
	size_t i = 0, j = 0;

	perfmirror__sort_by_lane(c->perf);
	perfmirror__sort_by_lane(c->mirror);
	while (i < c->perf.nr || j < c->mirror.nr) {
		bool perf_first = j >= c->mirror.nr ||
				  (i < c->perf.nr && c->perf.at[i].key < c->mirror.at[j].key);
		__u64 key = perf_first ? c->perf.at[i].key : c->mirror.at[j].key;
		struct span perf = perfmirror__find_lane(c->perf, key),
			    mirror = perfmirror__find_lane(c->mirror, key);

		compare_lane(c, perf, mirror);
		i += perf.nr;
		j += mirror.nr;
	}
}

/* Unlike perf's rings, the mirror's whole stream must be in time order. */
static void check_order(struct comparison *c)
{
	const struct perf_event_attr *attr = c->input->attr;

	if (!(c->sample_type & PERF_SAMPLE_TIME) || !attr->use_clockid ||
	    attr->clockid == CLOCK_REALTIME || attr->clockid == CLOCK_TAI)
		return;
	for (size_t i = 1; i < c->mirror.nr; i++) {
		const struct entry *entry = &c->mirror.at[i];

		if (entry->first_time < entry[-1].first_time)
			report_inconsistent(c, "order", NULL, 0, entry, entry->first_time);
	}
}

int perfmirror__compare_records(const struct compare_input *input, struct compare_totals *totals)
{
	struct comparison c = { .input = input, .totals = totals };
	int err;

	*totals = (struct compare_totals){};
	c.sample_type = perfmirror__sample_id_type(input->attr);
	err = perfmirror__index_records(c.sample_type, input->perf, input->perf_size, &c.perf);
	if (!err)
		err = perfmirror__index_records(c.sample_type, input->mirror, input->mirror_size,
						&c.mirror);
	if (!err) {
		c.ids = calloc(c.perf.nr + 1, sizeof(*c.ids));
		err = c.ids ? 0 : -ENOMEM;
	}
	if (!err) {
		check_order(&c);
		compare_lanes(&c);
	}
	free(c.ids);
	free(c.perf.at);
	free(c.mirror.at);
	return err;
}
