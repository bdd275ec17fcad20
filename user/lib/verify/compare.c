// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include "verify/compare.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* How many records are skipped, at most, in search of the next equal pair. */
#define RESYNC_WINDOW 128
#define MAX_FIELDS    24

/* clang-format off */
enum role { PLAIN, TIME, ID, STREAM_ID, CPU, WRITER };

struct field {
	const char *name;
	unsigned int size; /* 0: up to the sample_id */
	enum role role;
};

static const struct field header_fields[] = { { "type", 4, PLAIN }, { "misc", 2, PLAIN },
	{ "size", 2, PLAIN }, {} };
static const struct field mmap_fields[] = { { "pid", 4, PLAIN }, { "tid", 4, WRITER },
	{ "addr", 8, PLAIN }, { "len", 8, PLAIN }, { "pgoff", 8, PLAIN }, {} };
static const struct field inode_fields[] = { { "maj", 4, PLAIN }, { "min", 4, PLAIN },
	{ "ino", 8, PLAIN }, { "ino_generation", 8, PLAIN }, {} };
static const struct field build_id_fields[] = { { "build_id_size", 1, PLAIN },
	{ "reserved_1", 1, PLAIN }, { "reserved_2", 2, PLAIN }, { "build_id", 20, PLAIN }, {} };
static const struct field prot_fields[] = { { "prot", 4, PLAIN }, { "flags", 4, PLAIN }, {} };
static const struct field task_fields[] = { { "pid", 4, PLAIN }, { "tid", 4, WRITER }, {} };
static const struct field fork_fields[] = { { "pid", 4, PLAIN }, { "ppid", 4, PLAIN },
	{ "tid", 4, PLAIN }, { "ptid", 4, WRITER }, { "time", 8, TIME }, {} };
static const struct field exit_fields[] = { { "pid", 4, PLAIN }, { "ppid", 4, PLAIN },
	{ "tid", 4, WRITER }, { "ptid", 4, PLAIN }, { "time", 8, TIME }, {} };
static const struct field lost_fields[] = { { "id", 8, ID }, { "lost", 8, PLAIN }, {} };
static const struct field switch_fields[] = { { "next_prev_pid", 4, PLAIN },
	{ "next_prev_tid", 4, PLAIN }, {} };

static const struct {
	__u64 bit;
	struct field fields[3];
} trailer_parts[] = {
	{ PERF_SAMPLE_TID, { { "sample_id.pid", 4, PLAIN }, { "sample_id.tid", 4, WRITER } } },
	{ PERF_SAMPLE_TIME, { { "sample_id.time", 8, TIME } } },
	{ PERF_SAMPLE_ID, { { "sample_id.id", 8, ID } } },
	{ PERF_SAMPLE_STREAM_ID, { { "sample_id.stream_id", 8, STREAM_ID } } },
	{ PERF_SAMPLE_CPU, { { "sample_id.cpu", 4, CPU }, { "sample_id.res", 4, PLAIN } } },
	{ PERF_SAMPLE_IDENTIFIER, { { "sample_id.identifier", 8, ID } } },
}; /* clang-format on */

/* A record cut into fields, which cover every byte of it. */
struct layout {
	struct field fields[MAX_FIELDS];
	const char *bytes[MAX_FIELDS];
	const char *end;
	unsigned int nr;
};

/* Records are ordered alike on both sides only within one lane of one task. */
enum lane {
	LANE_STATE,
	LANE_SWITCH,
	LANE_SWITCH_OUT,
	LANE_ITRACE,
	LANE_LOST
};

struct entry {
	const struct perf_event_header *record;
	__u64 key, id, stream_id;
	__u64 first_time, last_time; /* 0 without a time; FORK and EXIT have two */
	__u32 tid, cpu;
};

struct span {
	struct entry *at;
	size_t nr;
};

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

static void add_field(struct layout *layout, struct field field)
{
	layout->fields[layout->nr] = field;
	layout->bytes[layout->nr++] = layout->end;
	layout->end += field.size;
}

