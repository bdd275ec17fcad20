/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Chooses the records that are printed. */
#ifndef LIB_RECORD_FILTER_H
#define LIB_RECORD_FILTER_H

#include "base/lists.h"
#include "tasks/tasks.h"

/* A record must pass each list that is not empty. */
struct record_filter {
	struct name_list types;
	struct id_list pids;
	struct name_list comms;
	struct time_ranges times;

	/* The names in @types not yet matched to a type. A file can describe types of its own. */
	struct name_list unmatched_types;
	/* Is kept only for @comms. */
	struct tasks tasks;
};

/* Call this for every record, in order. Returns 1 if it passes, 0 if not, or a negative errno. */
int perfmirror__filter_apply(struct record_filter *filter, const struct perfmirror_record *record);
void perfmirror__filter_begin_run(struct record_filter *filter);

void perfmirror__filter_note_type(struct record_filter *filter, const char *type);
/* One of the types that is neither built in nor noted, or NULL. */
const char *perfmirror__filter_unknown_type(struct record_filter *filter);
void perfmirror__filter_free(struct record_filter *filter);

/* A type can be given as dump prints it, with PERF_RECORD_ or PERFMIRROR_ before it. */
const char *perfmirror__without_type_prefix(const char *name);

#endif /* LIB_RECORD_FILTER_H */
