// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Tells whether a record is of a wanted type, process, name and time. */
#include "decode/description.h"
#include "print/record_filter.h"

/* Above the numbers of all types and sub-types that have a name. */
#define TYPE_LIMIT 256

const char *perfmirror__without_type_prefix(const char *name)
{
	static const char *const prefixes[] = { "PERF_RECORD_", "PERFMIRROR_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncasecmp(name, prefixes[i], strlen(prefixes[i])))
			return name + strlen(prefixes[i]);
	}
	return name;
}

static bool names_type(const char *given, const char *type)
{
	return type && !strcasecmp(perfmirror__without_type_prefix(given), type);
}

void perfmirror__filter_note_type(struct record_filter *filter, const char *type)
{
	for (size_t i = 0; i < filter->unmatched_types.count; i++) {
		if (names_type(filter->unmatched_types.names[i], type))
			filter->unmatched_types.names[i][0] = '\0';
	}
}

const char *perfmirror__filter_unknown_type(struct record_filter *filter)
{
	for (__u32 i = 0; i < TYPE_LIMIT; i++) {
		perfmirror__filter_note_type(filter, perfmirror_type_name(i, 0));
		perfmirror__filter_note_type(filter,
					     perfmirror_type_name(PERFMIRROR_RECORD_SYNTH, i));
	}
	for (size_t i = 0; i < filter->unmatched_types.count; i++) {
		if (filter->unmatched_types.names[i][0])
			return filter->unmatched_types.names[i];
	}
	return NULL;
}

/* What was lost can be any process's, and any thread's. */
static bool is_loss(const struct perfmirror_record *record)
{
	return record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES;
}

static bool is_about_pid(const struct perfmirror_record *record, __u32 pid)
{
	const struct record_type *type = perfmirror__record_type(record->type, record->subtype);

	if (type && type->pid.size && number_at(body_of(record), &type->pid) == pid)
		return true;
	/* These do not count for the process that was running. */
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2 ||
	    record->type == PERF_RECORD_COMM)
		return false;
	if (record->pid == pid || is_loss(record))
		return true;
	if (record->subtype == PERFMIRROR_SYNTH_SHARE_VM)
		return record->share_vm->pid == pid || record->share_vm->owner == pid;
	/* Without a pid, it is about every process. */
	return record->subtype == PERFMIRROR_SYNTH_UNWATCHED && record->pid == ~0U;
}

/* A record counts as of its prototypes' types too. */
static bool is_of_type(const struct perfmirror_record *record, const char *given)
{
	const struct perfmirror_companion *companion = record->companion;
	const struct perfmirror_proto_record *added;

	for (size_t i = 0; (added = added_fields(record, i)); i++) {
		if (names_type(given, added->type->name))
			return true;
	}
	return names_type(given, record->name) || (companion && names_type(given, "COMPANION")) ||
	       (record->raw_prototype && names_type(given, record->raw_prototype->type->name));
}

/* The kernel cuts a name short, and the user need not. */
static bool has_comm(struct record_filter *filter, const struct perfmirror_record *record)
{
	const char *comm = perfmirror__tasks_comm(&filter->tasks, record);

	for (size_t i = 0; comm && i < filter->comms.count; i++) {
		if (!strncmp(filter->comms.names[i], comm, COMM_SIZE - 1))
			return true;
	}
	return is_loss(record);
}

/* As in perf script, a record without a time is in every range. */
static bool is_in_time(const struct time_ranges *times, __u64 time)
{
	for (size_t i = 0; i < times->count; i++) {
		if (times->ranges[i].start <= time && time <= times->ranges[i].end)
			return true;
	}
	return !times->count || !time;
}

int perfmirror__filter_apply(struct record_filter *filter, const struct perfmirror_record *record)
{
	const int err = filter->comms.count ? perfmirror__tasks_feed(&filter->tasks, record) : 0;
	bool pid_fits = !filter->pids.count, type_fits = !filter->types.count;

	if (err)
		return err;
	if (record->subtype == PERFMIRROR_SYNTH_PROTO_TYPE)
		perfmirror__filter_note_type(filter, record->proto_type->name);

	for (size_t i = 0; i < filter->pids.count; i++)
		pid_fits |= is_about_pid(record, filter->pids.ids[i]);
	for (size_t i = 0; i < filter->types.count; i++)
		type_fits |= is_of_type(record, filter->types.names[i]);
	return pid_fits && type_fits && is_in_time(&filter->times, record->time) &&
	       (!filter->comms.count || has_comm(filter, record));
}

void perfmirror__filter_begin_run(struct record_filter *filter)
{
	perfmirror__tasks_clear(&filter->tasks);
}

void perfmirror__filter_free(struct record_filter *filter)
{
	name_list_free(&filter->types);
	free(filter->pids.ids);
	name_list_free(&filter->comms);
	free(filter->times.ranges);
	name_list_free(&filter->unmatched_types);
	perfmirror__tasks_clear(&filter->tasks);
}