static void add_fields(struct layout *layout, const struct field *fields)
{
	while (fields->name)
		add_field(layout, *fields++);
}

/* Returns the name of what follows the fixed fields. */
static const char *add_body(struct layout *layout, const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
		add_fields(layout, mmap_fields);
		return "filename";
	case PERF_RECORD_MMAP2:
		add_fields(layout, mmap_fields);
		add_fields(layout, record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID ? build_id_fields :
										   inode_fields);
		add_fields(layout, prot_fields);
		return "filename";
	case PERF_RECORD_COMM:
		add_fields(layout, task_fields);
		return "comm";
	case PERF_RECORD_ITRACE_START:
		add_fields(layout, task_fields);
		break;
	case PERF_RECORD_FORK:
		add_fields(layout, fork_fields);
		break;
	case PERF_RECORD_EXIT:
		add_fields(layout, exit_fields);
		break;
	case PERF_RECORD_LOST:
		add_fields(layout, lost_fields);
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		add_fields(layout, switch_fields);
		break;
	}
	return "body";
}

static bool lay_out(const struct comparison *c, const struct perf_event_header *record,
		    struct layout *layout)
{
	struct field rest = { .role = PLAIN };
	long left = record->size;
	size_t i;

	layout->nr = 0;
	layout->end = (const char *)record;
	add_fields(layout, header_fields);
	rest.name = add_body(layout, record);
	left -= layout->end - (const char *)record + 8L * __builtin_popcountll(c->sample_type);
	if (left < 0)
		return false;
	rest.size = left;
	add_field(layout, rest);
	for (i = 0; i < sizeof(trailer_parts) / sizeof(*trailer_parts); i++)
		if (c->sample_type & trailer_parts[i].bit)
			add_fields(layout, trailer_parts[i].fields);
	return true;
}

static __u64 number(const void *bytes, size_t size)
{
	switch (size) {
	case 1:
		return *(const __u8 *)bytes;
	case 2:
		return *(const __u16 *)bytes;
	case 4:
		return *(const __u32 *)bytes;
	case 8:
		return *(const __u64 *)bytes;
	}
	return 0;
}

static bool is_switch(const struct entry *entry)
{
	return entry->record->type == PERF_RECORD_SWITCH ||
	       entry->record->type == PERF_RECORD_SWITCH_CPU_WIDE;
}

static __u64 task_key(__u32 tid, enum lane lane)
{
	return (__u64)tid << 32 | lane;
}

static __u64 key_of(const struct entry *entry)
{
	/* Many tasks share these, so only the order on one CPU is certain. */
	bool nameless = entry->tid == 0 || entry->tid == (__u32)-1;
	bool out = entry->record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	enum lane lane = LANE_STATE;

	if (is_switch(entry))
		lane = nameless && out ? LANE_SWITCH_OUT : LANE_SWITCH;
	else if (entry->record->type == PERF_RECORD_ITRACE_START)
		lane = LANE_ITRACE;
	else if (entry->record->type == PERF_RECORD_LOST)
		lane = LANE_LOST;
	return task_key(entry->tid, lane) | (nameless ? entry->cpu << 8 : 0);
}

/* The sample_id comes last, so its tid and time win over the body's. */
static void describe(struct entry *entry, const struct layout *layout)
{
	unsigned int i;

	for (i = 0; i < layout->nr; i++) {
		enum role role = layout->fields[i].role;
		__u64 value = role == PLAIN ? 0 : number(layout->bytes[i], layout->fields[i].size);

		if (role == TIME) {
			entry->first_time = value;
			entry->last_time = entry->last_time ?: value;
		} else if (role == ID) {
			entry->id = entry->id ?: value;
		} else if (role == STREAM_ID) {
			entry->stream_id = value;
		} else if (role == CPU) {
			entry->cpu = value;
		} else if (role == WRITER) {
			entry->tid = value;
		}
	}
	entry->key = key_of(entry);
}

static int parse(const struct comparison *c, const char *data, size_t size, struct span *span)
{
	size_t room = 64;

	span->at = calloc(room, sizeof(*span->at));
	if (!span->at)
		return -ENOMEM;
	while (size) {
		const struct perf_event_header *record = (const void *)data;
		struct layout layout;

		if (size < sizeof(*record) || record->size > size || record->size % 8 ||
		    !lay_out(c, record, &layout))
			return -EBADMSG;
		if (span->nr == room) {
			void *grown = reallocarray(span->at, room * 2, sizeof(*span->at));

			if (!grown)
				return -ENOMEM;
			span->at = grown;
			room *= 2;
		}
		span->at[span->nr] = (struct entry){ .record = record };
		describe(&span->at[span->nr++], &layout);
		data += record->size;
		size -= record->size;
	}
	return 0;
}

static int by_lane(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return (a->record > b->record) - (a->record < b->record);
}

static size_t count_below(struct span all, __u64 key)
{
	size_t low = 0, high = all.nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all.at[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct span find_lane(struct span all, __u64 key)
{
	size_t start = count_below(all, key), end = count_below(all, key + 1);

	return (struct span){ all.at + start, end - start };
}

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

/* Whether perf's switches put the task on the mirror's CPU at the mirror's time. */
static bool migrated_between(const struct comparison *c, const struct entry *mirror)
{
	struct span switches = find_lane(c->perf, task_key(mirror->tid, LANE_SWITCH));

	while (switches.nr && switches.at[switches.nr - 1].first_time > mirror->first_time)
		switches.nr--;
	return switches.nr && mirror->first_time && !is_switch(mirror) &&
	       switches.at[switches.nr - 1].cpu == mirror->cpu;
}

/* Counts the fields that differ, times and ids apart. */
static unsigned int diff_fields(struct comparison *c, const struct entry *perf,
				const struct entry *mirror, bool quiet)
{
	struct compare_difference difference = { .kind = COMPARE_FIELD, .tid = perf->tid };
	unsigned int i, count = 0;
	struct layout a, b;

	if (perf->record->type != mirror->record->type || !lay_out(c, perf->record, &a) ||
	    !lay_out(c, mirror->record, &b))
		return 1;
	for (i = 0; i < a.nr && i < b.nr; i++) {
		enum role role = a.fields[i].role;

		/* A build id against an inode has been reported as misc. */
		if (role == TIME || role == ID || role == STREAM_ID ||
		    strcmp(a.fields[i].name, b.fields[i].name))
			continue;
		if (a.fields[i].size == b.fields[i].size &&
		    !memcmp(a.bytes[i], b.bytes[i], a.fields[i].size))
			continue;
		if (role == CPU && migrated_between(c, mirror)) {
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

static bool between_neighbours(const struct entry *entry, struct span lane, size_t i)
{
	__u64 next = i + 1 < lane.nr ? lane.at[i + 1].first_time : 0;

	if (!entry->first_time)
		return true;
	return (!i || lane.at[i - 1].last_time <= entry->first_time) &&
	       (!next || entry->last_time <= next);
}

/* Both sides write a record before its task can come to the next one. */
static bool same_moment(struct span perf, size_t i, struct span mirror, size_t j)
{
	return !perf.at[i].first_time == !mirror.at[j].first_time &&
	       between_neighbours(&perf.at[i], mirror, j) &&
	       between_neighbours(&mirror.at[j], perf, i);
}

static bool ids_correspond(struct comparison *c, __u64 perf, __u64 mirror)
{
	size_t i;

	if (!perf || !mirror)
		return perf == mirror;
	for (i = 0; i < c->nr_ids; i++)
		if (c->ids[i].perf == perf || c->ids[i].mirror == mirror)
			return c->ids[i].perf == perf && c->ids[i].mirror == mirror;
	c->ids[c->nr_ids++] = (struct id_pair){ perf, mirror };
	return true;
}

static void check_ids(struct comparison *c, const struct entry *perf, const struct entry *mirror)
{
	struct layout layout;
	unsigned int i;

	if (perf->cpu == mirror->cpu && !ids_correspond(c, perf->id, mirror->id))
		report_inconsistent(c, "id", perf, perf->id, mirror, mirror->id);
	/* The two are equal unless the task inherited its event. */
	if ((perf->stream_id == perf->id) != (mirror->stream_id == mirror->id) ||
	    !perf->stream_id != !mirror->stream_id)
		report_inconsistent(c, "stream_id", perf, perf->stream_id, mirror,
				    mirror->stream_id);
	lay_out(c, mirror->record, &layout);
	for (i = 0; i < layout.nr; i++)
		if (layout.fields[i].role == ID && number(layout.bytes[i], 8) != mirror->id)
			report_inconsistent(c, layout.fields[i].name, perf, perf->id, mirror,
					    number(layout.bytes[i], 8));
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

/* A switch after the mirror wrote the task's EXIT, while perf had yet to. */
static bool raced_with_exit(const struct comparison *c, const struct entry *perf)
{
	struct span ours = find_lane(c->mirror, task_key(perf->tid, LANE_STATE));
	struct span theirs = find_lane(c->perf, task_key(perf->tid, LANE_STATE));

	while (ours.nr && ours.at[ours.nr - 1].first_time > perf->first_time)
		ours.nr--;
	while (theirs.nr && theirs.at->first_time < perf->first_time) {
		theirs.at++;
		theirs.nr--;
	}
	return perf->first_time && ours.nr && theirs.nr &&
	       ours.at[ours.nr - 1].record->type == PERF_RECORD_EXIT &&
	       theirs.at->record->type == PERF_RECORD_EXIT;
}

/* A preemption after exec enabled the mirror, while it had yet to enable perf. */
static bool raced_with_exec(const struct comparison *c, struct span mirror, size_t j)
{
	struct span state = find_lane(c->perf, task_key(mirror.at[j].tid, LANE_STATE));

	return c->input->attr->enable_on_exec && j < 2 && state.nr &&
	       (mirror.at->record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) &&
	       state.at->record->type == PERF_RECORD_COMM &&
	       mirror.at[j].first_time < state.at->first_time;
}

static void report_alone(struct comparison *c, enum compare_kind kind, struct span lane, size_t i)
{
	const struct entry *entry = &lane.at[i];
	struct compare_difference difference = { .kind = kind, .tid = entry->tid };
	bool missing = kind == COMPARE_MISSING;

	if (entry->record->type == PERF_RECORD_SWITCH &&
	    (missing ? raced_with_exit(c, entry) : raced_with_exec(c, lane, i))) {
		c->totals->raced++;
		return;
	}
	(missing ? &difference.perf : &difference.mirror)->record = entry->record;
	report(c, &difference);
}

/* Moves *@i and *@j to the nearest equal pair. Without one, past a record each. */
static void resynchronise(struct comparison *c, struct span perf, size_t *i, struct span mirror,
			  size_t *j)
{
	size_t distance, skip;

	for (distance = 0; distance <= RESYNC_WINDOW; distance++) {
		for (skip = 0; skip <= distance && *i + skip < perf.nr; skip++) {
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
		/* Skipped records of one type are taken for versions of each other. */
		while (i < perf_end || j < mirror_end) {
			if (i < perf_end && j < mirror_end &&
			    perf.at[i].record->type == mirror.at[j].record->type)
				check_pair(c, perf, i++, mirror, j++);
			else if (j >= mirror_end || perf_end - i >= mirror_end - j)
				report_alone(c, COMPARE_MISSING, perf, i++);
			else
				report_alone(c, COMPARE_EXTRA, mirror, j++);
		}
	}
}

static void compare_lanes(struct comparison *c)
{
	size_t i = 0, j = 0;

	qsort(c->perf.at, c->perf.nr, sizeof(struct entry), by_lane);
	qsort(c->mirror.at, c->mirror.nr, sizeof(struct entry), by_lane);
	while (i < c->perf.nr || j < c->mirror.nr) {
		bool perf_first = j >= c->mirror.nr ||
				  (i < c->perf.nr && c->perf.at[i].key < c->mirror.at[j].key);
		__u64 key = perf_first ? c->perf.at[i].key : c->mirror.at[j].key;
		struct span perf = find_lane(c->perf, key), mirror = find_lane(c->mirror, key);

		compare_lane(c, perf, mirror);
		i += perf.nr;
		j += mirror.nr;
	}
}

/* Unlike perf's rings, the mirror's stream is in order as a whole. */
static void check_order(struct comparison *c)
{
	const struct perf_event_attr *attr = c->input->attr;
	size_t i;

	if (!(c->sample_type & PERF_SAMPLE_TIME) || !attr->use_clockid ||
	    attr->clockid == CLOCK_REALTIME || attr->clockid == CLOCK_TAI)
		return;
	for (i = 1; i < c->mirror.nr; i++) {
		const struct entry *entry = &c->mirror.at[i];

		if (entry->first_time < entry[-1].first_time)
			report_inconsistent(c, "order", NULL, 0, entry, entry->first_time);
	}
}

int perfmirror__compare_records(const struct compare_input *input, struct compare_totals *totals)
{
	struct comparison c = { .input = input, .totals = totals };
	size_t i;
	int err;

	*totals = (struct compare_totals){};
	for (i = 0; i < sizeof(trailer_parts) / sizeof(*trailer_parts); i++)
		if (input->attr->sample_id_all)
			c.sample_type |= input->attr->sample_type & trailer_parts[i].bit;
	err = parse(&c, input->perf, input->perf_size, &c.perf);
	if (!err)
		err = parse(&c, input->mirror, input->mirror_size, &c.mirror);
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

static void print_value(FILE *out, const char *field, const struct compare_value *value)
{
	const unsigned char *bytes = value->bytes;
	bool text = !strcmp(field, "filename") || !strcmp(field, "comm");
	size_t i;

	if (!text && strcmp(field, "body") && value->size <= 8) {
		fprintf(out, "%#llx", number(bytes, value->size));
		return;
	}
	for (i = 0; i < value->size; i++) {
		if (text && bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '\\')
			fputc(bytes[i], out);
		else
			fprintf(out, text ? "\\x%02x" : "%02x", bytes[i]);
	}
}

void perfmirror__compare_print(FILE *out, const struct compare_difference *difference)
{
	static const char *const names[] = {
		[PERF_RECORD_MMAP] = "MMAP",
		[PERF_RECORD_LOST] = "LOST",
		[PERF_RECORD_COMM] = "COMM",
		[PERF_RECORD_EXIT] = "EXIT",
		[PERF_RECORD_FORK] = "FORK",
		[PERF_RECORD_MMAP2] = "MMAP2",
		[PERF_RECORD_ITRACE_START] = "ITRACE_START",
		[PERF_RECORD_SWITCH] = "SWITCH",
		[PERF_RECORD_SWITCH_CPU_WIDE] = "SWITCH_CPU_WIDE",
	};
	const struct perf_event_header *record = difference->perf.record ?:
									   difference->mirror.record;

	if (record->type < sizeof(names) / sizeof(*names) && names[record->type])
		fputs(names[record->type], out);
	else
		fprintf(out, "type %#x", record->type);
	fprintf(out, " (misc %#x) by task %d: ", record->misc, (int)difference->tid);
	if (!difference->field) {
		fprintf(out, "only from %s\n", difference->perf.record ? "perf" : "the mirror");
		return;
	}
	fprintf(out, "%s %s: ", difference->field,
		difference->kind == COMPARE_FIELD ? "differs" : "is inconsistent");
	if (difference->perf.record) {
		fputs("perf ", out);
		print_value(out, difference->field, &difference->perf);
		fputs(", ", out);
	}
	fputs("mirror ", out);
	print_value(out, difference->field, &difference->mirror);
	fputc('\n', out);
}
